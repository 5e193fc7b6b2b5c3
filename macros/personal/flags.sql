{# Flags by name every column that has no flag yet. What the dex command added to the last baseline,
   from lineage and from `pii_overrides`, holds for an operation too. #}
{% macro flag_by_name(survey, relations) %}
  {% for relation in relations %}
    {% set known = survey.baseline.get('relations', {}).get(relation.identifier, {}).get('columns', {}) %}
    {% for name, column in relation.columns.items() if 'pii' not in column %}
      {% set before = known.get(name, {}) %}
      {% do column.update({'pii': dex.personal_by_name(relation, column) or (before.get('pii') if 'cleared' not in column or 'from' not in before.get('pii', {}) else none)}) %}
      {% do column.setdefault('cleared', before.get('cleared')) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# Flags by shape, for the dex command, which then follows the flags through lineage. #}
{% macro flag_measured(survey) %}
  {% for relation in dex.readable_relations(survey) %}
    {% for column in relation.columns.values() if column.shapes or column.min is integer %}
      {% do dex.flag_by_shape(relation, column) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# Flags a measured column by the shape of its values. If it is flagged, forgets what would tell one. #}
{% macro flag_by_shape(relation, column) %}
  {% set counts = column.pop('shapes', {}) %}
  {% do column.update({'pii': column.pii or dex.personal_by_shape(relation, column, counts)}) %}
  {% for statistic in (['min', 'max', 'negatives', 'nonzero', 'log_mean', 'log_spread'] if column.pii and not column.cleared else []) %}
    {% do column.pop(statistic, none) %}
  {% endfor %}
{% endmacro %}
