{# Whether a column holds personal data that no override has cleared. #}
{% macro is_flagged(column) %}
  {{ return(true if column.pii and not column.cleared else false) }}
{% endmacro %}


{# Flags a measured column by the shape of its values. If it is flagged, forgets what would tell one. #}
{% macro flag_by_shape(relation, column) %}
  {% set counts = column.pop('shapes', {}) %}
  {% do column.update({'pii': column.pii or dex.personal_by_shape(relation, column, counts)}) %}
  {% do dex.forget_values(column) if dex.is_flagged(column) %}
{% endmacro %}


{# Probes that only count personal shapes, in relations that are read for nothing else. #}
{% macro list_shape_screens(survey) %}
  {% set probes = [] %}
  {% for relation in survey.relations.values() if not relation.unreadable and survey.dialect.matches %}
    {% set wanted = [] %}
    {% for column in relation.columns.values() if 'shapes' in dex.statistics_for(column) %}
      {% do wanted.append([column, ['nulls', 'shapes']]) %}
    {% endfor %}
    {% do probes.extend(dex.statistics_probes(survey, relation, wanted)) if wanted %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}
