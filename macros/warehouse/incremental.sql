{# The config of an incremental model that updates rows by their `key`. #}
{% macro merge_config(key) %}
  {% set unique_key = key if key | length > 1 else key[0] %}
  {{ return({'incremental_strategy': dex.dialect().merge_strategy, 'unique_key': unique_key}) }}
{% endmacro %}


{# The config of one that replaces each period that it loads. #}
{% macro replace_periods_config(column, family) %}
  {{ return(adapter.dispatch('dex_replace_periods_config', 'dex')(column, family)) }}
{% endmacro %}


{% macro default__dex_replace_periods_config(column, family) %}
  {{ return({'incremental_strategy': 'delete+insert', 'unique_key': column}) }}
{% endmacro %}
