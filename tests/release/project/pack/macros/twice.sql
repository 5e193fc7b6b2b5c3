{% macro twice(value) %}2 * {{ value }}{% endmacro %}
