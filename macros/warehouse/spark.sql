{# Spark, and Databricks, which falls back on it. Times are read in the session's zone. A struct that is cast
   to text loses its field names: https://docs.databricks.com/sql/language-manual/functions/cast.html #}
{% macro spark__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    merge_strategy='merge',
    quote='`',
    float='cast(%s as double)',
    single='cast(%s as float)',
    nested_text='to_json(%s)',
    distinct_estimate='approx_count_distinct(%s)',
    matches="%s rlike '%s'",
    differs='not (%(a)s <=> %(b)s)',
    days='datediff(%(end)s, %(start)s)',
    counts="concat_ws(',', collect_list(concat('\"', label, '\":', n)))",
    row={'open': "concat_ws('|', ", 'value': "coalesce(cast(%s as string), '')", 'separator': ', ', 'close': ')'},
    prune=none,
  )) }}
{% endmacro %}


{# https://spark.apache.org/docs/latest/sql-ref-datatypes.html #}
{% macro spark__dex_type_synonyms() %}
  {{ return({'timestamp': 'timestamptz'}) }}
{% endmacro %}


{# Spark has no information_schema. It describes a schema's tables in one statement, as text. #}
{% macro spark__dex_catalog_rows(database, schemas) %}
  {% set rows, dialect = [], {'quote': '`'} %}
  {% set column_line = '(?m)^ \\|-- (.*): (.*) \\(nullable = (true|false)\\)' %}
  {% set sql_types = {'long': 'bigint', 'integer': 'int'} %}
  {% for schema in dex.existing_schemas(dex.fetch_rows('show databases') | map('first') | list, schemas) %}
    {% set tables = dex.fetch_rows('show table extended in ' ~ dex.quote_name(dialect, schema) ~ " like '*'") %}
    {% for _, name, is_temporary, text in tables if not is_temporary %}
      {% set kind = 'view' if modules.re.search('(?m)^Type: VIEW', text) else 'table' %}
      {% set columns = dex.groups_of_each(column_line, text, groups=3) or dex.spark_described_columns(schema, name) %}
      {% for column, spelling, nullable in columns %}
        {% set type = sql_types.get(spelling, spelling) %}
        {% do rows.append([none, schema, name, kind, true, column, type, nullable == 'true']) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{# The metastore may hold no columns for a Delta table. #}
{% macro spark_described_columns(schema, name) %}
  {% set columns, dialect = [], {'quote': '`'} %}
  {% set table = dex.quote_name(dialect, schema) ~ '.' ~ dex.quote_name(dialect, name) %}
  {% for row in dex.fetch_rows('describe query select * from ' ~ table) %}
    {% do columns.append([row[0], row[1], 'true']) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}


{# The adapter has Spark overwrite only the partitions that it loads.
   https://docs.getdbt.com/reference/resource-configs/spark-configs#the-insert_overwrite-strategy #}
{% macro spark__dex_replace_periods_config(column, family) %}
  {{ return({'incremental_strategy': 'insert_overwrite', 'partition_by': [column]}) }}
{% endmacro %}


{% macro spark__dex_scratch_sql() %}
  {{ return(dict(dex.own_scratch_schema(), hash='cast(xxhash64(to_json(struct(%s))) as decimal(38, 0))')) }}
{% endmacro %}


{% macro spark__dex_text_literal(text) %}
  {{ return(dex.backslash_literal(text)) }}
{% endmacro %}
