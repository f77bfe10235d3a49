with totals as (
    select member_id, count(*) as loans, sum(fine_cents) as fine_cents
    from {{ ref('stg_loans') }}
    group by member_id
)

select
    members.member_id,
    members.age_group,
    coalesce(totals.loans, 0) as loans,
    totals.fine_cents
from {{ ref('stg_members') }} as members
left join totals on totals.member_id = members.member_id
