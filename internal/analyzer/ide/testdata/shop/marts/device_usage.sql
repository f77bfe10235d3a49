-- lakepact: materialization_strategy = REPLACE
SELECT
    v.device.kind AS device_kind,
    count(*) AS visit_count,
    avg(v.seconds) AS mean_seconds,
    max(v.page_count) AS most_pages
FROM visits v
WHERE v.device.system IS NOT NULL
GROUP BY device_kind
ORDER BY visit_count DESC, device_kind
LIMIT 10
