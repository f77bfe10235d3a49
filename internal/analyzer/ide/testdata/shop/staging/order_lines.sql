-- lakepact: materialization_strategy = REPLACE
-- lakepact: output_schema = OrderLine
SELECT
    i.order_id,
    i.line AS line_number,
    i.sku,
    i.quantity,
    round(i.quantity * p.list_price * (1 - coalesce(i.discount, 0)), 2) AS amount
FROM raw_items AS i
JOIN products AS p ON i.sku = p.sku
WHERE i.quantity > 0 AND i.order_id IS NOT NULL AND i.line IS NOT NULL
