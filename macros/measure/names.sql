{# A name as lower-case words joined by `_`: `OrderID` and `Order ID` both give `order_id`. #}
{% macro name_words(name) %}
  {% if name.islower() and name.isidentifier() %}
    {{ return(name.strip('_')) }}
  {% endif %}
  {% set between_words = '[\\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])' %}
  {{ return(modules.re.sub(between_words, '_', name).strip('_').lower()) }}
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
  {{ return(not entity or ('_' ~ dex.entity_of(relation.name)).endswith('_' ~ entity)) }}
{% endmacro %}


{# What a relation's rows are, from its name: `stg_shop__order_items` gives `order_item`. #}
{% macro entity_of(name) %}
  {% set layer_words = '^((raw|src|stg|base|int|dim|fct|fact|mart|tbl)_)+|_(raw|data|dim|v\\d+)$' %}
  {% set words = dex.name_words(name.split('__')[-1]) %}
  {{ return(dex.singular_of(modules.re.sub(layer_words, '', words))) }}
{% endmacro %}


{% macro singular_of(words) %}
  {% set plural_ending = '(?<=ss|us|sh|ch)es$|(?<=x)es$|(?<![su])s$' %}
  {% set words = modules.re.sub('ies$', 'y', words) %}
  {% set words = modules.re.sub('people$', 'person', words) %}
  {% set words = words.replace('houses', 'house') %}
  {{ return(modules.re.sub(plural_ending, '', words)) }}
{% endmacro %}
