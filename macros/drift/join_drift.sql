{# Grain axis: joins that multiply rows more than they did, or leave more of them without a parent. #}
{% macro join_drift(survey) %}
  {% set found = [] %}
  {% for id, now in survey.joins.items() if now.rows %}
    {% set before = survey.baseline.joins[id] %}
    {% do found.append(dex.more_orphans(survey, before, now)) if now.orphans > before.orphans %}
    {% do found.append(dex.more_fanout(survey, before, now)) %}
  {% endfor %}
  {{ return(found | select | list) }}
{% endmacro %}


{# The finding for a join's first orphans, or for a clear rise in their share; else none. #}
{% macro more_orphans(survey, before, now) %}
  {% set was = before.orphans / before.rows if before.rows else 0 %}
  {% set rise = now.orphans / now.rows - was %}
  {% if was and rise < dex.settings_of(survey, now.child).orphans_medium %}
    {{ return(none) }}
  {% endif %}
  {% set severity = dex.orphan_severity(survey, now.child, rise) %}
  {% set detail = dex.orphans_in(survey, now) ~ ', up from ' ~ dex.counted(before.orphans) ~ '.' %}
  {% set data = {'orphans_before': before.orphans, 'orphans_after': now.orphans} %}
  {{ return(dex.join_drift_finding('join_orphans_increased', severity, now, detail, data)) }}
{% endmacro %}


{# The finding for a join that multiplies rows more than it did; else none. #}
{% macro more_fanout(survey, before, now) %}
  {# A join that multiplied rows already moves a little with the data. #}
  {% set usual_growth = 1.1 %}
  {% set was, fanout = dex.matches_per_row(before), dex.matches_per_row(now) %}
  {% if fanout <= (1 if was == 1 else was * usual_growth) %}
    {{ return(none) }}
  {% endif %}
  {% set severity = 'high' if fanout >= was * dex.settings_of(survey, now.child).fanout_high else 'medium' %}
  {% set detail = 'Joining ' ~ now.columns | join(', ') ~ ' to ' ~ dex.parent_key_name(survey, now)
    ~ ' turns ' ~ dex.counted(now.rows - now.orphans, 'row') ~ ' into ' ~ dex.counted(now.joined)
    ~ ' (' ~ dex.times(fanout) ~ ', up from ' ~ dex.times(was) ~ ').' %}
  {% set data = {'fanout_before': dex.to_places(was, 6), 'fanout_after': dex.to_places(fanout, 6)} %}
  {{ return(dex.join_drift_finding('join_cardinality_exceeded', severity, now, detail, data)) }}
{% endmacro %}


{% macro matches_per_row(join) %}
  {{ return(join.joined / (join.rows - join.orphans) if join.joined else 1) }}
{% endmacro %}


{% macro join_drift_finding(code, severity, join, detail, data) %}
  {% set sides = {'to_dataset': join.parent, 'to_columns': join.parent_columns, 'row_count': join.rows} %}
  {{ return(dex.finding(
    code, severity, join.child, detail, dict(sides, **data),
    column=join.columns | join(', '), columns=join.columns, parent=join.parent, variant=join.parent,
  )) }}
{% endmacro %}


{% macro orphan_severity(survey, identifier, share) %}
  {% set settings = dex.settings_of(survey, identifier) %}
  {% if share >= settings.orphans_high %}
    {{ return('high') }}
  {% endif %}
  {{ return('medium' if share >= settings.orphans_medium else 'low') }}
{% endmacro %}


{% macro orphans_in(survey, join) %}
  {% set share = dex.percent(join.orphans / join.rows) %}
  {% set orphans = dex.counted(join.orphans) ~ ' of ' ~ dex.counted(join.rows, 'row') ~ ' (' ~ share ~ ')' %}
  {{ return(orphans ~ ' find no ' ~ dex.parent_key_name(survey, join) ~ ' for their ' ~ join.columns | join(', ')) }}
{% endmacro %}


{% macro parent_key_name(survey, join) %}
  {{ return(survey.relations[join.parent].name ~ '.' ~ join.parent_columns | join(', ')) }}
{% endmacro %}
