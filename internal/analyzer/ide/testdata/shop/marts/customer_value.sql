-- lakepact: materialization_strategy = REPLACE
SELECT
    c.customer_id,
    c.tier,
    n.region,
    count(t.order_id) AS order_count,
    coalesce(sum(t.total), 0) AS lifetime_value,
    date_diff('day', c.signed_up, min(t.placed_at)) AS days_to_first_order
FROM customers AS c
INNER JOIN countries AS n ON c.country_code = n.code
LEFT JOIN order_totals AS t ON t.buyer_id = c.customer_id AND t.status IN ('shipped', 'delivered')
GROUP BY c.customer_id, c.tier, n.region, c.signed_up
