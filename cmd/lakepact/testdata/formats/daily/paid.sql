-- lakepact: materialization_strategy = REPLACE
-- lakepact: on_violation = quarantine
-- lakepact: max_quarantined = 1
-- lakepact: column id: Int64
-- lakepact: column fare: Annotated[Int64, Range(min=0)]
SELECT id, fare FROM tickets
