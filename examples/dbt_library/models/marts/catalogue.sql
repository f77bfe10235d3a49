select
    id as book_id,
    title,
    coalesce(shelf, 'unsorted') as shelf
from {{ ref('books') }}
