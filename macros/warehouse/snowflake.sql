{# Snowflake's regexp_like must match the whole text, and regexp_instr need not. Neither takes collated text.
   https://docs.snowflake.com/en/sql-reference/collation#limited-support-for-collation-in-built-in-functions
   A structured type is cast to text only by way of a variant.
   https://docs.snowflake.com/en/sql-reference/data-types-structured #}
{% macro snowflake__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    merge_strategy='merge',
    float_is_double=true,
    upper_cases_names=true,
    timestamp='cast(%s as timestamp_ntz)',
    utc="cast(convert_timezone('UTC', %s) as timestamp_ntz)",
    single='cast(to_varchar(%s, \'9.999999EEEE\') as double)',
    distinct_estimate='approx_count_distinct(%s)',
    nested_text='cast(cast(%s as variant) as varchar)',
    matches="(regexp_instr(collate(%s, ''), '%s') > 0)",
  )) }}
{% endmacro %}


{# `show` needs no running warehouse, but fails past 10,000 rows. So the columns of a schema that may have as many
   come from information_schema, which needs one, and which refuses to be asked for a whole database.
   https://docs.snowflake.com/en/sql-reference/sql/show-columns
   https://docs.snowflake.com/en/sql-reference/info-schema#general-usage-notes #}
{% macro snowflake__dex_catalog_rows(database, schemas) %}
  {% set most_relations_shown = 50 %}
  {% if not dex.has_database(database, 'show terse databases', place=1) %}
    {{ return([]) }}
  {% endif %}
  {% set rows = [] %}
  {% set database_sql = api.Relation.create(database=database) | string %}
  {% set listed = dex.fetch_rows('show terse schemas in database ' ~ database_sql ~ ' limit 10000') %}
  {% for schema in dex.existing_schemas(listed | map(attribute=1) | list, schemas) %}
    {% set schema_sql = database_sql ~ '.' ~ dex.quote_name({'quote': '"'}, schema) %}
    {% set objects = dex.snowflake_objects(schema_sql) %}
    {% if objects | length > most_relations_shown %}
      {% do rows.extend(dex.snowflake_selected_columns(database, schema)) %}
    {% elif objects %}
      {% do rows.extend(dex.snowflake_shown_columns(schema_sql, objects)) %}
    {% endif %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{# {name: row} for a schema's tables and views. https://docs.snowflake.com/en/sql-reference/sql/show-objects #}
{% macro snowflake_objects(schema_sql) %}
  {% set objects = {} %}
  {% for row in dex.fetch_rows('show objects in schema ' ~ schema_sql ~ ' limit 10000') %}
    {% do objects.update({row['name']: row}) %}
  {% endfor %}
  {{ return(objects) }}
{% endmacro %}


{# Types are spelt as information_schema spells them. #}
{% macro snowflake_shown_columns(schema_sql, objects) %}
  {% set rows = [] %}
  {% for row in dex.fetch_rows('show columns in schema ' ~ schema_sql) %}
    {% set name, type = row['table_name'], fromjson(row['data_type']) %}
    {% set kind = 'view' if name in objects and objects[name]['kind'] == 'VIEW' else 'table' %}
    {% set spellings = {'FIXED': 'NUMBER(' ~ type.precision ~ ',' ~ type.scale ~ ')', 'REAL': 'FLOAT'} %}
    {% set spelling = spellings.get(type.type, type.type) %}
    {% set is_nullable = row['null?'] | lower == 'true' %}
    {% do rows.append([
      row['database_name'], row['schema_name'], name, kind, true, row['column_name'], spelling, is_nullable,
    ]) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{# `data_type` says NUMBER for whole numbers and decimals alike. #}
{% macro snowflake_selected_columns(database, schema) %}
  {% set number = "'NUMBER(' || c.numeric_precision || ',' || c.numeric_scale || ')'" %}
  {% set data_type = "case when c.data_type = 'NUMBER' then " ~ number ~ ' else c.data_type end as data_type' %}
  {% set sql = dex.default__dex_catalog_sql(database, '= ' ~ dex.text_literal(schema)) %}
  {{ return(dex.fetch_rows(sql.replace('c.data_type', data_type).replace('lower(c.table_schema)', 'c.table_schema'))) }}
{% endmacro %}


{% macro snowflake__dex_relation_rows(survey) %}
  {% set rows = [] %}
  {% for database, schema in dex.schemas_of(survey.relations) %}
    {% set schema_sql = dex.quote_name(survey.dialect, database) ~ '.' ~ dex.quote_name(survey.dialect, schema) %}
    {% for name, row in dex.snowflake_objects(schema_sql).items() if row['kind'] != 'VIEW' %}
      {% do rows.append([database, schema, name, row['rows'], none]) %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{% macro snowflake__dex_scratch_sql() %}
  {{ return(dict(dex.own_scratch_schema(), columns='describe view %(sql)s', hash='hash(%s)')) }}
{% endmacro %}


{% macro snowflake__dex_text_literal(text) %}
  {{ return(dex.backslash_literal(text)) }}
{% endmacro %}
