{# BigQuery's TIMESTAMP is an instant, so times are compared as DATETIME, in UTC. #}
{% macro bigquery__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    merge_strategy='merge',
    quote='`',
    escapes_names=true,
    filter_refusal='Cannot query over table',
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


{# TIMESTAMP is an instant, and the two decimal types have sizes of their own.
   https://cloud.google.com/bigquery/docs/reference/standard-sql/data-types #}
{% macro bigquery__dex_type_synonyms() %}
  {{ return({'timestamp': 'timestamptz', 'numeric': 'numeric(38, 9)', 'bignumeric': 'numeric(76, 38)'}) }}
{% endmacro %}


{# The datasets that exist among `schemas`, or all of them. #}
{% macro bigquery_datasets(database, schemas) %}
  {% set names = adapter.list_schemas(database) | list %}
  {# The list leaves out a dataset whose name starts with an underscore. #}
  {% for schema in schemas or [] if schema.startswith('_') and adapter.check_schema_exists(database, schema) %}
    {% do names.append(schema) %}
  {% endfor %}
  {{ return(dex.existing_schemas(names | unique(case_sensitive=true), schemas)) }}
{% endmacro %}


{# A dataset's location if jobs run in another, and so cannot read it; else none.
   https://cloud.google.com/bigquery/docs/locations #}
{% macro bigquery_other_location(database, schema) %}
  {% if not target.get('location') %}
    {{ return(none) }}
  {% endif %}
  {% set location = adapter.get_dataset_location(api.Relation.create(database=database, schema=schema)) %}
  {{ return(location if location | lower != target.location | lower else none) }}
{% endmacro %}


{# Each dataset has its own INFORMATION_SCHEMA, and asking one that does not exist is an error.
   https://cloud.google.com/bigquery/docs/information-schema-columns #}
{% macro bigquery__dex_catalog_rows(database, schemas) %}
  {% set rows, dialect = [], dex.bigquery__dex_dialect() %}
  {% for schema in dex.bigquery_datasets(database, schemas) if not dex.bigquery_other_location(database, schema) %}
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


{% macro bigquery__dex_amend_catalog(survey, schemas) %}
  {% for relation in survey.relations.values() %}
    {% do dex.bigquery_unshadow(relation) %}
  {% endfor %}
  {% set datasets = dex.schemas_of(survey.relations) %}
  {% for database, schema in datasets %}
    {% do dex.bigquery_filter_partitions(survey, database, schema) %}
  {% endfor %}
  {% for database, schema in schemas if target.get('location') and [database, schema] not in datasets %}
    {% for dataset in dex.bigquery_datasets(database, [schema] if schema else none) %}
      {% do dex.bigquery_note_location(survey, database, dataset) if [database, dataset] not in datasets %}
    {% endfor %}
  {% endfor %}
  {% for node in survey.nodes.values() if node.identifier and node.identifier.endswith('*') %}
    {% do dex.bigquery_join_shards(survey, node.identifier) %}
  {% endfor %}
{% endmacro %}


{# A name that is both a table's and its column's means the whole row, unless the table is read through a subquery.
   https://cloud.google.com/bigquery/docs/reference/standard-sql/query-syntax#ambiguous_aliases #}
{% macro bigquery_unshadow(relation) %}
  {% if relation.name | lower in relation.columns | map('lower') | list %}
    {% do relation.update({'sql': '(select * from ' ~ relation.sql ~ ')'}) %}
  {% endif %}
{% endmacro %}


{% macro bigquery_note_location(survey, database, schema) %}
  {% set location = dex.bigquery_other_location(database, schema) %}
  {% if location %}
    {% set why = 'The dataset is in ' ~ location ~ ', and the profile runs jobs in ' ~ target.location ~ '.' %}
    {% do survey.suppressed.update({database ~ '.' ~ schema: why}) %}
    {% for node in survey.nodes.values() if node.kind == 'source' %}
      {% if [node.raw.database, node.raw.schema] == [database, schema] %}
        {% do node.update({'identifier': none, 'out_of_reach': why}) %}
      {% endif %}
    {% endfor %}
  {% endif %}
{% endmacro %}


{# A table that requires a partition filter is read through one that every row passes.
   https://cloud.google.com/bigquery/docs/querying-partitioned-tables#require_a_partition_filter_in_queries #}
{% macro bigquery_filter_partitions(survey, database, schema) %}
  {% set dialect = survey.dialect %}
  {% set dataset = dex.quote_name(dialect, database) ~ '.' ~ dex.quote_name(dialect, schema) %}
  {% set views = dataset ~ '.INFORMATION_SCHEMA' %}
  {% set sql %}
    select c.table_name, c.column_name, c.data_type
    from {{ views }}.COLUMNS as c
    inner join {{ views }}.TABLE_OPTIONS as o on o.table_name = c.table_name
    where o.option_name = 'require_partition_filter' and o.option_value = 'true' and c.is_partitioning_column = 'YES'
  {% endset %}
  {% for name, column_name, type in dex.fetch_rows(sql) %}
    {% set table = survey.relations[dex.identifier_of(database, schema, name)] %}
    {% set name_sql = dataset ~ '.' ~ dex.quote_name(dialect, name) %}
    {% set column = 'whole.' ~ dex.quote_name(dialect, column_name) %}
    {% set least = '-9223372036854775807' if type == 'INT64' else "'0001-01-01'" %}
    {% set every_row = column ~ ' is null or ' ~ column ~ ' >= ' ~ least %}
    {% set filtered = '(select * from ' ~ name_sql ~ ' as whole where ' ~ every_row ~ ')' %}
    {% do table.update({'sql': filtered, 'needs_filter': true}) %}
  {% endfor %}
{% endmacro %}


{# A source such as `events_*` is the union of the tables that it matches, with the columns of the newest. It is
   watched in their place. https://cloud.google.com/bigquery/docs/querying-wildcard-tables #}
{% macro bigquery_join_shards(survey, wildcard) %}
  {% set claimed = survey.nodes.values() | map(attribute='identifier') | list %}
  {% set shards = [] %}
  {% for identifier, relation in survey.relations | dictsort(true) if identifier.startswith(wildcard[:-1]) %}
    {% do shards.append(relation) if relation.type == 'table' %}
  {% endfor %}
  {% if shards %}
    {% set newest = shards[-1] %}
    {% set name = wildcard[(newest.database ~ '.' ~ newest.schema ~ '.') | length:] %}
    {% set parts = [] %}
    {% for part in [newest.database, newest.schema, name] %}
      {% do parts.append(dex.quote_name(survey.dialect, part)) %}
    {% endfor %}
    {% set union = dict(newest, identifier=wildcard, name=name, type='view', sql=parts | join('.'), grains=[]) %}
    {% do union.update({'columns': {}}) %}
    {% for column_name, column in newest.columns.items() %}
      {% do union.columns.update({column_name: fromjson(tojson(column))}) %}
    {% endfor %}
    {% do survey.relations.update({wildcard: union}) %}
  {% endif %}
  {% do dex.remove_keys(survey.relations, shards | map(attribute='identifier') | reject('in', claimed) | list) %}
{% endmacro %}


{% macro bigquery__dex_relation_rows(survey) %}
  {% set rows = [] %}
  {% set select = 'select project_id, dataset_id, table_id, row_count, null as definition' %}
  {% for database, schema in dex.schemas_of(survey.relations) %}
    {% set dataset = dex.quote_name(survey.dialect, database) ~ '.' ~ dex.quote_name(survey.dialect, schema) %}
    {% do rows.extend(dex.fetch_rows(select ~ ' from ' ~ dataset ~ '.__TABLES__ where type = 1')) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{# https://docs.getdbt.com/reference/resource-configs/bigquery-configs#the-insert_overwrite-strategy #}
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


{# A column may be NUMERIC(12, 2), but a cast takes no parameters.
   https://cloud.google.com/bigquery/docs/reference/standard-sql/data-types#parameterized_data_types #}
{% macro bigquery__dex_cast_sql(dialect, value, type) %}
  {% set name, has_parameters, _ = type.partition('(') %}
  {% set cast = dialect.cast % (value, name) %}
  {% set parsed = dex.read_type(type) %}
  {{ return('round(' ~ cast ~ ', ' ~ parsed.size[1] ~ ')' if has_parameters and parsed.family == 'decimal' else cast) }}
{% endmacro %}
