{# Flags by declaration and by name every column that has no flag yet. What the dex command added to the last
   baseline, from lineage and from `pii_overrides`, holds for an operation too. The command sets `cleared` on
   every column, and works inherited flags out again. #}
{% macro flag_by_name(survey, relations) %}
  {% do dex.flag_declared(survey, relations) %}
  {% for relation in relations %}
    {% set known = survey.baseline.get('relations', {}).get(relation.identifier, {}).get('columns', {}) %}
    {% for name, column in relation.columns.items() if 'pii' not in column %}
      {% set before = known.get(name, {}) %}
      {% set is_worked_out_again = 'cleared' in column and 'from' in (before.get('pii') or {}) %}
      {% set earlier = none if is_worked_out_again else before.get('pii') %}
      {% do column.update({'pii': dex.personal_by_name(relation, column) or earlier}) %}
    {% endfor %}
    {% for name, column in relation.columns.items() %}
      {% do column.setdefault('cleared', known.get(name, {}).get('cleared')) %}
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
  {% do dex.forget_values(column) if column.pii and not column.cleared %}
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
