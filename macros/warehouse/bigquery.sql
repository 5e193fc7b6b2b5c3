{# BigQuery's TIMESTAMP is an instant, so times are compared as DATETIME, in UTC. #}
{% macro bigquery__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    merge_strategy='merge',
    quote='`',
    escapes_names=true,
    float='cast(%s as float64)',
    bigint='cast(%s as int64)',
    single="cast(format('%%.6e', %s) as float64)",
    timestamp='cast(%s as datetime)',
    utc='cast(%s as datetime)',
    nested_text='to_json_string(%s)',
    distinct_estimate='approx_count_distinct(%s)',
    matches="regexp_contains(%s, '%s')",
    days='date_diff(cast(%(end)s as date), cast(%(start)s as date), day)',
    hash='to_hex(md5(%s))',
    counts="string_agg(concat('\"', cast(label as string), '\":', cast(n as string)), ',')",
    row={'open': 'array_to_string([', 'value': 'cast(%s as string)', 'separator': ', ', 'close': "], '|', '')"},
  )) }}
{% endmacro %}


{# Each dataset has its own INFORMATION_SCHEMA, and asking one that does not exist is an error. #}
{% macro bigquery__dex_catalog_rows(database, schemas) %}
  {% set rows, dialect = [], dex.bigquery__dex_dialect() %}
  {% set names = adapter.list_schemas(database) | list %}
  {# The list leaves out a dataset whose name starts with an underscore. #}
  {% for schema in schemas or [] if schema.startswith('_') and adapter.check_schema_exists(database, schema) %}
    {% do names.append(schema) %}
  {% endfor %}
  {% for schema in dex.existing_schemas(names | unique(case_sensitive=true), schemas) %}
    {% set views = dex.quote_name(dialect, database) ~ '.' ~ dex.quote_name(dialect, schema) ~ '.INFORMATION_SCHEMA' %}
    {% set sql %}
      select
        c.table_catalog, c.table_schema, c.table_name,
        if(t.table_type = 'VIEW', 'view', 'table') as relation_type,
        true as readable,
        c.column_name, c.data_type, c.is_nullable = 'YES' as is_nullable
      from {{ views }}.COLUMNS as c
      inner join {{ views }}.TABLES as t on t.table_name = c.table_name
      where c.is_hidden = 'NO'
      order by c.table_name, c.ordinal_position
    {% endset %}
    {% do rows.extend(dex.fetch_rows(sql)) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{% macro bigquery__dex_relation_rows(survey) %}
  {% set rows, datasets = [], [] %}
  {% for relation in survey.relations.values() %}
    {% set project = dex.quote_name(survey.dialect, relation.database) %}
    {% do datasets.append(project ~ '.' ~ dex.quote_name(survey.dialect, relation.schema)) %}
  {% endfor %}
  {% set select = 'select project_id, dataset_id, table_id, row_count, null as definition' %}
  {% for dataset in datasets | unique(case_sensitive=true) %}
    {% do rows.extend(dex.fetch_rows(select ~ ' from ' ~ dataset ~ '.__TABLES__ where type = 1')) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{% macro bigquery__dex_replace_periods_config(column, family) %}
  {% if family != 'date' %}
    {% do dex.refuse('request', 'On BigQuery a window needs a DATE column, since whole partitions are replaced.') %}
  {% endif %}
  {{ return({'incremental_strategy': 'insert_overwrite', 'partition_by': {'field': column, 'data_type': 'date'}}) }}
{% endmacro %}


{% macro bigquery__dex_scratch_sql() %}
  {% set catalog = '%(schema)s.INFORMATION_SCHEMA.COLUMNS' %}
  {{ return(dict(
    dex.own_scratch_schema(),
    columns='select column_name, data_type from ' ~ catalog ~ ' where table_name = %(table)s order by ordinal_position',
    hash='cast(farm_fingerprint(to_json_string(struct(%s))) as bignumeric)',
  )) }}
{% endmacro %}


{% macro bigquery__dex_text_literal(text) %}
  {{ return(dex.backslash_literal(text)) }}
{% endmacro %}


{# A column may be NUMERIC(12, 2), but a cast takes no parameters. #}
{% macro bigquery__dex_cast_sql(dialect, value, type) %}
  {% set name, has_parameters, _ = type.partition('(') %}
  {% set cast = dialect.cast % (value, name) %}
  {% set parsed = dex.read_type(type) %}
  {{ return('round(' ~ cast ~ ', ' ~ parsed.size[1] ~ ')' if has_parameters and parsed.family == 'decimal' else cast) }}
{% endmacro %}
