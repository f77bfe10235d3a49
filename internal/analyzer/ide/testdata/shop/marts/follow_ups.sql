-- lakepact: materialization_strategy = REPLACE
SELECT customer_id, 'never ordered' AS reason
FROM customers c
WHERE email LIKE '%@%' AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.buyer_id = c.customer_id)
UNION ALL
SELECT DISTINCT buyer_id, 'unpaid'
FROM order_totals
WHERE received < total AND placed_at + INTERVAL 3 DAY < TIMESTAMP '2026-04-01'
