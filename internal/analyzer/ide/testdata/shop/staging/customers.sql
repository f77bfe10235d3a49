-- lakepact: materialization_strategy = REPLACE
-- lakepact: output_schema = Customer
SELECT
    id AS customer_id,
    trim(full_name) AS full_name,
    lower(email) AS email,
    country AS country_code,
    CAST(signed_up AS DATE) AS signed_up,
    tier
FROM raw_customers
WHERE id IS NOT NULL AND full_name IS NOT NULL AND country IS NOT NULL AND signed_up IS NOT NULL AND tier IS NOT NULL
