{# dbt gives Databricks the Spark fragments unless it has its own. #}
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
