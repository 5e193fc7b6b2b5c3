{# The names of the models, metrics and exposures that a finding reaches. #}
{% macro impact_of(survey, finding) %}
  {% set start = dex.starting_nodes(survey, finding) %}
  {% set by_column = 'analyses' in survey and dex.is_about_values(survey, finding) %}
  {% if by_column %}
    {% set reach = dex.column_reach(survey, start, finding.columns) %}
  {% elif finding.metrics is none %}
    {% set reach = {'ids': dex.reachable(survey.nodes, start, 'children'), 'metrics': [], 'unknown': {}} %}
  {% else %}
    {% set reach = {'ids': [], 'metrics': finding.metrics, 'unknown': {}} %}
  {% endif %}

  {% set names, metrics = {'model': [], 'metric': reach.metrics | list, 'exposure': []}, [] %}
  {% for name in reach.metrics if 'metric.' ~ name in survey.definitions %}
    {% do metrics.append(survey.definitions['metric.' ~ name].node) %}
  {% endfor %}
  {% for id in reach.ids | list + dex.reachable(survey.nodes, metrics, 'children') | list %}
    {% set node = survey.nodes[id] %}
    {% do names.get('model' if node.kind == 'snapshot' else node.kind, []).append(node.name) %}
  {% endfor %}
  {{ return({
    'impacted_models': names.model | unique | sort,
    'impacted_metrics': names.metric | unique | sort,
    'impacted_exposures': names.exposure | unique | sort,
    'impact_by': 'column' if by_column and not reach.unknown else 'node',
    'impact_unknown': reach.unknown,
  }) }}
{% endmacro %}


{# Whether a finding concerns only what its columns hold. A lost key or a lost day touches whole rows. #}
{% macro is_about_values(survey, finding) %}
  {{ return(finding.columns | length > 0 and dex.kind_of(survey, finding).get('about_column', false)) }}
{% endmacro %}


{# The models whose SQL the dex command must read to tell what these findings reach. #}
{% macro models_below_columns(survey, found) %}
  {% set start = [] %}
  {% for finding in found if dex.is_about_values(survey, finding) %}
    {% do start.extend(survey.claims.get(finding.identifier, []) | map(attribute='id')) %}
  {% endfor %}
  {{ return(dex.reachable(survey.nodes, start, 'children') | list) }}
{% endmacro %}


{# The names of the models, metrics and exposures below these nodes. #}
{% macro reach_of_nodes(survey, ids) %}
  {% set names = {'model': [], 'metric': [], 'exposure': []} %}
  {% for id in dex.reachable(survey.nodes, ids, 'children') if id not in ids %}
    {% set node = survey.nodes[id] %}
    {% do names.get('model' if node.kind == 'snapshot' else node.kind, []).append(node.name) %}
  {% endfor %}
  {{ return({
    'downstream_models': names.model | sort,
    'metrics': names.metric | sort,
    'exposures': names.exposure | sort,
  }) }}
{% endmacro %}


{% macro starting_nodes(survey, finding) %}
  {% set own = [finding.node] if finding.node in survey.nodes else [] %}
  {{ return(own + survey.claims.get(finding.identifier, []) | map(attribute='id') | list) }}
{% endmacro %}


{# For a drawing: `starts` has the nodes where each finding begins, and `nodes` those and all below them. #}
{% macro graph_below(survey, starts) %}
  {% set first = starts.values() | sum(start=[]) | unique | list %}
  {% set below = dex.reachable(survey.nodes, first, 'children') %}
  {% set nodes = {} %}
  {% for id in below %}
    {% set node = survey.nodes[id] %}
    {% do nodes.update({id: {
      'name': node.name,
      'kind': node.kind,
      'identifier': node.identifier,
      'parents': node.parents | select('in', below) | list,
    }}) %}
  {% endfor %}
  {{ return({'starts': starts, 'nodes': nodes}) }}
{% endmacro %}
