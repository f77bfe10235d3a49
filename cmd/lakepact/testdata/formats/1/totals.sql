-- lakepact: materialization_strategy = REPLACE
-- lakepact: column status: Annotated[String, Enum("paid", "open"), PrimaryKey, Doc("Where an order stands.")]
-- lakepact: column orders: Annotated[Int64, Range(min=1)]
SELECT status, count(*) AS orders FROM orders GROUP BY status
