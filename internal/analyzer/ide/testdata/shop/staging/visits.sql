-- lakepact: materialization_strategy = REPLACE
-- lakepact: output_schema = Visit
SELECT id AS visit_id, customer AS customer_id, seconds, device, len(pages) AS page_count
FROM raw_visits
WHERE seconds BETWEEN 10 AND 3600 AND id IS NOT NULL AND customer IS NOT NULL
