{# One row per column in `schemas` (none for all but the system's) of `database`, in
   column order: database, schema, relation, its type, whether it can be read, column, type, whether it may be null. #}
{% macro catalog_rows(database, schemas) %}
  {{ return(adapter.dispatch('dex_catalog_rows', 'dex')(database, schemas)) }}
{% endmacro %}


{# Tells a survey what those rows cannot: which relations need more than their name to be read, or cannot be.
   `schemas` has the [database, schema] pairs that were asked for. #}
{% macro amend_catalog(survey, schemas) %}
  {% do adapter.dispatch('dex_amend_catalog', 'dex')(survey, schemas) %}
{% endmacro %}


{% macro default__dex_amend_catalog(survey, schemas) %}
{% endmacro %}


{# Asking for the catalog of a database that is missing, or hidden from this user, is an error.
   `listing` gives the names of all, in the column at `place`. #}
{% macro has_database(database, listing, place=0) %}
  {% if not database or database | lower == target.get('database') | lower %}
    {{ return(true) }}
  {% endif %}
  {{ return(database | lower in dex.fetch_rows(listing) | map(attribute=place) | map('lower') | list) }}
{% endmacro %}


{% macro default__dex_catalog_rows(database, schemas) %}
  {% set literals = [] %}
  {% for schema in schemas or [] %}
    {% do literals.append(dex.text_literal(schema | lower)) %}
  {% endfor %}
  {% set all_but_the_systems = "not in ('information_schema', 'pg_catalog')" %}
  {% set wanted = 'in (' ~ literals | unique | join(', ') ~ ')' if literals else all_but_the_systems %}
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
