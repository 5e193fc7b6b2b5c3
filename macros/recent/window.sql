{# A relation's recent window holds its rows from `since` on, and those that have no time. A baseline has the
   statistics of that window beside those of all rows, each under `recent`. #}

{# Why a measured relation gets no window; none if it does. #}
{% macro why_no_window(relation) %}
  {% if not relation.history or not relation.history.periods %}
    {{ return('It has no time column that is nearly always filled and never rewritten.') }}
  {% elif relation.clock.expression %}
    {{ return('Its time is an expression, by which no warehouse prunes. Name a column as its `time_column`.') }}
  {% elif dex.choose_period_units(relation)[:1] != ['day'] %}
    {{ return('Its rows are too sparse to be judged by the day.') }}
  {% endif %}
  {% set since = dex.recent_window_start(relation) | string %}
  {% set older_hours = dex.hours_between(relation.clock.first, since) %}
  {% set is_mostly_window = older_hours < dex.hours_between(since, relation.clock.last) %}
  {{ return('Most of its history is needed to judge a day.' if is_mostly_window else none) }}
{% endmacro %}


{% macro is_worth_a_window(survey, relation) %}
  {% set least_rows = dex.settings_of(survey, relation.identifier).recent_min_rows %}
  {{ return(relation.rows is number and relation.rows >= least_rows) }}
{% endmacro %}


{# The first day of the span of `history` in which the days that an expectation needs begin. #}
{% macro recent_window_start(relation) %}
  {% set history = relation.history %}
  {% set newest_day = (dex.hours_between(history.start, relation.clock.last) // 24) | int %}
  {% set settled_days = (dex.hours_between(history.start, history.end) // 24) | int %}
  {% set first_day = [newest_day - dex.period_units().day.most, settled_days] | min %}
  {{ return(dex.span_start(history, first_day // history.days)) }}
{% endmacro %}


{# The condition for the window's rows. Partitions are pruned by its first half, which compares the bare column with a
   constant of its own type. That starts a day early, since the session may be in any time zone. #}
{% macro in_recent_window_sql(survey, measured, column, since) %}
  {% set dialect = survey.dialect %}
  {% set day_before = dex.parse_time(since).date() - dex.time_span(days=1) %}
  {% set undated = column.sql ~ ' is null' %}
  {% set earliest_real_day = '1900-01-03' %}
  {% if measured.columns[column.name].min | string < earliest_real_day %}
    {% set undated = undated ~ ' or ' ~ column.sql ~ ' < ' ~ dex.day_as_sql(dialect, column, earliest_real_day) %}
  {% endif %}
  {% set roughly = column.sql ~ ' >= ' ~ dex.day_as_sql(dialect, column, day_before | string) %}
  {% set exactly = dex.clock_sql(survey, column).time ~ ' >= ' ~ dex.time_literal(dialect, since) %}
  {{ return('(' ~ roughly ~ ' or ' ~ undated ~ ') and (' ~ exactly ~ ' or ' ~ undated ~ ')') }}
{% endmacro %}


{% macro day_as_sql(dialect, column, day) %}
  {{ return(dex.cast_sql(dialect, dex.text_literal(day), column.type)) }}
{% endmacro %}


{# The snapshot's stage that measures each window. #}
{% macro list_recent_statistics(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) if dex.is_worth_a_window(survey, relation) %}
    {% do probes.extend(dex.recent_window_probes(survey, relation)) if not dex.why_no_window(relation) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro recent_window_probes(survey, relation) %}
  {% set since = dex.recent_window_start(relation) | string %}
  {% set where = dex.in_recent_window_sql(survey, relation, relation.columns[relation.clock.column], since) %}
  {% do relation.update({'recent': {'since': since}}) %}
  {% set wanted = [] %}
  {% for column in relation.columns.values() %}
    {% do wanted.append([column, dex.statistics_like(column, column)]) %}
  {% endfor %}
  {% set probes = dex.statistics_probes(survey, relation, wanted, {'name': 'recent', 'where': where}) %}

  {% set most = dex.settings_of(survey, relation.identifier).max_categories %}
  {% set window = dict(relation, sql=dex.rows_sql(relation.sql, where) ~ ' as dex_recent') %}
  {% for column in relation.columns.values() if column.categories and column.categories | length <= most %}
    {% do probes.append(dex.category_probe(survey, window, column, most, into=column.recent)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro rows_sql(source, where) %}
  {{ return('(select * from ' ~ source ~ ' where ' ~ where ~ ')') }}
{% endmacro %}
