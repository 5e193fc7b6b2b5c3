{% macro built_relations_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['missing_relations', 'dangling_sources', 'unreadable_relations'],
    'findings': {
      'no_relation': {
        'example': 'A model was never built',
        'severity': 'High',
        'advice': 'Build it.',
      },
    },
  }) }}
{% endmacro %}


{% macro missing_relations(survey) %}
  {% set found = [] %}
  {% for identifier, node in survey.owners.items() if node.kind != 'source' and identifier not in survey.relations %}
    {% set detail = 'The ' ~ node.kind ~ ' ' ~ node.name ~ ' has no relation in the warehouse.' %}
    {% if dex.builds_a_relation(node) %}
      {% do found.append(dex.finding('no_relation', 'high', identifier, detail, {'node': node.id}, subject=node.id)) %}
    {% elif dex.in_scope(survey, node.id) %}
      {% set why = 'Its materialization, ' ~ node.raw.config.materialized ~ ', has left no relation to read.' %}
      {% do survey.suppressed.setdefault('rows of ' ~ node.name, why) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A materialization that is not dbt's own may make a function, a file or nothing at all. #}
{% macro builds_a_relation(node) %}
  {% set known = ['table', 'view', 'incremental', 'materialized_view', 'dynamic_table', 'streaming_table'] %}
  {{ return(node.kind != 'model' or node.raw.config.materialized in known) }}
{% endmacro %}


{% macro unreadable_relations(survey) %}
  {% set found = [] %}
  {% for identifier, relation in survey.relations.items() if relation.unreadable and not relation.unpaid %}
    {% do found.append(dex.unreadable_finding(survey, relation)) if identifier in survey.owners %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Marks as `unbuilt`, and leaves unscanned, what the last run did not build and all that depends on it. Each is
   put down to the cause that is furthest upstream. #}
{% macro skip_unbuilt(survey) %}
  {% set unbuilt = {} %}
  {% for id, node in survey.nodes.items() %}
    {% set state = dex.why_unbuilt(survey, node) %}
    {% for below, distance in (dex.reachable(survey.nodes, [id], 'children') if state else {}).items() %}
      {% set cause = [distance, node.name ~ ' ' ~ state] %}
      {% do unbuilt.update({below: [unbuilt.get(below, cause), cause] | max}) %}
    {% endfor %}
  {% endfor %}

  {% for id, (_, cause) in unbuilt.items() if survey.nodes[id].kind in ['model', 'snapshot', 'seed'] %}
    {% set node = survey.nodes[id] %}
    {% do survey.relations.get(node.identifier, {}).update({'skipped': true}) %}
    {% if dex.in_scope(survey, id) and survey.scans %}
      {% do dex.leave_unfinished(survey, 'rows of ' ~ node.name, cause ~ '.') %}
    {% endif %}
  {% endfor %}
  {% do survey.update({'unbuilt': unbuilt}) %}
{% endmacro %}


{% macro why_unbuilt(survey, node) %}
  {% set status = survey.results.get(node.id, {}).status %}
  {% if status == 'error' %}
    {{ return('failed') }}
  {% elif status == 'skipped' %}
    {{ return('was skipped') }}
  {% elif node.identifier and node.identifier not in survey.relations and dex.builds_a_relation(node) %}
    {{ return('has no relation') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
