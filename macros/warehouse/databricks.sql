{# dbt gives Databricks the Spark fragments unless it has its own. #}
{% macro databricks__dex_dialect() %}
  {{ return(dict(dex.spark__dex_dialect(), prune=dex.default__dex_dialect().prune)) }}
{% endmacro %}


{# Unity Catalog has an information_schema. The Hive metastore has none, and `show` reads the current catalog.
   https://docs.databricks.com/sql/language-manual/sql-ref-information-schema.html #}
{% macro databricks__dex_catalog_rows(database, schemas) %}
  {% if not dex.has_database(database, 'show catalogs') %}
    {{ return([]) }}
  {% elif database and database != 'hive_metastore' %}
    {{ return(dex.default__dex_catalog_rows(database, schemas)) }}
  {% endif %}

  {% set own = target.get('database') %}
  {% set switches = database and own and own != database %}
  {% do dex.execute_sql('use catalog hive_metastore') if switches %}
  {% set rows = [] %}
  {% for row in dex.spark__dex_catalog_rows(database, schemas) %}
    {% do rows.append([database] + row[1:]) %}
  {% endfor %}
  {% do dex.execute_sql('use catalog ' ~ dex.quote_name({'quote': '`'}, own)) if switches %}
  {{ return(rows) }}
{% endmacro %}


{% macro databricks__dex_catalog_sql(database, schemas) %}
  {{ return(dex.default__dex_catalog_sql(database, schemas) | replace('c.data_type', 'c.full_data_type')) }}
{% endmacro %}


{# On a SQL warehouse, `insert_overwrite` may replace the whole table.
   https://docs.getdbt.com/reference/resource-configs/databricks-configs#the-insert_overwrite-strategy #}
{% macro databricks__dex_replace_periods_config(column, family) %}
  {{ return(dex.default__dex_replace_periods_config(column, family)) }}
{% endmacro %}


{# https://docs.databricks.com/tables/constraints.html #}
{% macro databricks__dex_scratch_sql() %}
  {{ return(dict(dex.spark__dex_scratch_sql(), enforces=['not_null', 'check'])) }}
{% endmacro %}
