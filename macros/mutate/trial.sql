{# A trial builds one SELECT in the subject's place, and runs the tests on it. `results` has each test's
   outcome: 'pass', 'warn' or 'fail', which an error is too. #}
{% macro open_trial(sql) %}
  {{ return({
    'sql': sql,
    'steps': ['step_define', 'step_unit_tests', 'step_build', 'step_tests', 'step_compare', 'step_downstream'],
    'results': {},
    'errors': {},
    'blocked': {},
    'rebuilt': [],
    'rejected': none,
  }) }}
{% endmacro %}


{# Gives a trial the `columns` of its scratch relation. A mutant of the output has the model's. #}
{% macro describe_trial(job, subject, trial) %}
  {% set scratch = trial.scratch or subject.scratch %}
  {% do trial.update({'columns': subject.baseline.columns if trial.around else dex.scratch_columns(job, scratch)}) %}
{% endmacro %}


{# Runs the checks that have no outcome yet, as one statement or, once that has failed, one by one. #}
{% macro run_checks(trial, checks) %}
  {% set most_in_a_statement = 64 %}
  {% set left = checks | rejectattr('id', 'in', trial.results) | list %}
  {% for batch in left | batch(1 if trial.singly else most_in_a_statement) %}
    {% do trial.update({'running': batch | map(attribute='id') | list}) %}
    {% do dex.run_batch(batch) %}
    {# dbt takes a test that gives no row of results for an error. #}
    {% for id in trial.running %}
      {% do trial.results.setdefault(id, 'fail') %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# Blames an error on the mutant or on one check. If several checks shared the statement, they now run one by one. #}
{% macro record_trial_error(job, trial, cause) %}
  {% if not trial.running %}
    {% do trial.update({'rejected': cause, 'steps': []}) %}
  {% elif trial.running | length > 1 %}
    {% do trial.update({'singly': true}) %}
  {% else %}
    {% set id = trial.running[0] %}
    {% do trial.results.update({id: 'fail'}) %}
    {% do trial.errors.update({id: cause}) %}
    {% do trial.blocked.update(dex.reachable(job.survey.nodes, [id], 'children')) if id in job.survey.nodes %}
  {% endif %}
{% endmacro %}
