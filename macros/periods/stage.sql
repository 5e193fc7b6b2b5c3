{# The stage that judges each period since the baseline. It reads only relations that have a new period, or should. #}
{% macro list_period_checks(survey) %}
  {% set planned = [] %}
  {% for before, relation in dex.measured_pairs(survey) if relation.arrival and relation.clock.last %}
    {% set plan = dex.plan_periods(survey, before, relation) %}
    {% if plan %}
      {% do plan.update({'inputs': dex.period_inputs(survey, before, relation, plan)}) %}
      {% do relation.update({'periods': plan}) %}
      {% do planned.append(relation) %}
    {% endif %}
  {% endfor %}

  {% set probes = [] %}
  {% set bars = dex.surprise_bars(planned | map(attribute='periods') | list) if planned else none %}
  {% for relation in planned %}
    {% do probes.append(dex.period_probe(survey, relation, bars)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# How many spreads make a surprise. The whole check may raise one false alarm on `false_alarms` of its mornings, so
   the bars rise with the comparisons that it makes. That allowance is split in four: row counts are few and matter
   most, and so does the newest period. #}
{% macro surprise_bars(plans) %}
  {% set false_alarms = 0.02 %}
  {# About as many as a column of labels has. The true number is known only after the scan. #}
  {% set series_an_input = 8 %}
  {% set count = namespace(periods=0, series=0, points=0) %}
  {% for plan in plans %}
    {% set periods, series = plan.last - plan.since + 1, series_an_input * plan.inputs | length %}
    {% set count.periods = count.periods + periods %}
    {% set count.series = count.series + series %}
    {% set count.points = count.points + series * periods %}
  {% endfor %}
  {% set allowance = false_alarms / 4 %}
  {{ return({
    'newest_rows': dex.deviations_for(allowance / plans | length),
    'rows': dex.deviations_for(allowance / count.periods / 2) * 1.35,
    'newest_scale': dex.deviations_for(allowance * series_an_input / count.series / 2) * 1.1,
    'newest': dex.deviations_for(allowance / count.series / 2) * 1.1,
    'older': dex.deviations_for(allowance / count.points / 2) * 1.2,
  }) }}
{% endmacro %}


{# The number of standard deviations that a normal value passes with this probability, to within 0.003.
   Jinja has no logarithm, so a small power stands in for one. #}
{% macro deviations_for(probability) %}
  {% set tiny = 1e-6 %}
  {% set t = (-2 * (probability ** tiny - 1) / tiny) ** 0.5 %}
  {# Abramowitz and Stegun, 26.2.22. #}
  {{ return(t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t)) }}
{% endmacro %}


{% macro period_probe(survey, relation, bars) %}
  {% set plan, dialect = relation.periods, survey.dialect %}
  {% set settings = dex.settings_of(survey, relation.identifier) %}
  {% set sensitivity = dex.sensitivity_of(settings) %}
  {% set own_bars = {} %}
  {% for name, bar in bars.items() %}
    {% do own_bars.update({name: (bar / sensitivity ** 0.5) | round(2)}) %}
  {% endfor %}

  {% set steps = [
    dex.series_sql(survey, relation, plan, plan.inputs),
    dex.expectation_sql(plan),
    dex.alarm_sql(plan, own_bars, sensitivity),
  ] %}
  {% set shows_labels = settings.show_labels and not survey.values_free %}
  {% set shown = 'substr(label, 1, 60)' if shows_labels else "''" %}
  {% set if_a_cell = "case when kind in ('value', 'prefix') and label <> '' then " %}
  {% set fields = [
    ['facet', 'count', 'facet'],
    ['label', 'text', if_a_cell ~ dex.label_hash(survey, 'label') ~ ' else label end'],
    ['period', 'count', 'period'],
    ['rows', 'float', 'n_rows'],
    ['total', 'float', 'n_total'],
    ['observed', 'float', 'observed'],
    ['usual', 'float', 'usual'],
    ['expected', 'float', 'expected'],
    ['deviation', 'float', 'deviation'],
    ['bar', 'float', 'bar'],
    ['alarm', 'float', 'alarm'],
    ['shown', 'text', if_a_cell ~ shown ~ " else '' end"],
  ] %}
  {{ return(dex.table_probe(survey, relation, plan, 'points', fields, '(with ' ~ steps | join(',\n') ~ ') as t')) }}
{% endmacro %}


{% macro sensitivity_of(settings) %}
  {{ return({'low': 0.5, 'medium': 1, 'high': 2}.get(settings.sensitivity, settings.sensitivity)) }}
{% endmacro %}
