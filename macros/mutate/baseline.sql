{# Keeps only the tests and readers that pass on the model as it is. Returns whether the model itself ran. #}
{% macro settle_baseline(job, subject) %}
  {% set trial = subject.baseline %}
  {% if not trial %}
    {{ return(false) }}
  {% endif %}
  {% do trial.update({'is_settled': true}) %}
  {% if trial.rejected %}
    {% do dex.leave_unfinished(job.survey, subject.name, 'It does not run as it is: ' ~ trial.rejected) %}
    {{ return(false) }}
  {% endif %}
  {% set dropped = dex.exclude_failing_checks(subject) %}
  {% for owner in [subject] + subject.readers if 'contract.' ~ owner.id in dropped %}
    {% do owner.update({'contract': none}) %}
  {% endfor %}
  {% for key in ['tests', 'units', 'readers'] %}
    {% do subject.update({key: subject[key] | rejectattr('id', 'in', dropped) | list}) %}
  {% endfor %}
  {% if not trial.rows %}
    {% set warning = subject.name ~ ' has no rows on this target, so its data tests can catch little.' %}
    {% do job.survey.warnings.append(warning) %}
  {% endif %}
  {{ return(true) }}
{% endmacro %}


{# Lists the checks that fail, or cannot run, on the model as it is. Returns their ids. #}
{% macro exclude_failing_checks(subject) %}
  {% set trial = subject.baseline %}
  {% set ids = [] %}
  {% for check in dex.named_checks(subject) %}
    {# A model that builds leaves no result. #}
    {% set was_built = check.is_model and check.id not in trial.blocked %}
    {% if trial.results.get(check.id, 'pass' if was_built else 'fail') == 'fail' %}
      {% do ids.append(check.id) %}
      {% if check.id in trial.errors %}
        {% do dex.exclude_test(subject, check, 'error', 'It already raises an error: ' ~ trial.errors[check.id]) %}
      {% elif check.id in trial.results %}
        {% do dex.exclude_test(subject, check, 'fail', 'It already fails.') %}
      {% else %}
        {% do dex.exclude_test(subject, check, 'skipped', 'It needs a model that does not build.') %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(ids) }}
{% endmacro %}


{# Everything that can fail a build of the subject, as {id, name, downstream, is_model}. #}
{% macro named_checks(subject) %}
  {% set checks = subject.tests + subject.units %}
  {% for owner in [subject] + subject.readers %}
    {% set downstream = not loop.first %}
    {% if downstream %}
      {% do checks.append({'id': owner.id, 'name': owner.name, 'downstream': true, 'is_model': true}) %}
    {% endif %}
    {% if owner.contract %}
      {% set name = 'contract of ' ~ owner.name %}
      {% do checks.append({'id': 'contract.' ~ owner.id, 'name': name, 'downstream': downstream}) %}
    {% endif %}
  {% endfor %}
  {{ return(checks) }}
{% endmacro %}
