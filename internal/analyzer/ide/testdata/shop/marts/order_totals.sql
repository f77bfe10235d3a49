-- lakepact: materialization_strategy = REPLACE
WITH billed AS (
    SELECT order_id, sum(amount) AS total, count(*) AS line_count
    FROM order_lines
    GROUP BY order_id
),
settled AS (
    SELECT order_id, sum(paid) AS received, bool_or(method = 'voucher') AS used_voucher
    FROM payments
    GROUP BY ALL
)
SELECT
    o.order_id,
    o.buyer_id,
    o.placed_at,
    o.status,
    o.channel,
    b.total,
    b.line_count,
    coalesce(s.received, 0) AS received,
    coalesce(s.used_voucher, false) AS used_voucher
FROM orders o
JOIN billed b ON b.order_id = o.order_id
LEFT JOIN settled s ON s.order_id = o.order_id
WHERE o.status <> 'cancelled'
