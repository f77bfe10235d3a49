select
    loans.loan_id,
    books.title,
    loans.days_late,
    case when loans.days_late > 14 then 'letter' else 'reminder' end as notice
from {{ ref('stg_loans') }} as loans
join {{ ref('books') }} as books on books.id = loans.book_id
where loans.days_late > 0
