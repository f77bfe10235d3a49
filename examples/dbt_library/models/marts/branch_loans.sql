select members.branch, loans.status, count(*) as loans
from {{ ref('stg_loans') }} as loans
join {{ ref('stg_members') }} as members on members.member_id = loans.member_id
group by members.branch, loans.status
