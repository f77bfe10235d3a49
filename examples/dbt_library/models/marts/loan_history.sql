{{ config(materialized='incremental') }}

select loan_id, member_id, lent_on
from {{ ref('stg_loans') }}
{% if is_incremental() %}
where loan_id > (select max(loan_id) from {{ this }})
{% endif %}
