select
    id as member_id,
    branch,
    joined_on,
    case when card = 'CHILD' then 'child' else 'adult' end as age_group
from {{ source('desk', 'members') }}
