{# Spark, and Databricks, which falls back on it. Times are read in the session's zone. #}
{% macro spark__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    quote='`',
    float='cast(%s as double)',
    single='cast(%s as float)',
    distinct_estimate='approx_count_distinct(%s)',
    matches="%s rlike '%s'",
    differs='not (%(a)s <=> %(b)s)',
    days='datediff(%(end)s, %(start)s)',
    counts="concat_ws(',', collect_list(concat('\"', label, '\":', n)))",
    row={'open': "concat_ws('|', ", 'value': "coalesce(cast(%s as string), '')", 'separator': ', ', 'close': ')'},
    prune=none,
  )) }}
{% endmacro %}


{# Spark has no information_schema. It describes a schema's tables in one statement, as text. #}
{% macro spark__dex_catalog_rows(database, schemas) %}
  {% set rows, dialect = [], {'quote': '`'} %}
  {% for schema in dex.existing_schemas(dex.fetch_rows('show databases') | map('first') | list, schemas) %}
    {% for _, name, is_temporary, text in dex.fetch_rows('show table extended in ' ~ dex.quote_name(dialect, schema) ~ " like '*'") if not is_temporary %}
      {% set type = 'view' if modules.re.search('(?m)^Type: VIEW', text) else 'table' %}
      {% set listed = modules.re.findall('(?m)^ \\|-- (.*): (.*) \\(nullable = (true|false)\\)', text) %}
      {% for column, spelling, nullable in listed %}
        {% do rows.append([none, schema, name, type, true, column, {'long': 'bigint', 'integer': 'int'}.get(spelling, spelling), nullable == 'true']) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{% macro spark__dex_metadata_sql() %}
  {{ return({'version': 'select version()', 'explain': 'explain cost %s', 'sample': 'select * from (%(select)s) as t order by xxhash64(*) limit %(rows)d'}) }}
{% endmacro %}


{% macro spark__dex_scratch_sql() %}
  {{ return(dict(dex.own_scratch_schema(), hash='cast(xxhash64(to_json(struct(%s))) as decimal(38, 0))')) }}
{% endmacro %}


{% macro databricks__dex_dialect() %}
  {{ return(dict(dex.spark__dex_dialect(), prune=dex.default__dex_dialect().prune)) }}
{% endmacro %}


{# Unity Catalog has an information_schema, and the Hive metastore has none. #}
{% macro databricks__dex_catalog_rows(database, schemas) %}
  {% if database and database != 'hive_metastore' %}
    {{ return(dex.default__dex_catalog_rows(database, schemas)) }}
  {% endif %}
  {% set rows = [] %}
  {% for row in dex.spark__dex_catalog_rows(database, schemas) %}
    {% do rows.append([database] + row[1:]) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{% macro databricks__dex_catalog_sql(database, schemas) %}
  {{ return(dex.default__dex_catalog_sql(database, schemas) | replace('c.data_type', 'c.full_data_type')) }}
{% endmacro %}


{% macro databricks__dex_metadata_sql() %}
  {{ return(dict(dex.spark__dex_metadata_sql(), cap='set statement_timeout = %(seconds)d')) }}
{% endmacro %}
