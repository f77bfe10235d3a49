from typing import Annotated

import pyarrow as pa

import lakepact as lp


class Revenue(lp.TableSchema):
    """What the paid orders of each country add up to."""

    country: Annotated[lp.String, lp.PrimaryKey]
    revenue: Annotated[lp.Float64, lp.Range(min=0)]


@lp.model(materialization_strategy="REPLACE")
def revenue(orders: Annotated[pa.Table, lp.Model("paid_orders")]) -> Annotated[pa.Table, Revenue]:
    totals = orders.group_by("country").aggregate([("total", "sum")])
    return totals.rename_columns({"total_sum": "revenue"})
