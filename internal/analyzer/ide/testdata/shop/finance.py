"""Reports in pandas and PyArrow."""

from typing import Annotated

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import lakepact as lp


@lp.model(materialization_strategy="REPLACE")
def balances(
    totals: Annotated[pd.DataFrame, lp.Model("order_totals")],
    customers: Annotated[pd.DataFrame, lp.Model("customers", columns=["customer_id", "country_code"])],
):
    kept = totals[totals["status"] != "returned"]
    owing = kept.assign(balance=kept.total - kept.received).query("balance > 0")
    merged = owing.merge(customers, left_on="buyer_id", right_on="customer_id")
    return merged[["order_id", "country_code", "balance"]].sort_values("order_id")


@lp.model(materialization_strategy="REPLACE")
def coupon_use(orders: Annotated[pd.DataFrame, lp.Model("orders", filter="status <> 'cancelled'")]):
    online = orders[orders.channel.isin(["web", "app"])]
    return online.groupby("channel", as_index=False).agg(coupons=("has_coupon", "sum"), placed=("order_id", "count"))


@lp.model(materialization_strategy="REPLACE")
def card_payments(payments: Annotated[pa.Table, lp.Model("payments")]):
    return payments.filter(pc.field("method") == "card").select(["payment_id", "order_id", "paid"])
