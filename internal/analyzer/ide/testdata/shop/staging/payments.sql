-- lakepact: materialization_strategy = REPLACE
-- lakepact: column payment_id: Annotated[Int64, PrimaryKey]
-- lakepact: column order_id: Annotated[Int64, References("orders", "order_id")]
-- lakepact: column method: Literal["card", "transfer", "voucher"] | None
-- lakepact: column paid: Float64
select id as payment_id, order_id, method, cents::double / 100 as paid
from raw_payments
where id is not null and order_id is not null and cents > 0
