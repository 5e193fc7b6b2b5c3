{# An incident is a run of alarms in one series: {kind, label, column, series, first, last, peak, rose, ongoing}.
   `series` has its points in order, and `peak` is the most surprising of the run. #}

{# A relation's incidents, one for each column and stretch of time, the most telling first. #}
{% macro period_incidents(before, relation) %}
  {% set plan = relation.periods %}
  {% set ranked, young_states = [], [] %}
  {% for series in dex.alarmed_series(plan) %}
    {% for run in dex.alarm_runs(plan, series) %}
      {% set incident = dex.incident_of(plan, series, run) %}
      {% set is_young = dex.comes_with_age(before, relation, incident) %}
      {% do young_states.append(incident) if is_young and incident.kind == 'value' and incident.rose %}
      {% set is_natural = is_young or dex.is_a_price_change(incident) or dex.is_a_longer_counter(plan, incident) %}
      {% if dex.may_be_told(relation, incident) and not is_natural and not dex.was_empty_at_baseline(plan, incident) %}
        {% do ranked.append([dex.telling_order(incident), -incident.peak.alarm, ranked | length, incident]) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% set kept = [] %}
  {% for incident in ranked | sort | map('last') if not dex.gives_way_to(young_states, incident) %}
    {% set rivals = kept | selectattr('topic', 'eq', incident.topic) | selectattr('first', 'le', incident.last + 1) %}
    {% do kept.append(incident) if not rivals | selectattr('last', 'ge', incident.first - 1) | first %}
  {% endfor %}
  {{ return(dex.highest_first(kept, 'peak.alarm')) }}
{% endmacro %}


{% macro alarmed_series(plan) %}
  {% set by_key = {} %}
  {% for point in plan.rows | sort(attribute='period') %}
    {% do by_key.setdefault((point.facet, point.label), []).append(point) %}
  {% endfor %}
  {% set found = [] %}
  {% for _, series in by_key.items() | sort(attribute='0.0') if series | selectattr('alarm') | first %}
    {% do found.append(series) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Alarms in one direction belong together across a night or a weekend. #}
{% macro alarm_runs(plan, series) %}
  {% set longest_pause = 24 if plan.unit == 'hour' else 3 %}
  {% set runs = [] %}
  {% for point in series | selectattr('alarm') %}
    {% set previous = runs[-1][-1] if runs else none %}
    {% set same_way = previous and (previous.observed > previous.expected) == (point.observed > point.expected) %}
    {% do runs.append([]) if not same_way or point.period - previous.period > longest_pause %}
    {% do runs[-1].append(point) %}
  {% endfor %}
  {{ return(runs) }}
{% endmacro %}


{% macro incident_of(plan, series, run) %}
  {% set kinds, start = dex.facet_kinds(), run[0] %}
  {% set kind = kinds[start.facet % kinds | length] %}
  {% set input = plan.inputs[start.facet // kinds | length] %}

  {# The expectation soon follows a lasting change, so it is held where it stood when the run began. #}
  {% set trend = start.expected - start.usual %}
  {% set shift = start.observed - start.expected %}
  {% set affected = [] %}
  {% for point in series if point.period >= start.period %}
    {% set is_filling = kind == 'rows' and point.period > plan.due %}
    {% set is_off = not is_filling and (point.observed - point.usual - trend) / shift >= 0.5 %}
    {% set follows_on = not affected or point.period - affected[-1].period <= 3 %}
    {% do affected.append(point) if point in run or (is_off and follows_on) %}
  {% endfor %}

  {{ return({
    'kind': kind,
    'label': start.label or '',
    'column': input.column,
    'topic': 'rows' if kind in ['rows', 'repeats'] else 'values of ' ~ input.column,
    'is_measure': 'number' in input,
    'series': series,
    'run': run,
    'trend': trend,
    'first': start.period,
    'last': affected[-1].period,
    'peak': dex.highest_first(run, 'alarm')[0],
    'rose': shift > 0,
    'ongoing': affected[-1].period >= plan.due,
  }) }}
{% endmacro %}


{# One fault moves several facets of a column. The one that says most plainly what happened comes first. #}
{% macro telling_order(incident) %}
  {% set kind = incident.kind %}
  {# Where labels differ in case by nature, a segment that moves takes its case along. #}
  {% set is_new_case = kind == 'case' and incident.rose and dex.was_rare(incident) %}
  {% if kind == 'presence' and not incident.rose %}
    {{ return(5) }}
  {% elif kind in ['repeats', 'presence'] %}
    {{ return(0) }}
  {% elif kind in ['rows', 'scale', 'level', 'hour'] or is_new_case %}
    {{ return(1) }}
  {% elif kind == 'value' and incident.label %}
    {{ return(2) }}
  {% endif %}
  {{ return(3 if incident.rose else 4) }}
{% endmacro %}


{# While young rows are open, fewer are shipped or delivered. #}
{% macro gives_way_to(young_states, incident) %}
  {% if incident.kind != 'value' or incident.rose %}
    {{ return(false) }}
  {% endif %}
  {% for state in young_states if state.column == incident.column %}
    {% if state.first <= incident.first and incident.last <= state.last %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{% macro was_rare(incident) %}
  {% set rare_share = 0.02 %}
  {{ return(dex.share_of(incident.run[0].usual) < rare_share) }}
{% endmacro %}


{# Periods that were overdue and empty when the baseline was taken are part of what it accepted. #}
{% macro was_empty_at_baseline(plan, incident) %}
  {% if incident.kind != 'rows' or incident.last not in plan.overdue_at_baseline %}
    {{ return(false) }}
  {% endif %}
  {% set overdue = incident.series | selectattr('period', 'in', plan.overdue_at_baseline) %}
  {{ return(not overdue | selectattr('period', 'le', incident.last) | selectattr('rows') | first) }}
{% endmacro %}


{# A measure's common values come and go, as prices do, unless one held much of the column. #}
{% macro is_a_price_change(incident) %}
  {% set is_one_amount = incident.kind == 'value' and incident.is_measure and incident.label != '' %}
  {{ return(is_one_amount and not incident.rose and dex.share_of(incident.peak.expected) < 0.25) }}
{% endmacro %}


{# A counter inside a text gains a digit now and then: one length gives way to the next. #}
{% macro is_a_longer_counter(plan, incident) %}
  {% if incident.kind != 'length' or not incident.label %}
    {{ return(false) }}
  {% endif %}
  {% set neighbour = (incident.label | int + (-1 if incident.rose else 1)) | string %}
  {% for point in plan.rows if point.facet == incident.peak.facet and point.label == neighbour and point.alarm %}
    {% if (point.observed > point.expected) != incident.rose %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# A column may have been flagged since it was scanned. #}
{% macro may_be_told(relation, incident) %}
  {% set column = relation.columns[incident.column] %}
  {% set tells_values = incident.kind in ['value', 'prefix', 'scale', 'level', 'hour'] %}
  {{ return(not (tells_values and dex.is_flagged(column))) }}
{% endmacro %}


{# The share whose root has this arcsine. Jinja has no sine, and its series is exact enough up to a right angle. #}
{% macro share_of(angle) %}
  {% set x = [[angle, 0] | max, 1.570796] | min %}
  {% set sine = x - x ** 3 / 6 + x ** 5 / 120 - x ** 7 / 5040 + x ** 9 / 362880 - x ** 11 / 39916800 %}
  {{ return(sine * sine) }}
{% endmacro %}
