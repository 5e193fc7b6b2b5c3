{# {identifier: the share of rows gained} for each relation that grew only by new periods, all of which were judged,
   and none of which held too many rows. #}
{% macro growth_in_usual_periods(survey) %}
  {% set growth = {} %}
  {% for before, now in dex.measured_pairs(survey) if now.periods and now.rows > before.rows %}
    {% set were_all_judged = dex.periods_name(now, now.periods.unit) not in survey.suppressed %}
    {# No period holds rows that came behind the baseline's newest, or with no time. #}
    {% set backfilled = (now.arrivals[0].older_rows - before.rows) / before.rows %}
    {% set was_backfilled = backfilled >= dex.settings_of(survey, now.identifier).rows_growth %}
    {% if were_all_judged and not was_backfilled and not dex.has_overfull_period(before, now) %}
      {% do growth.update({now.identifier: now.rows / before.rows - 1}) %}
    {% endif %}
  {% endfor %}
  {{ return(growth) }}
{% endmacro %}


{% macro has_overfull_period(before, now) %}
  {% set incidents = dex.period_incidents(before, now) if now.periods.rows else [] %}
  {{ return(incidents | selectattr('topic', 'eq', 'rows') | selectattr('rose') | first is defined) }}
{% endmacro %}


{# Whether a relation is in `usual_growth`, or has no periods of its own and kept pace with one above it that is. #}
{% macro grew_as_expected(survey, before, now, usual_growth) %}
  {# A filter or a grouping does not grow exactly as its input does. #}
  {% set most_pace = 1.5 %}
  {% set owner = survey.owners.get(now.identifier) %}
  {% if now.periods or not (owner and before.rows and usual_growth) %}
    {{ return(now.identifier in usual_growth) }}
  {% endif %}
  {% for id in dex.reachable(survey.nodes, [owner.id], 'parents') %}
    {% if now.rows / before.rows - 1 <= most_pace * usual_growth.get(survey.nodes[id].identifier, 0) %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}
