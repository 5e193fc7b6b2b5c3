{% macro incremental_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['incremental_findings'],
    'stages': ['list_increment_bounds', 'list_increment_comparisons'],
    'findings': {
      'incremental_diverged': {
        'example': 'An incremental model lacks late rows, and its next run would not take them',
        'severity': 'Medium; high from half of the rows in the window',
        'advice': 'Mend its `is_incremental()` filter or its `unique_key`, then build it with `--full-refresh`.',
      },
    },
  }) }}
{% endmacro %}


{# Plans each comparison, and probes for where its window lies. The dex command fills `survey.increments`. #}
{% macro list_increment_bounds(survey) %}
  {% set probes = [] %}
  {% for node, relation in dex.incremental_models(survey) if node.id in survey.get('increments', {}) %}
    {% set increment = survey.increments[node.id] %}
    {% set plan = dex.plan_increment(survey, node, relation, increment) %}
    {% do increment.update({'plan': plan}) %}
    {% do probes.append(dex.increment_bounds_probe(survey, increment)) if not plan.skipped %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro list_increment_comparisons(survey) %}
  {% set probes = [] %}
  {% for increment in survey.get('increments', {}).values() if increment.plan and not increment.plan.skipped %}
    {% do probes.append(dex.increment_comparison_probe(survey, increment)) if increment.plan.bounds.newest %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# [node, relation] for each incremental model in scope that can be read. #}
{% macro incremental_models(survey) %}
  {% set models = [] %}
  {% for relation in dex.readable_relations(survey) if relation.identifier in survey.owners %}
    {% set node = survey.owners[relation.identifier] %}
    {% do models.append([node, relation]) if node.raw.config.materialized == 'incremental' %}
  {% endfor %}
  {{ return(models) }}
{% endmacro %}


{% macro incremental_findings(survey) %}
  {% set found = [] %}
  {% for node, relation in dex.incremental_models(survey) if survey.scans %}
    {% set increment = survey.get('increments', {}).get(node.id, {}) %}
    {% set plan = increment.get('plan') %}
    {% if plan and not plan.skipped and plan.counts %}
      {% do dex.list_uncompared_parts(survey, node, plan) %}
      {% do found.extend(dex.divergence_findings(node, plan)) %}
    {% else %}
      {% do dex.list_uncompared_model(survey, node, increment) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro list_uncompared_model(survey, node, increment) %}
  {% set what = 'rows of ' ~ node.name %}
  {% set opening = 'It is incremental, and was not compared with a full refresh: ' %}
  {% if 'increments' not in survey %}
    {% do survey.suppressed.update({what: opening ~ 'that needs its SQL compiled. Run `dex maintain verify`.'}) %}
  {% elif not increment.plan %}
    {% do survey.suppressed.update({what: opening ~ 'it was not built.'}) %}
  {% elif increment.unfinished %}
    {% do dex.leave_unfinished(survey, what, opening ~ increment.plan.skipped.rstrip('.') ~ '.') %}
  {% elif what not in survey.unfinished %}
    {% set why = increment.plan.skipped or 'a full refresh has no row to count a window back from' %}
    {% do survey.suppressed.update({what: opening ~ why.rstrip('.') ~ '.'}) %}
  {% endif %}
{% endmacro %}


{% macro list_uncompared_parts(survey, node, plan) %}
  {% if plan.left_out %}
    {% set why = 'They are nested, or a full refresh need not give the same values: ' ~ plan.left_out | join(', ') %}
    {% do survey.suppressed.update({'uncompared columns of ' ~ node.name: why ~ '.'}) %}
  {% endif %}
  {% set earlier_states = plan.counts.versions + (plan.counts.surplus if plan.keeps_states else 0) %}
  {% if earlier_states %}
    {% set why = 'A full refresh would drop ' ~ dex.counted(earlier_states, 'row') ~ ', but the model keeps a row'
      ~ ' for each ' ~ (plan.version or plan.position).name ~ ', so they may be earlier states.' %}
    {% do survey.suppressed.update({'surplus rows of ' ~ node.name: why}) %}
  {% endif %}
{% endmacro %}


{# One finding, or none, for a model whose comparison has run. #}
{% macro divergence_findings(node, plan) %}
  {% set high_share = 0.5 %}
  {% set counts = dict(plan.counts, surplus=0) if plan.keeps_states else plan.counts %}
  {% set diverged = counts.missing + counts.surplus + counts.duplicated + counts.stale %}
  {% if not diverged %}
    {{ return([]) }}
  {% endif %}

  {% set stale_columns = plan['values'] | selectattr('stale_rows') | map(attribute='name') | list %}
  {% set faults = [] %}
  {% for kind in ['missing', 'surplus', 'duplicated', 'stale'] if counts[kind] %}
    {% set where = ' (in ' ~ dex.listed(stale_columns) ~ ')' if kind == 'stale' and stale_columns else '' %}
    {% do faults.append(dex.counted(counts[kind], kind ~ ' row') ~ where) %}
  {% endfor %}
  {% set unit = 'day' if plan.is_timed else 'value' %}
  {% set window = 'the last ' ~ dex.counted(plan.width, unit) ~ ' of ' ~ plan.position.name %}
  {% set detail = node.name ~ ' has ' ~ dex.listed(faults) ~ ' that its next run would not mend, against the '
    ~ dex.counted(counts.expected, 'row') ~ ' that a full refresh gives for ' ~ window ~ '.' %}
  {% set data = {
    'window_column': plan.position.name,
    'window_days': plan.width if plan.is_timed else none,
    'full_refresh_rows': counts.expected,
    'missing_rows': counts.missing,
    'surplus_rows': counts.surplus,
    'duplicated_rows': counts.duplicated,
    'stale_rows': counts.stale,
    'stale_columns': stale_columns,
    'pending_rows': counts.pending,
  } %}
  {% set severity = 'high' if diverged >= high_share * counts.expected else 'medium' %}
  {{ return([dex.finding('incremental_diverged', severity, node.identifier, detail, data)]) }}
{% endmacro %}
