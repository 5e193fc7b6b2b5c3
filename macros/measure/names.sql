{# A name as lower-case words joined by `_`: `OrderID` and `Order ID` both give `order_id`. #}
{% macro name_words(name) %}
  {% if name.islower() and name.isidentifier() %}
    {{ return(name.strip('_')) }}
  {% endif %}
  {{ return(modules.re.sub('[\\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])', '_', name).strip('_').lower()) }}
{% endmacro %}


{# Whether a column is named and typed like something that identifies, rather than measures. #}
{% macro is_identifier(column) %}
  {% if column.family not in ['integer', 'text', 'decimal'] %}
    {{ return(column.family == 'uuid') }}
  {% endif %}
  {% set pattern = '^id_|(^|_)(id|key|uuid|guid|sku|pk|sk|fk|code|number|no|nr|num|ref|hash|line|seq|sequence)$' %}
  {{ return(modules.re.search(pattern, dex.name_words(column.name)) is not none) }}
{% endmacro %}


{# Whether a key is named after its own relation: `id`, or `order_id` in `stg_orders`. #}
{% macro names_own_rows(relation, column) %}
  {% set entity = modules.re.sub('_?(id|key)$', '', dex.name_words(column)) %}
  {{ return(not entity or modules.re.search('(^|_)' ~ modules.re.escape(entity.rstrip('y')) ~ '(y|s|es|ies)?$', dex.name_words(relation.name)) is not none) }}
{% endmacro %}
