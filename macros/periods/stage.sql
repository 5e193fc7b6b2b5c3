{# The stage that judges each period since the baseline. It reads only relations that have a new period, or should. #}
{% macro list_period_checks(survey) %}
  {% set planned = [] %}
  {% for before, relation in dex.measured_pairs(survey) if relation.arrivals and relation.clock.last %}
    {% set plan = dex.plan_periods(survey, before, relation, relation.arrivals[0]) %}
    {% if plan %}
      {% do plan.update({'inputs': dex.period_inputs(survey, before, relation, plan)}) %}
      {% do relation.update({'periods': plan}) %}
      {% do planned.append([relation, plan]) %}
    {% endif %}

    {% set watches_hours = relation.arrivals | length > 1 and 'volume' in survey.axes %}
    {% set hours = dex.plan_periods(survey, before, relation, relation.arrivals[1]) if watches_hours else none %}
    {% if hours %}
      {% do hours.update({'inputs': [dex.row_count_input(before.clock)], 'outages_only': true}) %}
      {% do relation.update({'hours': hours}) %}
      {% do planned.append([relation, hours]) %}
    {% endif %}
  {% endfor %}

  {# An outage is far past any bar, so its many hours need not raise the bars for the rest. #}
  {% set compared = planned | map('last') | rejectattr('outages_only') | list or planned | map('last') | list %}
  {% set bars = dex.surprise_bars(compared) if planned else none %}
  {% set probes = [] %}
  {% for relation, plan in planned %}
    {% do probes.append(dex.period_probe(survey, relation, plan, bars)) %}
  {% endfor %}
  {{ return(probes | sort(attribute='shared.key')) }}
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


{# Planning the arithmetic costs more than doing it, so relations with the same periods and settings share it. #}
{% macro period_probe(survey, relation, plan, bars) %}
  {% set settings = dex.settings_of(survey, relation.identifier) %}
  {% set sensitivity = dex.sensitivity_of(settings) %}
  {% set shows_labels = settings.show_labels and not survey.values_free %}
  {% set timing = [plan.unit, plan.since, plan.due, plan.last, plan.cycle, plan.holidays] %}
  {% set shared = {
    'key': [timing, plan.get('outages_only'), sensitivity, shows_labels] | string,
    'statement': 'periods_statement',
    'plan': plan,
    'dialect': survey.dialect,
    'bars': bars,
    'sensitivity': sensitivity,
    'shows_labels': shows_labels,
    'label_hash': dex.label_hash(survey, 'label'),
  } %}
  {% set kinds = {'facet': 'count', 'label': 'text', 'period': 'count'} %}
  {% do kinds.update(dict(dict.fromkeys(dex.point_measures(), 'float'), shown='text')) %}
  {% set probe = dex.table_probe(survey, relation, plan, kinds, dex.cells_sql(survey, relation, plan)) %}
  {{ return(dict(probe, shared=shared, label=dex.periods_name(relation, plan.unit))) }}
{% endmacro %}


{# A point's numbers, as {name: the column of `reported`}. #}
{% macro point_measures() %}
  {% set own_names = ['observed', 'usual', 'expected', 'deviation', 'bar', 'alarm'] %}
  {{ return(dict(zip(own_names, own_names), rows='n_rows', total='n_total')) }}
{% endmacro %}


{# One statement for probes that share a key. It gives the points of each series that holds an alarm. #}
{% macro periods_statement(probes) %}
  {% set shared = probes[0].shared %}
  {% set plan, dialect = shared.plan, shared.dialect %}
  {% set stride = probes | map(attribute='rows_go_to.inputs') | map('length') | max %}
  {% set bars = {} %}
  {% for name, bar in shared.bars.items() %}
    {% do bars.update({name: dex.to_places(bar / shared.sensitivity ** 0.5, 2)}) %}
  {% endfor %}
  {% set steps = [
    dex.series_sql(dialect, probes, stride, plan),
    dex.expectation_sql(plan),
    dex.alarm_sql(dialect, plan, bars, shared.sensitivity, stride),
  ] %}

  {% set if_a_cell = "case when kind in ('value', 'prefix') and label <> '' then " %}
  {% set own_facet = 'mod(facet, ' ~ stride * dex.facet_kinds() | length ~ ')' %}
  {% set values = [own_facet, if_a_cell ~ shared.label_hash ~ ' else label end', 'period'] %}
  {% do values.extend(dex.point_measures().values()) %}
  {% do values.append(if_a_cell ~ "substring(label, 1, 60) else '' end" if shared.shows_labels else "''") %}
  {% set place = dex.whole_quotient_sql(dialect, 'facet_input', stride) %}
  {{ return(
    'with ' ~ steps | join(',\n') ~ '\nselect ' ~ place ~ ' as probe, ' ~ dex.packed_sql(dialect, values)
    ~ ' as payload from reported'
  ) }}
{% endmacro %}


{% macro sensitivity_of(settings) %}
  {{ return({'low': 0.5, 'medium': 1, 'high': 2}.get(settings.sensitivity, settings.sensitivity)) }}
{% endmacro %}
