-- lakepact: materialization_strategy = APPEND
-- lakepact: column day: Annotated[Int64, Range(max=2)]
SELECT $day AS day
