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
  {% set before, now = survey.baseline.relations, survey.relations %}
  {% set added = now.values() | rejectattr('identifier', 'in', before) | list %}
  {% set found = [] %}
  {% for identifier, old in before.items() if identifier not in now %}
    {% do found.extend(dex.dropped_relation(survey, old, added)) %}
  {% endfor %}

  {% for new in added %}
    {% set detail = 'A new ' ~ new.type ~ ' with ' ~ dex.counted(new.columns | length, 'column') ~ '.' %}
    {% do found.append(dex.finding('table_added', 'low', new.identifier, detail, {'row_count_after': new.rows})) %}
  {% endfor %}

  {% for identifier, new in now.items() if identifier in before and new.type != before[identifier].type %}
    {% set old = before[identifier] %}
    {% set detail = 'The ' ~ old.type ~ ' is now a ' ~ new.type ~ '.' %}
    {% set data = {'type_before': old.type, 'type_after': new.type} %}
    {% do found.append(dex.finding('relation_type_changed', 'low', identifier, detail, data, variant=new.type)) %}
  {% endfor %}
  {{ return(found + dex.dangling_sources(survey) + dex.orphan_relations(survey)) }}
{% endmacro %}


{# The finding for a relation that is gone, and another if exactly one of those `added` seems to be it. #}
{% macro dropped_relation(survey, old, added) %}
  {% set severity = 'high' if old.identifier in survey.owners else 'low' %}
  {% set held = '; it held ' ~ dex.counted(old.rows, 'row') if old.rows is number else '' %}
  {% set detail = 'The ' ~ old.type ~ ' is gone' ~ held ~ '.' %}
  {% set dropped = dex.finding('table_dropped', severity, old.identifier, detail, {'row_count_before': old.rows}) %}
  {% set twins = [] %}
  {% for new in added if dex.same_table(old, new) %}
    {% do twins.append(new) %}
  {% endfor %}
  {% if twins | length != 1 %}
    {{ return([dropped]) }}
  {% endif %}

  {% set twin = twins[0] %}
  {% set detail = 'The table seems to be ' ~ twin.identifier ~ ' now: it has the same '
    ~ dex.counted(old.columns | length, 'column') ~ ' and ' ~ dex.counted(twin.rows, 'row')
    ~ ', against ' ~ dex.counted(old.rows) ~ '.' %}
  {% set data = {'renamed_from': old.identifier, 'renamed_to': twin.identifier} %}
  {% set renamed = dex.finding(
    'possible_rename', severity, old.identifier, detail, data,
    exact=false, symptom='table_renamed', also=[twin.identifier],
  ) %}
  {{ return([dropped, renamed]) }}
{% endmacro %}


{% macro dangling_sources(survey) %}
  {% set found = [] %}
  {% for identifier, nodes in survey.claims.items() if identifier not in survey.relations %}
    {% for source in (nodes | selectattr('kind', 'eq', 'source') | list)[:1] %}
      {% set name = source.raw.source_name ~ '.' ~ source.name %}
      {% set was_there = identifier in survey.baseline.get('relations', {}) %}
      {% set severity = 'high' if source.children or was_there else 'medium' %}
      {% set detail = 'The source ' ~ name ~ ' names a relation that does not exist.' %}
      {% do found.append(dex.finding('dangling_source', severity, identifier, detail, {'source': name})) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Only in schemas that dbt builds models into: a raw schema may well hold tables that nobody reads. #}
{% macro orphan_relations(survey) %}
  {% set built, found = {}, [] %}
  {% for identifier, node in survey.owners.items() if node.kind in ['model', 'snapshot'] %}
    {% do built.setdefault((node.raw.database | lower, node.raw.schema | lower), none) %}
  {% endfor %}
  {% set unowned = survey.relations | reject('in', survey.owners) | list %}
  {% set accounted = dex.side_relations() if unowned else [] %}
  {% for identifier in unowned if identifier | lower not in accounted %}
    {% set relation = survey.relations[identifier] %}
    {% if (relation.database | lower, relation.schema | lower) in built %}
      {% set detail = 'No model, seed, snapshot or source owns this ' ~ relation.type ~ '.' %}
      {% do found.append(dex.finding('orphan_relation', 'low', identifier, detail, {})) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
