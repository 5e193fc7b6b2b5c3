{% macro relations_rule() %}
  {{ return({
    'axis': 'schema',
    'judges': ['relation_drift'],
    'findings': {
      'table_added': {
        'example': 'A loader creates `raw.refunds`',
        'severity': 'Low. There may be data that you want',
        'advice': 'Declare it as a source, or accept it.',
      },
      'table_dropped': {
        'example': '`analytics.orders` is gone',
        'severity': 'High if a node owns it: its readers fail',
        'advice': 'Rebuild or restore it.',
      },
      'possible_rename': {
        'example': '`country` is gone, and `country_code` has its position, type and statistics; or a table with '
          ~ 'the same columns and rows has a new name',
        'severity': 'Readers use the old name',
        'advice': 'Alias it back, or update the source\'s `identifier`.',
        'about_column': true,
      },
      'dangling_source': {
        'example': 'A source names a table that does not exist',
        'severity': 'High if it is read or was there at the baseline',
        'advice': 'Correct or remove the source.',
      },
      'orphan_relation': {
        'example': 'A deleted model\'s table is still there',
        'severity': 'Low. People may query it as it goes stale',
        'advice': 'Drop it.',
      },
      'relation_unreadable': {
        'example': 'A view reads a dropped column, or a cast in it now fails',
        'severity': 'High: every query on it fails',
        'advice': 'Mend the view or its input.',
      },
      'relation_type_changed': {
        'example': 'A view became a table',
        'severity': 'Low. It no longer follows its inputs between builds',
        'advice': 'Check `materialized`.',
      },
    },
  }) }}
{% endmacro %}


{# Schema axis: relations that came, went, were renamed or changed kind, and those nobody accounts for. #}
{% macro relation_drift(survey) %}
  {% set before, now, found = survey.baseline.relations, survey.relations, [] %}
  {% set added = now | reject('in', before) | list %}

  {% for identifier, old in before.items() if identifier not in now %}
    {% do found.append(dex.finding(
      'table_dropped', 'high' if identifier in survey.owners else 'low', identifier,
      'The ' ~ old.type ~ ' is gone' ~ ('; it held ' ~ dex.counted(old.rows, 'row') if old.rows is number else '') ~ '.',
      {'row_count_before': old.rows},
    )) %}
    {% set twins = [] %}
    {% for other in added if dex.same_table(old, now[other]) %}
      {% do twins.append(other) %}
    {% endfor %}
    {% if twins | length == 1 %}
      {% do found.append(dex.finding(
        'possible_rename', found[-1].severity, identifier,
        'The table seems to be ' ~ twins[0] ~ ' now: it has the same ' ~ dex.counted(old.columns | length, 'column') ~ ' and '
          ~ dex.counted(now[twins[0]].rows, 'row') ~ ', against ' ~ dex.counted(old.rows) ~ '.',
        {'renamed_from': identifier, 'renamed_to': twins[0]}, exact=false, symptom='table_renamed', also=twins,
      )) %}
    {% endif %}
  {% endfor %}

  {% for identifier in added %}
    {% do found.append(dex.finding(
      'table_added', 'low', identifier, 'A new ' ~ now[identifier].type ~ ' with ' ~ dex.counted(now[identifier].columns | length, 'column') ~ '.',
      {'row_count_after': now[identifier].rows},
    )) %}
  {% endfor %}

  {% for identifier, relation in now.items() if identifier in before and relation.type != before[identifier].type %}
    {% do found.append(dex.finding(
      'relation_type_changed', 'low', identifier, 'The ' ~ before[identifier].type ~ ' is now a ' ~ relation.type ~ '.',
      {'type_before': before[identifier].type, 'type_after': relation.type}, variant=relation.type,
    )) %}
  {% endfor %}
  {{ return(found + dex.dangling_sources(survey) + dex.orphan_relations(survey)) }}
{% endmacro %}


{# Evidence of a rename: one schema, the same columns in the same order, and about as many rows. #}
{% macro same_table(old, new) %}
  {{ return(
    old.schema == new.schema and old.rows and new.rows and old.rows <= new.rows <= old.rows * 1.2
    and old.columns | list == new.columns | list
    and old.columns.values() | map(attribute='type') | list == new.columns.values() | map(attribute='type') | list
  ) }}
{% endmacro %}


{% macro dangling_sources(survey) %}
  {% set found = [] %}
  {% for identifier, nodes in survey.claims.items() if identifier not in survey.relations %}
    {% for source in (nodes | selectattr('kind', 'eq', 'source') | list)[:1] %}
      {% set name = source.raw.source_name ~ '.' ~ source.name %}
      {% do found.append(dex.finding(
        'dangling_source', 'high' if source.children or identifier in survey.baseline.get('relations', {}) else 'medium', identifier,
        'The source ' ~ name ~ ' names a relation that does not exist.', {'source': name},
      )) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Only in schemas that dbt builds models into: a raw schema may well hold tables that nobody reads. #}
{% macro orphan_relations(survey) %}
  {% set built, found = {}, [] %}
  {% for identifier, node in survey.owners.items() if node.kind in ['model', 'snapshot'] %}
    {% do built.setdefault((node.raw.database | lower, node.raw.schema | lower)) %}
  {% endfor %}
  {% set unowned = survey.relations | reject('in', survey.owners) | list %}
  {% set accounted = dex.side_relations() if unowned else [] %}
  {% for identifier in unowned if identifier | lower not in accounted %}
    {% set relation = survey.relations[identifier] %}
    {% if (relation.database | lower, relation.schema | lower) in built %}
      {% do found.append(dex.finding('orphan_relation', 'low', identifier, 'No model, seed, snapshot or source owns this ' ~ relation.type ~ '.', {})) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
