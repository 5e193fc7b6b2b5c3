{# The probes of a trial. Each has the `id` that its outcome is stored under. #}

{% macro unit_checks(job, subject, trial) %}
  {% set checks = [] %}
  {% for unit in subject.units %}
    {% set ignores_column = trial.column and unit.rows and trial.column | lower not in unit.rows[0] | map('lower') %}
    {% if not ignores_column %}
      {% if trial.around %}
        {% set mutated = trial.around | join('(\n' ~ unit.sql ~ '\n)') %}
      {% else %}
        {% set mutated = (trial.units or {}).get(unit.id, unit.sql) %}
      {% endif %}
      {% set sql = dex.unit_test_sql(job, unit, unit.fixtures | join(mutated), trial.columns) %}
      {% do checks.append(dex.test_check(job, trial, unit.id, sql)) %}
    {% endif %}
  {% endfor %}
  {{ return(checks) }}
{% endmacro %}


{% macro data_checks(job, subject, trial, downstream) %}
  {% set checks = [] %}
  {% set tests = subject.tests | selectattr('downstream', 'eq', downstream) | list %}
  {% set relevant = tests if downstream else dex.affected(tests, trial) %}
  {% for test in relevant if not test.parents | select('in', trial.blocked) | first %}
    {% do checks.append(dex.test_check(job, trial, test.id, test.sql, test.config)) %}
  {% endfor %}
  {{ return(checks) }}
{% endmacro %}


{# The tests or readers that can see a trial's change. Python tells which of the subject's columns each `reads`. #}
{% macro affected(parts, trial) %}
  {% set found = [] %}
  {% for part in parts if not trial.column or 'reads' not in part or trial.column | lower in part.reads %}
    {% do found.append(part) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro contract_checks(job, trial, owners) %}
  {% set checks = [] %}
  {% for owner in owners if owner.contract %}
    {% do checks.append(dex.test_check(job, trial, 'contract.' ~ owner.id, dex.contract_sql(owner))) %}
  {% endfor %}
  {{ return(checks) }}
{% endmacro %}


{% macro test_check(job, trial, id, sql, config={}) %}
  {% set test = dex.test_sql(sql, config) %}
  {{ return(dict(dex.probe(job.survey, [], [[trial.results, id, 'text', test.outcome]], test.rows), id=id)) }}
{% endmacro %}


{# {rows, failures, outcome}: a FROM item, and two aggregates that judge it as dbt does, by the test's `limit`,
   `fail_calc`, thresholds and severity. #}
{% macro test_sql(sql, config) %}
  {% set count = config.fail_calc or 'count(*)' %}
  {% set branches = ['when ' ~ count ~ " is null then 'fail'"] %}
  {% if config.severity | lower != 'warn' %}
    {% do branches.append('when ' ~ count ~ ' ' ~ (config.error_if or '!= 0') ~ " then 'fail'") %}
  {% endif %}
  {% set on_warning = "'fail'" if flags.WARN_ERROR else "'warn'" %}
  {% do branches.append('when ' ~ count ~ ' ' ~ (config.warn_if or '!= 0') ~ ' then ' ~ on_warning) %}
  {% set outcome = 'case ' ~ branches | join(' ') ~ " else 'pass' end" %}
  {% set rows = dbt.get_limit_subquery_sql(sql ~ '\n', config.limit) if config.limit is number else sql %}
  {{ return({'rows': '(\n' ~ rows ~ '\n) as dbt_internal_test', 'failures': count, 'outcome': outcome}) }}
{% endmacro %}
