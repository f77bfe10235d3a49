{% macro fine(days) -%}
    {{ days }} * {{ var('daily_fine_cents') }}
{%- endmacro %}
