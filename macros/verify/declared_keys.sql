{% macro declared_keys_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['broken_grains', 'broken_snapshots', 'relationship_findings'],
    'stages': ['list_version_checks'],
    'findings': {
      'grain_broken': {
        'example': 'A declared key has duplicates, or a snapshot has two rows at a time for its `unique_key`',
        'severity': 'High, or medium if its test only warns',
        'advice': 'Look for a fanout above it.',
      },
      'join_zero_overlap': {
        'example': 'No key on one side is on the other',
        'severity': 'High: the key or its format is wrong. Lower if it rests on a row or two, or if a left join '
          ~ 'seeks one or two values, or filtered rows',
        'advice': 'Compare the two columns.',
      },
      'join_orphans': {
        'example': '10 of 90 orders find no customer',
        'severity': 'Medium. Low if it is rare, if its test only warns, or if an undeclared lookup misses so often '
          ~ 'that it looks optional',
        'advice': 'Load the missing parents.',
      },
    },
  }) }}
{% endmacro %}


{# Declared grains that do not hold. #}
{% macro broken_grains(survey) %}
  {% set found = [] %}
  {% for relation in survey.relations.values() if not relation.unreadable %}
    {% for grain in relation.grains if grain.duplicates %}
      {% set declared = dex.declaration_of(survey, relation, grain) %}
      {% do found.append(dex.broken_declaration('grain_broken', relation, grain, declared)) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Declared relationships that match nothing, or leave orphans. #}
{% macro relationship_findings(survey) %}
  {% set found = [] %}
  {% for join in survey.joins.values() if join.orphans %}
    {% set code = 'join_orphans' if join.joined else 'join_zero_overlap' %}
    {% set severity = 'low' if join.warn_only else dex.orphan_severity(survey, join.child, join.orphans / join.rows) %}
    {% set severity = 'medium' if severity == 'high' and dex.is_thin(join.orphans) else severity %}
    {% set data = {
      'to_dataset': join.parent,
      'to_columns': join.parent_columns,
      'row_count': join.rows,
      'orphans': join.orphans,
    } %}
    {% do found.append(dex.finding(
      code, severity, join.child, dex.orphans_in(survey, join) ~ '.', data,
      column=join.columns | join(', '), columns=join.columns, parent=join.parent, variant=join.parent,
    )) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
