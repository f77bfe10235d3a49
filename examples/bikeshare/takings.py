from typing import Annotated

import polars as pl

import lakepact as lp
from schemas import Ride, Station


class CasualRide(lp.TableSchema):
    """All that takings needs of a ride."""

    start_station: lp.Int64
    minutes: lp.Int64


class Takings(lp.TableSchema):
    """What casual riders paid, by the district where they set off."""

    district: Annotated[lp.String, lp.PrimaryKey, Station["district"]]
    rides: Annotated[lp.Int64, lp.Range(min=1)]
    euros: Annotated[lp.Float64, lp.Range(min=0), Ride["minutes"]]


@lp.model(materialization_strategy="REPLACE")
def takings(
    rides: Annotated[
        pl.DataFrame, lp.Model("rides", projection_schema=CasualRide, filter="rider = 'casual'")
    ],
    stations: Annotated[pl.DataFrame, lp.Model("stations")],
    price: Annotated[float, lp.Parameter("price_per_minute")],
) -> Annotated[pl.DataFrame, Takings]:
    return (
        rides.join(stations, left_on="start_station", right_on="station_id")
        .group_by("district")
        .agg(rides=pl.len(), euros=(pl.col("minutes").sum() * price).round(2))
    )
