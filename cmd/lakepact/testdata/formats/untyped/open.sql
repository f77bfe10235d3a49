-- lakepact: materialization_strategy = APPEND
SELECT 1 AS id, NULL AS note
