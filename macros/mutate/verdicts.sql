{% macro mutant_statuses() %}
  {{ return(['survived', 'caught_downstream', 'killed', 'rejected', 'not_run']) }}
{% endmacro %}


{# `score` is the share of the mutants that ran which the model's own tests killed. #}
{% macro tally_mutants(mutants) %}
  {% set statuses, counts = mutants | map(attribute='status') | list, {'generated': mutants | length} %}
  {% for status in dex.mutant_statuses() %}
    {% do counts.update({status: statuses.count(status)}) %}
  {% endfor %}
  {% set ran = counts.killed + counts.caught_downstream + counts.survived %}
  {{ return({
    'counts': counts,
    'score': counts.killed / ran if ran else none,
    'score_with_downstream': (ran - counts.survived) / ran if ran else none,
  }) }}
{% endmacro %}


{% macro verdict(job, subject, mutant, checks, unchecked) %}
  {% set trial = mutant.trial %}
  {% set caught, caught_downstream, warned = [], [], [] %}
  {% for check in checks if not trial.rejected %}
    {% set outcome = trial.results.get(check.id) %}
    {% if outcome == 'fail' %}
      {% do (caught_downstream if check.downstream else caught).append(check.name) %}
    {% elif outcome == 'warn' and subject.baseline.results[check.id] != 'warn' %}
      {% do warned.append(check.name) %}
    {% endif %}
  {% endfor %}
  {% if subject.original.rejected or trial.unpaid %}
    {% set status = 'not_run' %}
  {% elif trial.rejected %}
    {% set status = 'rejected' %}
  {% elif caught %}
    {% set status = 'killed' %}
  {% else %}
    {% set status = 'caught_downstream' if caught_downstream else 'survived' %}
  {% endif %}
  {% set is_equivalent = not unchecked and dex.has_original_rows(subject, trial) %}
  {% set compared = 'equivalent' if is_equivalent else 'distinguishable' %}
  {% set equivalence = {
    'status': 'not_checked' if unchecked else compared,
    'reason': unchecked,
    'mutant_rows': trial.get('rows'),
    'baseline_rows': subject.baseline.rows,
  } %}
  {% set needs_a_row = is_equivalent and mutant.around %}
  {% set result = {
    'id': mutant.id,
    'model': subject.name,
    'operator': mutant.operator,
    'scope': mutant.scope,
    'column': mutant.column,
    'defect': mutant.defect,
    'before': mutant.before,
    'after': mutant.after,
    'path': subject.path,
    'line': mutant.line,
    'macro': mutant.macro or none,
    'source_line': subject.source.split('\n')[mutant.line - 1] | trim,
    'status': status,
    'reason': subject.original.rejected or trial.rejected,
    'caught_by': caught,
    'caught_downstream_by': caught_downstream,
    'warned_by': warned,
    'warn_only': status == 'survived' and warned | length > 0,
    'suggested_test': 'a unit test with a row that reaches this case' if needs_a_row else mutant.suggested_test,
    'equivalence': equivalence if status == 'survived' else none,
  } %}
  {% if job.options.show_sql %}
    {% do result.update({'sql': mutant.sql or mutant.around | join('(\n' ~ subject.select ~ '\n)')}) %}
  {% endif %}
  {{ return(result) }}
{% endmacro %}


{# The verdicts in order of status. Of the survivors, those that change the dev data come first. #}
{% macro ranked_verdicts(verdicts) %}
  {% set survivors = verdicts | selectattr('status', 'eq', 'survived') | list %}
  {% set ranked = [] %}
  {% for label in ['distinguishable', 'not_checked', 'equivalent'] %}
    {% do ranked.extend(survivors | selectattr('equivalence.status', 'eq', label)) %}
  {% endfor %}
  {% for status in dex.mutant_statuses() if status != 'survived' %}
    {% do ranked.extend(verdicts | selectattr('status', 'eq', status)) %}
  {% endfor %}
  {{ return(ranked) }}
{% endmacro %}
