"""Reports in Polars."""

from typing import Annotated

import polars as pl

import lakepact as lp
from schemas import OrderLine


class CategoryMix(lp.TableSchema):
    """What each channel delivered."""

    channel: Annotated[lp.String, lp.PrimaryKey]
    category: Annotated[lp.String, lp.PrimaryKey]
    sales: Annotated[lp.Float64, OrderLine["amount"]]


@lp.model(materialization_strategy="REPLACE")
def category_mix(
    lines: Annotated[pl.DataFrame, lp.Model("order_lines")],
    orders: Annotated[pl.DataFrame, lp.Model("orders", columns=["order_id", "status", "channel"])],
    products: Annotated[pl.DataFrame, lp.Model("products")],
) -> Annotated[pl.DataFrame, CategoryMix]:
    delivered = orders.filter(pl.col("status") == "delivered")
    return (
        lines.join(delivered, on="order_id")
        .join(products, on="sku")
        .group_by("channel", "category")
        .agg(pl.col("amount").sum().alias("sales"))
    )


@lp.model(materialization_strategy="REPLACE")
def segments(
    value: Annotated[pl.DataFrame, lp.Model("customer_value", filter="order_count > 0")],
    large: Annotated[float, lp.Parameter("large_order")],
):
    scored = value.with_columns(mean_order=pl.col("lifetime_value") / pl.col("order_count"))
    return scored.select(
        "customer_id",
        "mean_order",
        is_valued=(pl.col("mean_order") >= large) | (pl.col("tier") == "plus"),
        is_overseas=pl.col("region").is_in(["americas", "asia"]),
    ).sort("customer_id")


@lp.model(materialization_strategy="REPLACE")
def phone_visits(visits: Annotated[pl.DataFrame, lp.Model("visits")]):
    phones = visits.filter(pl.col("device").struct.field("kind") == "phone")
    return phones.select("visit_id", "customer_id", minutes=pl.col("seconds") / 60)
