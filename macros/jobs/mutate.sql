{# A mutation's job, with one subject for each selected model. Opening it scans nothing. #}
{% macro open_mutation(options) %}
  {% do dex.require_dev_target() %}
  {% if not options.select %}
    {% do dex.refuse('request', 'Name the model to mutate' ~ ('.' if options.called_from_python else ", as in --args '{model: orders}'.")) %}
  {% elif options.max_mutants is not none and (options.max_mutants is not integer or options.max_mutants < 1) %}
    {% do dex.refuse('request', '`max_mutants` must be a whole number, 1 or more.') %}
  {% elif not dex.scratch_sql() %}
    {% do dex.refuse('prerequisite', 'dex cannot run mutants on ' ~ adapter.type() ~ '.') %}
  {% endif %}
  {% set survey = dex.open_survey(options, {}) %}
  {% set metered = survey.dialect.metered %}
  {% set job = {
    'options': options,
    'survey': survey,
    'scans': dex.may_scan(survey, options),
    'scratch': dex.scratch_sql(),
    'limit': options.max_mutants or (20 if metered else none),
    'downstream': dex.optional_step(options.downstream, metered, '--downstream') if options.called_from_python
      else {'enabled': false, 'reason': 'It needs the dex command.'},
    'equivalence': dex.optional_step(options.check_equivalence, metered, '--check-equivalence' if options.called_from_python else '`check_equivalence: true`'),
    'subjects': [],
  } %}
  {% for id in survey.selected | sort if id in survey.nodes and survey.nodes[id].kind == 'model' and id not in survey.excluded %}
    {% do job.subjects.append(dex.open_subject(job, survey.nodes[id])) %}
  {% else %}
    {% do dex.refuse('request', '`' ~ dex.as_list(options.select) | join(' ') ~ '` selects no model to mutate.') %}
  {% endfor %}
  {% if not options.called_from_python %}
    {% do survey.suppressed.update(dict.fromkeys(['SQL mutants', 'unit tests', 'downstream tests'], 'They need Python: run `dex transform test --mutate`.')) %}
  {% endif %}
  {{ return(job) }}
{% endmacro %}


{# {enabled, reason} for a step that is on by default only where scans are free. #}
{% macro optional_step(asked, metered, flag) %}
  {% set reason = 'It was turned off.' if asked is sameas false else 'On ' ~ adapter.type() ~ ' it needs ' ~ flag ~ '.' if metered and not asked else none %}
  {{ return({'enabled': reason is none, 'reason': reason}) }}
{% endmacro %}


{# Once the baselines have run: lists every mutant, and keeps as many as the cap allows, taking each model's
   operators in turn. Returns the subjects that have any. #}
{% macro choose_mutants(job) %}
  {% set turns, ranked = {}, [] %}
  {% for subject in job.subjects if dex.settle_baseline(job, subject) %}
    {% for mutant in dex.name_mutants(subject, subject.sql_mutants + dex.output_mutants(job, subject)) %}
      {% set turn = turns.setdefault((subject.id, mutant.operator), []) %}
      {% do ranked.append([turn | length, loop.index, mutant, subject]) %}
      {% do turn.append(mutant) %}
    {% endfor %}
  {% else %}
    {% do dex.refuse('prerequisite', job.subjects[0].name ~ ' cannot be mutated. ' ~ job.survey.suppressed[job.subjects[0].name]) %}
  {% endfor %}
  {% set ranked = ranked | sort(attribute='0,1') %}
  {% set kept = ranked[:job.limit] %}
  {% for _, _, mutant, subject in kept | sort(attribute='1') %}
    {% do subject.mutants.append(mutant) %}
  {% endfor %}
  {% do job.update({'generated': ranked | length, 'elided': ranked[kept | length:] | map(attribute='2.operator') | list}) %}
  {{ return(job.subjects | selectattr('mutants') | list) }}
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
