{# A SELECT with one row for each top-level key of a JSON object. The value keeps the warehouse's JSON
   type. A document that is null, empty or not an object gives no rows. #}
{% macro unpivot_json_object(relation, json_column, key_alias='key', value_alias='value', passthrough=[]) -%}
  {%- set entries = adapter.dispatch('dex_json_entries', 'dex')('documents.dex_document') -%}
  {%- set columns = [passthrough] if passthrough is string else passthrough -%}
  select
    {%- for column in columns %}
    documents.{{ column }},
    {%- endfor %}
    {{ entries.key }} as {{ key_alias }},
    {{ entries.value }} as {{ value_alias }}
  from (
    select {% for column in columns %}{{ column }}, {% endfor %}{{ json_column }} as dex_document
    from {{ relation }}
  ) as documents
  {{ entries.join }}
{%- endmacro %}


{# {join, key, value}: the lateral join that lists an object's entries, and its two columns. #}
{% macro default__dex_json_entries(document) %}
  {% do exceptions.raise_compiler_error('unpivot_json_object does not support the ' ~ adapter.type() ~ ' adapter.') %}
{% endmacro %}


{% macro duckdb__dex_json_entries(document) %}
  {% set json = 'cast(' ~ document ~ ' as json)' %}
  {% set object = "case when json_type(" ~ json ~ ") = 'OBJECT' then " ~ json ~ " end" %}
  {{ return({
    'join': 'cross join lateral json_each(' ~ object ~ ') as entries',
    'key': 'entries.key',
    'value': 'entries.value',
  }) }}
{% endmacro %}


{% macro postgres__dex_json_entries(document) %}
  {% set json = 'cast(' ~ document ~ ' as jsonb)' %}
  {% set object = "case when jsonb_typeof(" ~ json ~ ") = 'object' then " ~ json ~ " end" %}
  {{ return({
    'join': 'cross join lateral jsonb_each(' ~ object ~ ') as entries',
    'key': 'entries.key',
    'value': 'entries.value',
  }) }}
{% endmacro %}


{% macro redshift__dex_json_entries(document) %}
  {{ return({'join': ', unpivot ' ~ document ~ ' as dex_value at dex_key', 'key': 'dex_key', 'value': 'dex_value'}) }}
{% endmacro %}


{% macro snowflake__dex_json_entries(document) %}
  {% set json = 'try_parse_json(cast(' ~ document ~ ' as varchar))' %}
  {{ return({
    'join': ', lateral flatten(input => ' ~ json ~ ", mode => 'object') as entries",
    'key': 'entries.key',
    'value': 'entries.value',
  }) }}
{% endmacro %}


{# The column must be JSON. JSON_KEYS quotes a key that holds a dot, and a subscript wants it bare. #}
{% macro bigquery__dex_json_entries(document) %}
  {% set key = 'trim(dex_key, \'"\')' %}
  {% set keys = "if(json_type(" ~ document ~ ") = 'object', json_keys(" ~ document ~ ', 1), [])' %}
  {{ return({
    'join': 'cross join unnest(' ~ keys ~ ') as dex_key',
    'key': key,
    'value': document ~ '[' ~ key ~ ']',
  }) }}
{% endmacro %}


{# It needs VARIANT: Spark 4, or Databricks Runtime 15.3. #}
{% macro spark__dex_json_entries(document) %}
  {% set json = 'try_parse_json(cast(' ~ document ~ ' as string))' %}
  {{ return({
    'join': "lateral view explode(try_cast(" ~ json ~ ' as map<string, variant>)) entries as key, value',
    'key': 'entries.key',
    'value': 'entries.value',
  }) }}
{% endmacro %}


{% macro trino__dex_json_entries(document) %}
  {% set object = 'try_cast(json_extract(' ~ document ~ ", '$') as map(varchar, json))" %}
  {{ return({
    'join': 'cross join unnest(' ~ object ~ ') as entries (key, value)',
    'key': 'entries.key',
    'value': 'entries.value',
  }) }}
{% endmacro %}


{# The value is JSON text. #}
{% macro clickhouse__dex_json_entries(document) %}
  {{ return({
    'join': 'array join JSONExtractKeysAndValuesRaw(ifNull(toString(' ~ document ~ "), '')) as dex_entry",
    'key': 'dex_entry.1',
    'value': 'dex_entry.2',
  }) }}
{% endmacro %}
