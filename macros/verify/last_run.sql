{# {node id: result} from dbt's run results, where they are evidence about the project as it is. #}
{% macro read_results(survey, options, run) %}
  {% set has_just_run = options.built is defined %}
  {% set doubt = none if has_just_run else dex.doubt_about_run(survey, options, run) %}
  {% if doubt %}
    {% do survey.suppressed.update({'failed and skipped nodes': doubt}) %}
    {{ return({}) }}
  {% endif %}

  {% set results, edited = {}, options.edited or [] %}
  {% for result in run.results %}
    {% set subject = dex.subject_of_result(survey, result.unique_id) %}
    {% if subject and result.unique_id not in edited and subject not in edited %}
      {% do results.update({result.unique_id: dict(result, subject=subject)}) %}
      {# A test that fails brings what it tests into scope, whether or not this run built that. #}
      {% if has_just_run and result.status in ['error', 'fail', 'warn'] %}
        {% do survey.selected.update(dict.fromkeys([subject, survey.nodes[subject].identifier])) %}
      {% endif %}
    {% endif %}
  {% endfor %}

  {% for id, node in survey.nodes.items() if node.kind == 'model' and node.identifier and id not in results %}
    {% set why = 'It was edited after the last run.' if id in edited else 'It was not in the last run.' %}
    {% do survey.suppressed.update({'build of ' ~ node.name: why}) if dex.in_scope(survey, id) %}
  {% endfor %}
  {{ return(results) }}
{% endmacro %}


{# Why run results say nothing of the present build; none if they do. #}
{% macro doubt_about_run(survey, options, run) %}
  {% if run is none and options.called_from_python %}
    {{ return('There is no run_results.json.') }}
  {% elif run is none %}
    {{ return(dex.why_results_are_unread()) }}
  {% elif not dex.is_whole_run(run) %}
    {{ return('run_results.json is damaged.') }}
  {% elif run.args.which not in ['build', 'run', 'test', 'seed', 'snapshot', 'retry'] %}
    {{ return('run_results.json is from `dbt ' ~ run.args.which ~ '`, which builds nothing.') }}
  {% endif %}

  {% set hours = (dex.utc_now() - dex.parse_time(run.metadata.generated_at)).total_seconds() / 3600 %}
  {% if hours > survey.settings.results_max_age_hours %}
    {{ return('The last run is ' ~ dex.duration(hours) ~ ' old.') }}
  {% elif dex.ran_on_another_target(survey, run) %}
    {{ return('The last run was on another target.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro is_whole_run(run) %}
  {% set has_parts = run is mapping and run.results is sequence and run.args is mapping %}
  {{ return(true if has_parts and run.get('metadata', {}).generated_at else false) }}
{% endmacro %}


{% macro ran_on_another_target(survey, run) %}
  {% for result in run.results %}
    {% set node = survey.nodes.get(result.unique_id) %}
    {% set built_elsewhere = node and result.relation_name and result.relation_name != node.raw.relation_name %}
    {% if built_elsewhere or (run.args.target or target.name) != target.name %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# The node that a result is about: itself, or what it tests. None if the project no longer has it. #}
{% macro subject_of_result(survey, id) %}
  {% if id.startswith('unit_test.') %}
    {{ return(dex.subject_of_unit_test(survey, id)) }}
  {% elif not (id.startswith('test.') and id in graph.nodes) %}
    {{ return(id if id in survey.nodes else none) }}
  {% endif %}

  {% set tested = dex.tested_node(graph.nodes[id], survey.nodes) %}
  {% if tested in survey.nodes %}
    {{ return(tested) }}
  {% endif %}
  {# A singular test that reads no node has only itself to be about. #}
  {% do survey.nodes.setdefault(id, dex.read_node(graph.nodes[id], survey.settings)) %}
  {{ return(id) }}
{% endmacro %}


{# dbt 1.11's graph holds no unit tests, but their ids name the model and end with its version. #}
{% macro subject_of_unit_test(survey, id) %}
  {% set model = 'model.' ~ id.split('.')[1:3] | join('.') %}
  {% if model in survey.nodes %}
    {{ return(model) }}
  {% endif %}
  {% for other in survey.nodes if other.startswith(model ~ '.v') and id.endswith('_' ~ other.split('.')[-1]) %}
    {{ return(other) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
