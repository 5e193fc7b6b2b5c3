{# A trial builds one SELECT in the subject's place, and runs the tests on it. `results` has each test's
   outcome: 0 passed, 1 warned, 2 failed or raised an error. #}
{% macro open_trial(sql) %}
  {% set steps = ['step_define', 'step_unit_tests', 'step_build', 'step_tests', 'step_compare', 'step_downstream'] %}
  {{ return({'sql': sql, 'steps': steps, 'results': {}, 'errors': {}, 'blocked': {}, 'rebuilt': [], 'rejected': none}) }}
{% endmacro %}


{# The trials of a subject's mutants, after one that builds the model again for them to start from. #}
{% macro list_trials(job, subject) %}
  {% set original = job.scratch.schema ~ '.dex_original' %}
  {% do subject.update({'original': dict(dex.open_trial(subject.select), scratch=original, steps=['step_define', 'step_build', 'step_compare'])}) %}
  {% set trials = [subject.original] %}
  {% for mutant in subject.mutants %}
    {% set trial = dex.open_trial(mutant.around | join(original) if mutant.around else mutant.sql) %}
    {% do trial.update({'around': mutant.around, 'column': mutant.column, 'value': mutant.after} if mutant.around else {'units': mutant.units}) %}
    {% do mutant.update({'trial': trial}) %}
    {% do trials.append(trial) %}
  {% endfor %}
  {{ return(trials) }}
{% endmacro %}


{# Runs what is left of a trial, in dbt's order: unit tests, the model, its tests, then the models below.
   Unless `thorough`, a mutant stops at the first step that kills it.
   After an error, a caller that can catch it calls
   `record_trial_error`, and then this again. #}
{% macro run_trial(job, subject, trial) %}
  {% for step in trial.steps | list if trial.is_baseline or trial.thorough or not trial.killed %}
    {% do trial.update({'running': none}) %}
    {% do dex[step](job, subject, trial) %}
    {% do trial.steps.remove(step) %}
    {% do trial.update({'killed': 2 in trial.results.values()}) %}
  {% endfor %}
{% endmacro %}


{# Runs the checks that have no outcome yet, as one statement or, once that has failed, one by one. #}
{% macro run_checks(trial, checks) %}
  {% set left = checks | rejectattr('id', 'in', trial.results) | list %}
  {% for batch in left | batch(1 if trial.singly else 64) %}
    {% do trial.update({'running': batch | map(attribute='id') | list}) %}
    {% do dex.run_batch(batch) %}
    {# dbt takes a test that gives no row of results for an error. #}
    {% for id in trial.running %}
      {% do trial.results.setdefault(id, 2) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{% macro record_trial_error(job, trial, cause, timed_out=false) %}
  {% if timed_out or not trial.running %}
    {% do trial.update({'rejected': cause, 'steps': []}) %}
  {% elif trial.running | length > 1 %}
    {% do trial.update({'singly': true}) %}
  {% else %}
    {% set id = trial.running[0] %}
    {% do trial.results.update({id: 2}) %}
    {% do trial.errors.update({id: cause}) %}
    {% do trial.blocked.update(dex.reachable(job.survey.nodes, [id], 'children')) if id in job.survey.nodes %}
  {% endif %}
{% endmacro %}
