-- lakepact: materialization_strategy = REPLACE
SELECT
    sku,
    title,
    category,
    sum(quantity)::BIGINT AS units,
    sum(amount - quantity * unit_cost) AS margin,
    rank() OVER (PARTITION BY category ORDER BY sum(amount) DESC) AS place
FROM order_lines
JOIN products USING (sku)
JOIN orders USING (order_id)
WHERE status NOT IN ('cancelled', 'returned')
GROUP BY sku, title, category
