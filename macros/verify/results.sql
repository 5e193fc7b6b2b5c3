{# {node id: result} from dbt's run results, where they are evidence about the project as it is. #}
{% macro read_results(survey, options, run) %}
  {% set doubt = dex.doubt_about_run(survey, options, run) if options.built is not defined else none %}
  {% if doubt %}
    {% do survey.suppressed.update({'failed and skipped nodes': doubt}) %}
    {{ return({}) }}
  {% endif %}

  {% set results, edited, absent = {}, options.edited or [], [] %}
  {% for result in run.results %}
    {% set subject = dex.subject_of_result(survey, result.unique_id) %}
    {% if subject and result.unique_id not in edited and subject not in edited %}
      {% do results.update({result.unique_id: dict(result, subject=subject)}) %}
      {% do survey.selected.update(dict.fromkeys([subject, survey.nodes[subject].identifier])) if options.built is defined and result.status in ['error', 'fail', 'warn'] %}
    {% endif %}
  {% endfor %}
  {% for id, node in survey.nodes.items() if node.kind == 'model' and node.identifier and id not in results and dex.in_scope(survey, id) %}
    {% do survey.suppressed.update({'build of ' ~ node.name: 'It was edited after the last run.' if id in edited else 'It was not in the last run.'}) %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{# Why run results say nothing of the present build; none if they do. #}
{% macro doubt_about_run(survey, options, run) %}
  {% if run is none %}
    {{ return('There is no run_results.json.' if options.called_from_python else 'run_results.json was not read. Straight after a build, pass `results: true`.') }}
  {% elif run is not mapping or run.results is not sequence or run.args is not mapping or not run.get('metadata', {}).generated_at %}
    {{ return('run_results.json is damaged.') }}
  {% elif run.args.which not in ['build', 'run', 'test', 'seed', 'snapshot', 'retry'] %}
    {{ return('run_results.json is from `dbt ' ~ run.args.which ~ '`, which builds nothing.') }}
  {% endif %}
  {% set hours = (dex.utc_now() - dex.parse_time(run.metadata.generated_at)).total_seconds() / 3600 %}
  {% if hours > survey.settings.results_max_age_hours %}
    {{ return('The last run is ' ~ dex.duration(hours) ~ ' old.') }}
  {% endif %}
  {% for result in run.results if (run.args.target or target.name) != target.name
    or (result.relation_name and result.unique_id in survey.nodes and result.relation_name != survey.nodes[result.unique_id].raw.relation_name) %}
    {{ return('The last run was on another target.') }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The node that a result is about: itself, or what it tests. dbt 1.11's graph holds no unit tests. #}
{% macro subject_of_result(survey, id) %}
  {% set kind, package, model = (id.split('.') + ['', ''])[:3] %}
  {% set subject = dex.tested_node(graph.nodes[id], survey.nodes) if kind == 'test' and id in graph.nodes
    else 'model.' ~ package ~ '.' ~ model if kind == 'unit_test' else id %}
  {% for other in survey.nodes if kind == 'unit_test' and subject not in survey.nodes and other.startswith(subject ~ '.v') and id.endswith('_' ~ other.split('.')[-1]) %}
    {{ return(other) }}
  {% endfor %}
  {{ return(subject if subject in survey.nodes else id if kind == 'test' and id in graph.nodes and dex.adopt_test(survey, id) else none) }}
{% endmacro %}


{# A singular test that reads no node has only itself to be about. #}
{% macro adopt_test(survey, id) %}
  {{ return(survey.nodes.setdefault(id, dex.read_node(graph.nodes[id], survey.settings))) }}
{% endmacro %}


{# Nodes and tests that failed or warned, and the nodes that were skipped for them. #}
{% macro result_findings(survey) %}
  {% set found, failures = [], {} %}
  {% for id, result in survey.results.items() if result.status in ['error', 'fail', 'warn', 'partial success'] %}
    {% set node, warned = survey.nodes[result.subject], result.status == 'warn' %}
    {% set test = graph.nodes.get(id) or {'name': id.split('.')[-1]} if id != node.id or node.kind == 'test' else none %}
    {% set name = test.name if test else node.name %}
    {% set arguments = test.test_metadata.kwargs if test and test.test_metadata else {} %}
    {% set how = dex.counted(result.failures | int, 'failing row') ~ '.' if result.status != 'error' and result.failures and id.startswith('test.')
      else 'the rows differ from the expected ones.' if result.status == 'fail' and id.startswith('unit_test.') else dex.safe_error(result.message) %}
    {% do failures.setdefault(node.id, name) if not warned %}
    {% do found.append(dex.finding(
      'node_warned' if warned else 'node_failed', 'low' if warned else 'high', node.identifier or node.name,
      'The ' ~ ('test' if test else node.kind) ~ ' ' ~ name ~ (' warned: ' if warned else ' failed: ') ~ how,
      {'node': id, 'status': result.status, 'failures': result.get('failures')},
      column=dex.bare_column(arguments.column_name) if arguments.column_name else none, columns=arguments.get('combination_of_columns'),
      symptom='test_failed' if test and not warned else none, subject=node.id, node=node.id, variant=name,
    )) %}
  {% endfor %}

  {% for id, result in survey.results.items() if result.status == 'skipped' and id == result.subject and survey.nodes[id].kind not in ['exposure', 'saved_query'] %}
    {% set node = survey.nodes[id] %}
    {% set failed = dex.reachable(survey.nodes, [id], 'parents') | select('in', failures) | first %}
    {% set cause = failures[failed] if failed else none %}
    {% do found.append(dex.finding(
      'node_skipped', 'medium', node.identifier or node.name,
      node.name ~ ' was skipped' ~ (' because ' ~ cause ~ (' on ' ~ survey.nodes[failed].name if cause != survey.nodes[failed].name) ~ ' failed' if cause) ~ '.',
      {'caused_by': cause, 'parent': survey.nodes[failed].name if failed else none}, subject=id, node=id,
    )) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
