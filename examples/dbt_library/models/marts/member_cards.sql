select members.member_id, members.joined_on, branches.name as branch_name
from {{ ref('stg_members') }} as members
join {{ ref('branches') }} as branches on branches.code = members.branch
