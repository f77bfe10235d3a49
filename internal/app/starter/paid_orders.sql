-- lakepact: materialization_strategy = REPLACE
-- lakepact: column id: Annotated[Int64, PrimaryKey]
-- lakepact: column country: Annotated[String, Length(min=2, max=2)]
-- lakepact: column total: Annotated[Float64, Range(min=0), Doc("In euros, with tax.")]
-- lakepact: column coupon: String | None
SELECT id, country, total, coupon
FROM orders
WHERE status = 'paid' AND placed >= $since
