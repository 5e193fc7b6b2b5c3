{# dbt gives Redshift the PostgreSQL fragments unless it has its own, and few of those work there.
   Shared SQL keeps to what its compute nodes run: `substring` and not `substr`, and no `generate_series`.
   https://docs.aws.amazon.com/redshift/latest/dg/c_SQL_functions_leader_node_only.html #}
{% macro redshift__dex_dialect() %}
  {% set text = 'cast(%s as varchar(65535))' %}
  {{ return(dict(
    dex.default__dex_dialect(),
    begin_read_only='begin transaction read only',
    schema_takes_database=false,
    types_have_sizes=true,
    text=text,
    long_text='varchar(65535)',
    utc="(%s at time zone 'UTC')",
    nested_text='json_serialize(%s)',
    boolean_text="case %s when true then 'true' when false then 'false' end",
    matches="%s ~ '%s'",
    differs='(not coalesce(%(a)s = %(b)s, %(a)s is null and %(b)s is null))',
    row={'open': '', 'value': 'coalesce(' ~ text ~ ", '')", 'separator': " || '|' || ", 'close': ''},
  )) }}
{% endmacro %}


{# svv_columns has this database, with its external tables and late-binding views. svv_redshift_columns has the others.
   https://docs.aws.amazon.com/redshift/latest/dg/r_SVV_COLUMNS.html
   https://docs.aws.amazon.com/redshift/latest/dg/r_SVV_REDSHIFT_COLUMNS.html #}
{% macro redshift__dex_catalog_sql(database, schemas) %}
  {% set is_own = database | lower == target.database | lower %}
  {% set views = 'svv' if is_own else 'svv_redshift' %}
  {% set catalog = 'table_catalog' if is_own else 'database_name' %}
  {% set schema = 'table_schema' if is_own else 'schema_name' %}
  {% set sized_type %}
    case
      when c.data_type = 'numeric'
        then 'numeric(' || cast(c.numeric_precision as varchar) || ',' || cast(c.numeric_scale as varchar) || ')'
      when c.data_type in ('character', 'character varying')
        then c.data_type || '(' || cast(c.character_maximum_length as varchar) || ')'
    end
  {% endset %}
  select
    c.{{ catalog }}, c.{{ schema }}, c.table_name,
    case when upper(t.table_type) = 'VIEW' then 'view' else 'table' end as relation_type,
    1 as readable,
    c.column_name,
    {{ 'coalesce(' ~ sized_type ~ ', c.data_type)' if is_own else 'c.data_type' }} as data_type,
    case when upper(c.is_nullable) = 'NO' then 0 else 1 end as is_nullable
  from {{ views }}_columns as c
  inner join {{ views }}_tables as t
    on t.{{ catalog }} = c.{{ catalog }} and t.{{ schema }} = c.{{ schema }} and t.table_name = c.table_name
  where lower(c.{{ catalog }}) = {{ dex.text_literal(database | lower) }} and lower(c.{{ schema }}) {{ schemas }}
  order by c.{{ schema }}, c.table_name, c.ordinal_position
{% endmacro %}


{# Those views list what the user may not select from, too. And a subquery cannot give Spectrum's structs or arrays.
   https://docs.aws.amazon.com/redshift/latest/dg/r_HAS_TABLE_PRIVILEGE.html
   https://docs.aws.amazon.com/redshift/latest/dg/nested-data-restrictions.html #}
{% macro redshift__dex_amend_catalog(survey, schemas) %}
  {% set sql %}
    select current_database(), n.nspname, c.relname
    from pg_catalog.pg_class as c
    inner join pg_catalog.pg_namespace as n on n.oid = c.relnamespace
    where c.relkind in ('r', 'v')
      and not (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select'))
  {% endset %}
  {% for database, schema, name in dex.fetch_rows(sql) %}
    {% set relation = survey.relations.get(dex.identifier_of(database, schema, name), {}) %}
    {% do relation.update({'unreadable': dex.not_permitted(relation.type)}) %}
  {% endfor %}

  {% for relation in survey.relations.values() %}
    {% for column in relation.columns.values() if column.family == 'nested' %}
      {% do column.update({'opaque': true}) %}
      {% set why = 'Spectrum cannot measure a nested column. Its name and its type are watched.' %}
      {% do survey.suppressed.update({'values of ' ~ relation.identifier ~ '.' ~ column.name: why}) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# svv_table_info has row counts, but by default only a superuser may read it.
   https://docs.aws.amazon.com/redshift/latest/dg/r_SVV_TABLE_INFO.html #}
{% macro redshift__dex_relation_rows(survey) %}
  {% set sql %}
    select current_database(), n.nspname, c.relname, cast(c.reltuples as bigint), null
    from pg_catalog.pg_class as c
    inner join pg_catalog.pg_namespace as n on n.oid = c.relnamespace
    where c.relkind = 'r'
  {% endset %}
  {{ return(dex.fetch_rows(sql)) }}
{% endmacro %}


{# A view over an external table must bind late: https://docs.aws.amazon.com/redshift/latest/dg/r_CREATE_VIEW.html #}
{% macro redshift__dex_scratch_sql() %}
  {% set scratch = dex.own_scratch_schema() %}
  {% set in_table = 'table_schema = %(schema_name)s and table_name = %(table)s' %}
  {{ return(dict(
    scratch,
    create_view='create view %(name)s as\n%(sql)s\nwith no schema binding',
    bind_view='select * from %(name)s limit 0',
    drop=scratch.drop ~ ' cascade',
    columns='select column_name, data_type from svv_columns where ' ~ in_table ~ ' order by ordinal_position',
    hash='cast(fnv_hash(json_serialize(array(%s))) as decimal(38, 0))',
    hashes_text=true,
  )) }}
{% endmacro %}


{% macro redshift__dex_text_literal(text) %}
  {{ return(dex.backslash_literal(text)) }}
{% endmacro %}


{# It would otherwise inherit PostgreSQL's. #}
{% macro redshift__dex_evaluate_once() %}
  {{ return('') }}
{% endmacro %}


{# An older baseline says `numeric` whatever the scale, and in a cast that means a scale of 0. #}
{% macro redshift__dex_cast_sql(dialect, value, type) %}
  {{ return(dialect.cast % (value, 'decimal(38, 10)' if type | lower == 'numeric' else type)) }}
{% endmacro %}
