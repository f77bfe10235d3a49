-- lakepact: materialization_strategy = REPLACE
SELECT NULL AS knots
