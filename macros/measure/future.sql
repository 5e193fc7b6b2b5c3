{# Rows in the future are counted in SQL: milliseconds read as seconds give a year that Python cannot hold. #}

{# Where the future begins. A day's margin covers every time zone. #}
{% macro future_horizon(now) %}
  {{ return(now + modules.datetime.timedelta(days=1)) }}
{% endmacro %}


{# Whether a time, as the warehouse spells it, is past the horizon of `now`. A placeholder is too. #}
{% macro is_future(text, now) %}
  {% if text is not string or text.endswith('BC') or text.endswith('(BC)') %}
    {{ return(false) }}
  {% endif %}
  {% set is_far = modules.re.match('(?:\\+?\\d{5}|infinity)', text) is not none %}
  {{ return(is_far or text[:19] | replace('T', ' ') > dex.future_horizon(now) | string) }}
{% endmacro %}


{# The test that leaves out what stands for "never": the years 2900 to 9999, and infinity. #}
{% macro no_placeholder_sql(time) %}
  {% set year = 'extract(year from ' ~ time ~ ')' %}
  {{ return('(' ~ year ~ ' < 2900 or ' ~ year ~ ' between 10000 and 9999999)') }}
{% endmacro %}


{% macro furthest_time_sql(time) %}
  {{ return('max(case when ' ~ dex.no_placeholder_sql(time) ~ ' then ' ~ time ~ ' end)') }}
{% endmacro %}


{# The field that counts a column's rows in the future. #}
{% macro future_field(survey, column, into) %}
  {{ return([into, 'future', 'count', 'count(case when ' ~ dex.is_future_sql(survey, column) ~ ' then 1 end)']) }}
{% endmacro %}


{% macro is_future_sql(survey, column) %}
  {% set time = dex.clock_sql(survey, column).time %}
  {% set horizon = dex.time_literal(survey.dialect, dex.future_horizon(dex.utc_now())) %}
  {{ return(time ~ ' > ' ~ horizon ~ ' and ' ~ dex.no_placeholder_sql(time)) }}
{% endmacro %}


{# The probe for the clock's span without its `future` rows. Those that a calendar could hold are `upcoming`. #}
{% macro past_clock_probe(survey, relation) %}
  {% set clock = relation.clock %}
  {% set column = dex.time_column(survey, relation, clock) %}
  {% set sql = dex.clock_sql(survey, column) %}
  {% set horizon = dex.time_literal(survey.dialect, dex.future_horizon(dex.utc_now())) %}
  {% set if_real = 'case when ' ~ sql.real ~ ' and ' ~ sql.time %}
  {% set past_time = if_real ~ ' <= ' ~ horizon ~ ' then ' ~ sql.time ~ ' end' %}
  {{ return(dex.probe(survey, [relation], [
    [dex.keeper_of_first(relation), 'first', 'text', 'min(' ~ past_time ~ ')'],
    [clock, 'last', 'text', 'max(' ~ past_time ~ ')'],
    [clock, 'upcoming', 'count', 'count(' ~ if_real ~ ' > ' ~ horizon ~ ' then 1 end)'],
    dex.future_field(survey, column, clock),
  ], relation.sql)) }}
{% endmacro %}


{# A snapshot's probe for its clock. #}
{% macro first_clock_probe(survey, relation) %}
  {% set clock = relation.clock %}
  {% if clock.expression or dex.is_future(relation.columns[clock.column].max, dex.utc_now()) %}
    {{ return(dex.past_clock_probe(survey, relation)) }}
  {% endif %}
  {{ return(dex.clock_probe(survey, relation)) }}
{% endmacro %}


{# Takes the clock from a calendar, whose times are no record of arrival. A few mistyped rows do not make one. #}
{% macro settle_clock(relation) %}
  {% set stray_rows, stray_share = 3, 0.01 %}
  {% set clock = relation.clock %}
  {% do clock.pop('furthest', none) %}
  {% set upcoming = clock.pop('upcoming', 0) %}
  {% if upcoming %}
    {% set are_few = upcoming <= [stray_rows, stray_share * relation.rows] | max and upcoming < relation.rows / 2 %}
    {% set ends_in_the_past = clock.last and dex.parse_time(clock.last) <= dex.utc_now() %}
    {% do relation.update({'clock': none}) if not (are_few and ends_in_the_past) %}
  {% endif %}
{% endmacro %}


{# Whether a time column other than the clock had no future at the baseline, and should have none. #}
{% macro is_watched_for_future(survey, before, column) %}
  {% set old = before.columns[column.name] %}
  {% if old.max is not string or not dex.is_readable_time(column) or (before.clock or {}).column == column.name %}
    {{ return(false) }}
  {% endif %}
  {% set promise = '(^|_)(expected|promised|deadline|renew[a-z]*|effective|valid|forecast|target|eta|available)(_|$)' %}
  {% if dex.looks_ahead(column.name) or modules.re.search(promise, dex.name_words(column.name)) %}
    {{ return(false) }}
  {% endif %}
  {{ return(not dex.is_future(old.max, dex.time_measured(survey, before))) }}
{% endmacro %}


{% macro time_measured(survey, before) %}
  {{ return(dex.parse_time(before.measured_at or survey.baseline.created_at)) }}
{% endmacro %}


{# The stage that counts rows in the future, only where a column's furthest time shows that there are some. #}
{% macro list_future_counts(survey) %}
  {% set probes, now = [], dex.utc_now() %}
  {% for before, relation in dex.measured_pairs(survey) %}
    {% if relation.clock and dex.is_future(relation.clock.furthest, now) %}
      {% do probes.append(dex.past_clock_probe(survey, relation)) %}
    {% endif %}
    {% set fields = [] %}
    {% for column in relation.columns.values() | selectattr('furthest') if dex.is_future(column.furthest, now) %}
      {% do fields.append(dex.future_field(survey, column, column)) %}
    {% endfor %}
    {% do probes.append(dex.probe(survey, [relation], fields, relation.sql)) if fields %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}
