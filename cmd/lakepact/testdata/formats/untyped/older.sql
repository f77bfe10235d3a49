-- lakepact: materialization_strategy = APPEND
SELECT 2 AS id, NULL::VARCHAR AS note
