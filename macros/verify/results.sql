{% macro results_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['result_findings'],
    'findings': {
      'project_does_not_compile': {
        'example': 'A `ref` names no model',
        'severity': 'High. Nothing else can be checked',
        'advice': 'Mend the file that it names.',
      },
      'node_failed': {
        'example': 'A model or a test failed in the last run',
        'severity': 'High',
        'advice': 'Read dbt\'s log for the whole message.',
      },
      'node_skipped': {
        'example': '`customers` was skipped because `orders` failed',
        'severity': 'Medium: it holds old rows, or none',
        'advice': 'Mend the parent.',
      },
      'node_warned': {
        'example': 'A test with `severity: warn` found rows',
        'severity': 'Low',
        'advice': 'Look at the rows.',
      },
    },
  }) }}
{% endmacro %}


{# Nodes and tests that failed or warned, and the nodes that were skipped for them. #}
{% macro result_findings(survey) %}
  {% set found, failures = [], {} %}
  {% for id, result in survey.results.items() if result.status in ['error', 'fail', 'warn', 'partial success'] %}
    {% set finding = dex.failed_result(survey.nodes[result.subject], id, result) %}
    {% do failures.setdefault(result.subject, finding.variant) if finding.code == 'node_failed' %}
    {% do found.append(finding) %}
  {% endfor %}

  {% for id, result in survey.results.items() if result.status == 'skipped' and id == result.subject %}
    {% set node = survey.nodes[id] %}
    {% do found.append(dex.skipped_node(survey, node, failures)) if node.kind not in ['exposure', 'saved_query'] %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# `node` is what ran, or what was tested. The finding's `variant` is the name of what failed. #}
{% macro failed_result(node, id, result) %}
  {% set is_test = id != node.id or node.kind == 'test' %}
  {% set test = graph.nodes.get(id) or {'name': id.split('.')[-1]} %}
  {% set name = test.name if is_test else node.name %}
  {% set arguments = test.test_metadata.kwargs if test.test_metadata else {} %}
  {% set warned = result.status == 'warn' %}
  {% set detail = 'The ' ~ ('test' if is_test else node.kind) ~ ' ' ~ name
    ~ (' warned: ' if warned else ' failed: ') ~ dex.how_it_failed(id, result) %}
  {{ return(dex.finding(
    'node_warned' if warned else 'node_failed',
    'low' if warned else 'high',
    node.identifier or node.name,
    detail,
    {'node': id, 'status': result.status, 'failures': result.get('failures')},
    column=dex.bare_column(arguments.column_name) if arguments.column_name else none,
    columns=arguments.get('combination_of_columns'),
    symptom='test_failed' if is_test and not warned else none,
    subject=node.id,
    node=node.id,
    variant=name,
  )) }}
{% endmacro %}


{% macro how_it_failed(id, result) %}
  {% if id.startswith('test.') and result.failures and result.status != 'error' %}
    {{ return(dex.counted(result.failures | int, 'failing row') ~ '.') }}
  {% elif id.startswith('unit_test.') and result.status == 'fail' %}
    {{ return('the rows differ from the expected ones.') }}
  {% endif %}
  {{ return(result.get('safe_message') or dex.safe_error(result.message)) }}
{% endmacro %}


{# `failures` has, for each node that failed or whose test did, the name of what failed. #}
{% macro skipped_node(survey, node, failures) %}
  {% set failed = dex.reachable(survey.nodes, [node.id], 'parents') | select('in', failures) | first %}
  {% set cause = failures[failed] if failed else none %}
  {% set parent = survey.nodes[failed].name if failed else none %}
  {% set place = ' on ' ~ parent if cause != parent else '' %}
  {% set because = ' because ' ~ cause ~ place ~ ' failed' if cause else '' %}
  {{ return(dex.finding(
    'node_skipped', 'medium', node.identifier or node.name, node.name ~ ' was skipped' ~ because ~ '.',
    {'caused_by': cause, 'parent': parent}, subject=node.id, node=node.id,
  )) }}
{% endmacro %}
