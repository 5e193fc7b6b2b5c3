{# {enabled, reason} for a step that is on by default only where scans are free. #}
{% macro optional_step(asked, metered, flag) %}
  {% if asked is sameas false %}
    {{ return({'enabled': false, 'reason': 'It was turned off.'}) }}
  {% elif metered and not asked %}
    {{ return({'enabled': false, 'reason': 'On ' ~ adapter.type() ~ ' it needs ' ~ flag ~ '.'}) }}
  {% endif %}
  {{ return({'enabled': true, 'reason': none}) }}
{% endmacro %}


{# What the report says of the subjects whose trials ran. #}
{% macro mutation_results(job) %}
  {% set verdicts, models, tests, excluded, readers = [], [], {}, {}, [] %}
  {% for subject in job.subjects if subject.mutants %}
    {% set checks = dex.named_checks(subject) %}
    {% set unchecked = dex.why_not_comparable(job, subject) %}
    {% set own = [] %}
    {% for mutant in subject.mutants %}
      {% do own.append(dex.verdict(job, subject, mutant, checks, unchecked)) %}
    {% endfor %}
    {% do verdicts.extend(own) %}
    {% set model = dict(dex.tally_mutants(own), name=subject.name, path=subject.path) %}
    {% do model.update({'source': subject.source}) if job.survey.illustrate %}
    {% do models.append(model) %}
    {% for check in checks if not check.is_model %}
      {% do tests.update({check.id: {'name': check.name, 'status': subject.baseline.results.get(check.id, 'pass')}}) %}
    {% endfor %}
    {% do excluded.update(zip(subject.excluded | map(attribute='name'), subject.excluded)) %}
    {% do readers.extend(subject.readers | map(attribute='name')) %}
  {% endfor %}
  {% set elided = {} %}
  {% for operator in job.elided | unique | sort %}
    {% do elided.update({operator: job.elided.count(operator)}) %}
  {% endfor %}
  {% set results = dex.tally_mutants(verdicts) %}
  {% do results.update({
    'models': models,
    'baseline': {'tests': tests.values() | sort(attribute='name'), 'excluded': excluded.values() | list},
    'mutants': dex.ranked_verdicts(verdicts),
    'cap': {'limit': job.limit, 'generated': verdicts | length, 'considered': job.generated, 'elided': elided},
    'downstream': dict(job.downstream, models=readers | unique | list),
    'equivalence': {'checked': job.equivalence.enabled, 'reason': job.equivalence.reason},
  }) %}
  {{ return(results) }}
{% endmacro %}


{# An id says what changed and where, so it outlives edits elsewhere in the model. #}
{% macro name_mutants(subject, mutants) %}
  {% set seen = [] %}
  {% for mutant in mutants %}
    {% set change = [subject.id, mutant.scope, mutant.before, mutant.after] | join('|') %}
    {% do mutant.update({'id': mutant.operator ~ '-' ~ dex.digest(change ~ seen.count(change))[:8]}) %}
    {% do seen.append(change) %}
  {% endfor %}
  {{ return(mutants) }}
{% endmacro %}


{% macro require_mutation_options(options) %}
  {% if not options.select %}
    {% set example = '' if options.called_from_python else ", as in --args '{model: orders}'" %}
    {% do dex.refuse('request', 'Name the model to mutate' ~ example ~ '.') %}
  {% elif options.max_mutants is not none and (options.max_mutants is not integer or options.max_mutants < 1) %}
    {% do dex.refuse('request', '`max_mutants` must be a whole number, 1 or more.') %}
  {% elif not dex.scratch_sql() %}
    {% do dex.refuse('prerequisite', 'dex cannot run mutants on ' ~ adapter.type() ~ '.') %}
  {% endif %}
{% endmacro %}
