{# The config of an incremental model that updates rows by their `key`. #}
{% macro merge_config(key) %}
  {% set strategy = 'merge' if adapter.type() in ['bigquery', 'databricks', 'snowflake', 'spark'] else 'delete+insert' %}
  {{ return({'incremental_strategy': strategy, 'unique_key': key if key[1:] else key[0]}) }}
{% endmacro %}


{# The config of one that replaces each period that it loads. #}
{% macro replace_periods_config(column, family) %}
  {% if adapter.type() == 'bigquery' %}
    {{ return({'incremental_strategy': 'insert_overwrite', 'partition_by': {'field': column, 'data_type': 'date'}}) if family == 'date'
      else dex.refuse('request', 'On BigQuery a window needs a DATE column, since whole partitions are replaced.') }}
  {% elif adapter.type() in ['databricks', 'spark'] %}
    {{ return({'incremental_strategy': 'insert_overwrite', 'partition_by': [column]}) }}
  {% endif %}
  {{ return({'incremental_strategy': 'delete+insert', 'unique_key': column}) }}
{% endmacro %}
