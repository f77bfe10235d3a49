-- lakepact: materialization_strategy = REPLACE
-- lakepact: partitioned_by = month(placed_at)
-- lakepact: output_schema = Order
SELECT
    id AS order_id,
    customer AS buyer_id,
    placed_at,
    coalesce(status, 'placed') AS status,
    channel,
    coupon IS NOT NULL AS has_coupon
FROM raw_orders
WHERE placed_at >= $opened_on AND id IS NOT NULL AND customer IS NOT NULL AND channel IS NOT NULL
