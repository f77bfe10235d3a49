{# These stand in for three of the package's tests, so that nothing is downloaded. Each selects the rows that fail. #}

{% test unique_combination_of_columns(model, combination_of_columns) %}
select 1 from {{ model }} group by {{ combination_of_columns | join(', ') }} having count(*) > 1
{% endtest %}

{% test expression_is_true(model, expression, column_name='') %}
select 1 from {{ model }} where ({{ column_name }} {{ expression }}) is false
{% endtest %}

{% test accepted_range(model, column_name, min_value=none, max_value=none, inclusive=true) %}
select 1 from {{ model }} where false
{% for bound, beyond in [(min_value, '<'), (max_value, '>')] if bound is not none %}
    or {{ column_name }} {{ beyond }}{{ '' if inclusive else '=' }} {{ bound }}
{% endfor %}
{% endtest %}
