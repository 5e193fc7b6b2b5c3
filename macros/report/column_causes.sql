{# Whether a change to a column can have caused a finding downstream: by lineage where the dex command
   gave it, and otherwise by whether anything on the way names the column. #}
{% macro column_explains(survey, cause, finding) %}
  {% if 'analyses' not in survey %}
    {{ return(dex.share_a_column(cause, finding) or dex.is_named_above(survey, cause, finding)) }}
  {% endif %}

  {% do cause.update({'reach': dex.column_reach(survey, [cause.node], cause.columns)}) if 'reach' not in cause %}
  {% set touched = cause.reach.touched %}
  {% set breakages = ['relation_unreadable', 'table_dropped', 'dangling_reference', 'node_failed', 'no_relation'] %}
  {% if finding.code in breakages %}
    {% set readers = touched | reject('eq', cause.node) | select('in', finding.above) | list %}
    {{ return(readers | length > 0 or finding.axis == 'semantic') }}
  {% endif %}

  {% set places = survey.nodes[finding.node].parents if finding.axis == 'semantic' else [finding.node] %}
  {% set other_side = [survey.owners[finding.parent].id] if finding.parent in survey.owners else [] %}
  {% for id in places + other_side if id in touched %}
    {% set all_touched = touched[id] is sameas true %}
    {% if all_touched or finding.parent or finding.columns | map('lower') | select('in', touched[id]) | first %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(dex.share_a_column(cause, finding)) }}
{% endmacro %}


{# Whether the finding's model, or one that it is made from, spells out a column of the cause. #}
{% macro is_named_above(survey, cause, finding) %}
  {% for column in cause.columns %}
    {% set readers = dex.readers_of(survey, cause.identifier, column).nodes %}
    {% for id in readers if id in finding.above or id in finding.beside %}
      {{ return(true) }}
    {% endfor %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}
