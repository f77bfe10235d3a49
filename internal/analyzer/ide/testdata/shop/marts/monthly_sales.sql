-- lakepact: materialization_strategy = REPLACE
SELECT
    date_trunc('month', placed_at)::DATE AS sales_month,
    channel,
    count(DISTINCT buyer_id) AS buyers,
    sum(total) AS revenue,
    count(*) FILTER (WHERE status = 'returned') AS return_count
FROM order_totals
GROUP BY sales_month, channel
HAVING sum(total) > 0
ORDER BY sales_month, revenue DESC
