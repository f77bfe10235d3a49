select
    code,
    name,
    floor_area
from {{ ref('branches') }}
