{# The relation's clock, {column, moves}: the time column that says when a row arrived, or none.
   A clock `moves` when it is rewritten as a row changes, so that its past periods never settle. #}
{% macro choose_clock(survey, relation) %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {% if declared %}
    {% set clock = {'column': declared.name, 'moves': dex.is_moving_time(declared.name)} %}
    {{ return(dict(clock, expression=declared.expression) if declared.expression else clock) }}
  {% endif %}
  {# A column with more nulls than this says nothing of when most rows came. #}
  {% set most_nulls = relation.rows / 10 %}
  {% set arrival = '(^|_)(created?|inserted|loaded|ingested|received|occurred|event|placed|ordered|order)(_|$)' %}
  {% set undoing = '(^|_)(deleted|cancell?ed)(_|$)' %}
  {% set ranked = [] %}
  {% for column in relation.columns.values() if dex.is_readable_time(column) and column.nulls <= most_nulls %}
    {% set words = dex.name_words(column.name) %}
    {% if not dex.looks_ahead(column.name) and not modules.re.search(undoing, words) %}
      {% set names_no_arrival = not modules.re.search(arrival, words) %}
      {% do ranked.append([dex.is_moving_time(column.name), names_no_arrival, loop.index, column.name]) %}
    {% endif %}
  {% endfor %}
  {% set best = ranked | sort | first %}
  {{ return({'column': best[3], 'moves': best[0]} if best else none) }}
{% endmacro %}


{% macro is_readable_time(column) %}
  {{ return(column.family in ['date', 'timestamp', 'instant'] and not dex.is_flagged(column)) }}
{% endmacro %}


{% macro is_moving_time(name) %}
  {% set pattern = '(^|_)(updated?|modified|changed|synced|refreshed|last|latest|recent)(_|$)' %}
  {{ return(modules.re.search(pattern, dex.name_words(name)) is not none) }}
{% endmacro %}


{# Whether a time is named like one that has yet to come. #}
{% macro looks_ahead(name) %}
  {% set pattern = '(^|_)(due|expir[a-z]*|end|ends|ended|until|to|next|scheduled|planned|estimated)(_|$)' %}
  {{ return(modules.re.search(pattern, dex.name_words(name)) is not none) }}
{% endmacro %}


{# The time column that the project declares for a relation, or none. #}
{% macro declared_clock(survey, relation) %}
  {% for node in survey.claims.get(relation.identifier, []) %}
    {% set field = node.meta.time_column or node.raw.loaded_at_field or node.raw.config.event_time %}
    {% set column = dex.time_field(relation, field | string) if field else none %}
    {% if column %}
      {{ return(column) }}
    {% elif field %}
      {% set why = '`' ~ field ~ '` names no date or timestamp that dex may read.' %}
      {% do survey.suppressed.update({'time of ' ~ relation.identifier: why}) %}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# A declared field as a column of times, or none. An expression is named after the first column that it reads, and
   has its hash as `expression`. #}
{% macro time_field(relation, field) %}
  {% set column = dex.find_column(relation, field) %}
  {% if column %}
    {{ return(column if dex.is_readable_time(column) else none) }}
  {% endif %}

  {% set inputs = [] %}
  {% for name in dex.columns_in(field) %}
    {% do inputs.append(dex.find_column(relation, name)) %}
  {% endfor %}
  {% set inputs = inputs | select | list %}
  {% if not inputs or inputs | selectattr('pii') | rejectattr('cleared') | first %}
    {{ return(none) }}
  {% endif %}
  {{ return({
    'name': inputs[0].name,
    'family': 'timestamp',
    'sql': '(' ~ field ~ '\n)',
    'expression': dex.digest(dex.canonical_code(field)),
  }) }}
{% endmacro %}


{# The column that a clock or a cursor reads; none if it is gone. An expression comes from the project, and never
   from the baseline. #}
{% macro time_column(survey, relation, clock) %}
  {% if not clock.expression %}
    {{ return(relation.columns.get(clock.column)) }}
  {% endif %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {{ return(declared if declared and declared.expression == clock.expression else none) }}
{% endmacro %}


{# {time, real}: the clock as a UTC timestamp, and the test that leaves out placeholders such as 9999-12-31. #}
{% macro clock_sql(survey, column) %}
  {% set template = survey.dialect.utc if column.family == 'instant' else survey.dialect.timestamp %}
  {% set time = template % column.sql %}
  {% set earliest = survey.dialect.timestamp % "'1900-01-02'" %}
  {% set latest = survey.dialect.timestamp % "'2900-01-01'" %}
  {{ return({'time': time, 'real': time ~ ' > ' ~ earliest ~ ' and ' ~ time ~ ' < ' ~ latest}) }}
{% endmacro %}


{# The probe for the clock's span, and for its `furthest` time, which tells whether any row is in the future. Its text
   does not depend on the hour, so that its result can be reused. #}
{% macro clock_probe(survey, relation) %}
  {% set clock = relation.clock %}
  {% set sql = dex.clock_sql(survey, dex.time_column(survey, relation, clock)) %}
  {% set real_time = 'case when ' ~ sql.real ~ ' then ' ~ sql.time ~ ' end' %}
  {{ return(dex.probe(survey, [relation], [
    [dex.keeper_of_first(relation), 'first', 'text', 'min(' ~ real_time ~ ')'],
    [clock, 'last', 'text', 'max(' ~ real_time ~ ')'],
    [clock, 'furthest', 'text', dex.furthest_time_sql(sql.time)],
  ], relation.sql)) }}
{% endmacro %}


{# The oldest time in a window is not that of its relation. #}
{% macro keeper_of_first(relation) %}
  {{ return({} if relation.recent else relation.clock) }}
{% endmacro %}


{% macro parse_time(text) %}
  {{ return(modules.datetime.datetime.fromisoformat(text[:19])) }}
{% endmacro %}


{# The hours from one stored time to another. #}
{% macro hours_between(earlier, later) %}
  {{ return((dex.parse_time(later) - dex.parse_time(earlier)).total_seconds() / 3600) }}
{% endmacro %}


{# The mean hours between a baseline's distinct times. #}
{% macro usual_gap_hours(before) %}
  {% set gaps = before.columns[before.clock.column].get('distinct', 0) - 1 %}
  {{ return(dex.hours_between(before.clock.first, before.clock.last) / [gaps, 1] | max) }}
{% endmacro %}
