{% macro load_desk() %}
create schema if not exists desk;

create table if not exists desk.members as
select * from (values
    (1, 'N', cast('2025-03-01' as date), 'ADULT'),
    (2, 'N', cast('2025-06-15' as date), 'CHILD'),
    (3, 'S', cast('2026-01-10' as date), 'ADULT')
) as members (id, branch, joined_on, card);

create table if not exists desk.loans as
select * from (values
    (1, 1, 100, cast('2026-02-01' as date), cast('2026-02-10' as date), 0),
    (2, 1, 101, cast('2026-02-03' as date), cast('2026-03-05' as date), 9),
    (3, 2, 100, cast('2026-02-12' as date), cast(null as date), 30)
) as loans (id, member_id, book_id, lent_on, returned_on, days_late);
{% endmacro %}
