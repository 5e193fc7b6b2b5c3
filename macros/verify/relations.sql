{# Marks as `unbuilt`, and leaves unscanned, what the last run did not build and all that depends on it. #}
{% macro skip_unbuilt(survey) %}
  {% set unbuilt = {} %}
  {% for id, node in survey.nodes.items() %}
    {% set status = survey.results.get(id, {}).status %}
    {% set state = 'failed' if status == 'error' else 'was skipped' if status == 'skipped'
      else 'has no relation' if node.identifier and node.identifier not in survey.relations else none %}
    {% for below, distance in (dex.reachable(survey.nodes, [id], 'children') if state else {}).items() %}
      {% do unbuilt.update({below: [unbuilt.get(below, [-1]), [distance, node.name ~ ' ' ~ state]] | max}) %}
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


{% macro missing_relations(survey) %}
  {% set found = [] %}
  {% for identifier, node in survey.owners.items() if node.kind != 'source' and identifier not in survey.relations %}
    {% do found.append(dex.finding(
      'no_relation', 'high', identifier, 'The ' ~ node.kind ~ ' ' ~ node.name ~ ' has no relation in the warehouse.', {'node': node.id}, subject=node.id,
    )) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro unreadable_relations(survey) %}
  {% set found = [] %}
  {% for identifier, relation in survey.relations.items() if relation.unreadable and not relation.unpaid and identifier in survey.owners %}
    {% do found.append(dex.unreadable_finding(survey, relation)) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
