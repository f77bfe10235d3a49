-- lakepact: materialization_strategy = REPLACE
SELECT CASE WHEN max(orders) > $limit THEN error('too many') ELSE max(orders) END AS orders FROM totals
