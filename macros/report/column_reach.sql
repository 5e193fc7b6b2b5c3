{# Where columns of the nodes in `start` go, by `survey.analyses`: {touched, ids, metrics, unknown}. A model that
   filters or joins on one is touched in every column, and so is one whose lineage is unknown. #}
{% macro column_reach(survey, start, columns) %}
  {% set touched, unknown = {}, {} %}
  {% for id in start %}
    {% do touched.update({id: columns | map('lower') | list}) %}
  {% endfor %}
  {% set queue, has_columns = start | list, ['model', 'snapshot', 'source'] %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set id = queue[position] %}
    {% for child in survey.nodes[id].children if child not in start and survey.nodes[child].kind in has_columns %}
      {% set now = dex.touched_columns(survey, survey.nodes[child], touched, unknown) %}
      {% if now is not none and now != touched.get(child) %}
        {% do touched.update({child: now}) %}
        {% do queue.append(child) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% set ids, metrics = touched | list, [] %}
  {% for id, columns in touched.items() if columns %}
    {% for child in survey.nodes[id].children if survey.nodes[child].kind == 'exposure' %}
      {% do ids.append(child) %}
    {% endfor %}
  {% endfor %}
  {% for definition in survey.definitions.values() if touched.get(definition.model) %}
    {% set columns = touched[definition.model] %}
    {% if columns is sameas true or definition.columns | map('lower') | select('in', columns) | first %}
      {% do metrics.extend(dex.metrics_reading(survey.definitions, definition.id, grouping=[])) %}
    {% endif %}
  {% endfor %}
  {{ return({'touched': touched, 'ids': ids, 'metrics': metrics, 'unknown': unknown}) }}
{% endmacro %}


{# A node's touched columns: a list, true for all of them, or none when nothing touched reaches it. #}
{% macro touched_columns(survey, node, touched, unknown) %}
  {% set analysis = survey.analyses.get(node.id) or {'unknown': 'it is a ' ~ node.kind} %}
  {% set above = [] %}
  {% for parent in node.parents if touched.get(parent) %}
    {% do above.append(touched[parent]) %}
  {% endfor %}
  {% if node.kind == 'source' or true in above %}
    {{ return(true if true in above else above | first or none) }}
  {% elif analysis.unknown %}
    {% do unknown.update({node.name: 'its lineage is unknown: ' ~ analysis.unknown}) if above %}
    {{ return(true if above else none) }}
  {% endif %}

  {% set stored, columns = {}, [] %}
  {% for id, held in touched.items() if survey.nodes[id].identifier and id != node.id %}
    {% do stored.update({survey.nodes[id].identifier | lower: held}) %}
  {% endfor %}
  {% if dex.any_touched(analysis.controls, stored) %}
    {{ return(true) }}
  {% endif %}
  {% for name, origins in analysis.columns.items() if dex.any_touched(origins, stored) %}
    {% do columns.append(name | lower) %}
  {% endfor %}
  {{ return(columns if columns or dex.any_touched(analysis.reads, stored) else none) }}
{% endmacro %}


{% macro any_touched(origins, stored) %}
  {% for relation, column in origins if relation in stored %}
    {% if stored[relation] is sameas true or column in stored[relation] %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}
