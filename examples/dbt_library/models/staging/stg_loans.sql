select
    id as loan_id,
    member_id,
    book_id,
    lent_on,
    returned_on,
    days_late,
    {{ fine('days_late') }} as fine_cents,
    case when returned_on is null then 'out' else 'back' end as status
from {{ source('desk', 'loans') }}
where returned_on is null or returned_on >= lent_on
