{# Declared grains that do not hold. #}
{% macro broken_grains(survey) %}
  {% set found = [] %}
  {% for identifier, relation in survey.relations.items() if not relation.unreadable %}
    {% for grain in relation.grains if grain.duplicates %}
      {% do found.append(dex.broken_declaration('grain_broken', relation, grain, dex.declaration_of(survey, relation, grain))) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Declared relationships that match nothing, or leave orphans. #}
{% macro relationship_findings(survey) %}
  {% set found = [] %}
  {% for join in survey.joins.values() if join.orphans %}
    {% set severity = dex.orphan_severity(survey, join.child, join.orphans / join.rows) %}
    {% do found.append(dex.finding(
      'join_orphans' if join.joined else 'join_zero_overlap', 'low' if join.warn_only else severity, join.child, dex.orphans_in(survey, join) ~ '.',
      {'to_dataset': join.parent, 'to_columns': join.parent_columns, 'row_count': join.rows, 'orphans': join.orphans},
      column=join.columns | join(', '), columns=join.columns, parent=join.parent, variant=join.parent,
    )) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
