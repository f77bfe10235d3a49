"""The contracts that the pipeline's models share."""

from typing import Annotated, Literal

from lakepact import Doc, Int64, PrimaryKey, Range, References, String, TableSchema, TimestampMicro, Unique

StationId = Annotated[Int64, References("stations", "station_id")]


class Station(TableSchema, min_rows=1):
    """A row of docks."""

    station_id: Annotated[Int64, PrimaryKey]
    name: Annotated[String, Unique]
    district: String
    docks: Annotated[Int64, Range(min=1)]


class Ride(TableSchema):
    """A bike taken out and brought back."""

    ride_id: Annotated[Int64, PrimaryKey]
    rider: Literal["member", "casual"]
    start_station: StationId
    end_station: StationId
    undocked_at: TimestampMicro
    minutes: Annotated[Int64, Range(min=1), Doc("From undocking to docking.")]
