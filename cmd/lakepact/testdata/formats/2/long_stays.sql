-- lakepact: materialization_strategy = REPLACE
-- lakepact: check long: nights >= 2
SELECT leaves - arrives AS nights FROM stays WHERE leaves - arrives >= 2
