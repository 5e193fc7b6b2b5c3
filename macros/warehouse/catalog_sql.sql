{# One row per column in `schemas` (none for all but the system's) of `database`, in
   column order: database, schema, relation, its type, whether it can be read, column, type, whether it may be null. #}
{% macro catalog_rows(database, schemas) %}
  {{ return(adapter.dispatch('dex_catalog_rows', 'dex')(database, schemas)) }}
{% endmacro %}


{% macro default__dex_catalog_rows(database, schemas) %}
  {% set literals = [] %}
  {% for schema in schemas or [] %}
    {% do literals.append(dex.text_literal(schema | lower)) %}
  {% endfor %}
  {% set wanted = 'in (' ~ literals | unique | join(', ') ~ ')' if literals else "not in ('information_schema', 'pg_catalog')" %}
  {{ return(dex.fetch_rows(adapter.dispatch('dex_catalog_sql', 'dex')(database, wanted))) }}
{% endmacro %}


{# The schemas that exist among `wanted`, or all of them, for a warehouse that is asked one schema at a time. #}
{% macro existing_schemas(names, wanted) %}
  {% set found = [] %}
  {% for name in names if (name | lower in wanted | map('lower') if wanted else name | lower != 'information_schema') %}
    {% do found.append(name) %}
  {% endfor %}
  {{ return(found | sort) }}
{% endmacro %}


{% macro default__dex_catalog_sql(database, schemas) %}
  {% set prefix = (api.Relation.create(database=database) | string ~ '.' if database else '') ~ 'information_schema' %}
  select
    c.table_catalog, c.table_schema, c.table_name,
    case when coalesce(t.table_type, 'VIEW') = 'VIEW' then 'view' else 'table' end as relation_type,
    1 as readable,
    c.column_name, c.data_type, case when c.is_nullable = 'YES' then 1 else 0 end as is_nullable
  from {{ prefix }}.columns as c
  left join {{ prefix }}.tables as t on t.table_schema = c.table_schema and t.table_name = c.table_name
  where lower(c.table_schema) {{ schemas }}
  order by c.table_schema, c.table_name, c.ordinal_position
{% endmacro %}


{% macro duckdb__dex_catalog_sql(database, schemas) %}
  select
    database_name, schema_name, table_name,
    case
      when (database_name, schema_name, table_name) in (select (database_name, schema_name, table_name) from duckdb_tables())
      then 'table' else 'view'
    end as relation_type,
    true as readable,
    column_name, data_type, is_nullable
  from duckdb_columns()
  where not internal
    and lower(database_name) = {{ dex.text_literal(database | lower) }}
    and lower(schema_name) {{ schemas }}
  order by schema_name, table_name, column_index
{% endmacro %}


{# information_schema leaves out materialized views, and whatever the user may not read. #}
{% macro postgres__dex_catalog_sql(database, schemas) %}
  select
    current_database(), n.nspname, c.relname,
    case c.relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as relation_type,
    c.relispopulated and has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select') as readable,
    a.attname,
    case t.typtype
      when 'e' then 'enum'
      when 'd' then format_type(t.typbasetype, t.typtypmod)
      else format_type(a.atttypid, a.atttypmod)
    end as data_type,
    not a.attnotnull as nullable
  from pg_catalog.pg_class as c
  inner join pg_catalog.pg_namespace as n on n.oid = c.relnamespace
  inner join pg_catalog.pg_attribute as a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
  inner join pg_catalog.pg_type as t on t.oid = a.atttypid
  where c.relkind in ('r', 'p', 'f', 'v', 'm') and not c.relispartition and c.relpersistence != 't'
    and lower(current_database()) = {{ dex.text_literal(database | lower) }}
    and lower(n.nspname) {{ schemas }}
  order by n.nspname, c.relname, a.attnum
{% endmacro %}
