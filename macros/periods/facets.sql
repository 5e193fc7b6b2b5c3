{# What is watched in each period. An input is something read from every row, as a `word`, a `number` or both. A facet
   is one way to sum an input up, and gives a series for each of its labels:

   rows      how many rows there are
   repeats   the share of rows that equal another in all but their key
   hour      the share in each part of the day
   presence  the share that is null, blank, zero or negative
   scale     the mean logarithm of a number, in which a change of unit is a plain shift
   level     the mean of a number that wanders, such as a temperature or a daily total
   value     the share of each common value, and of all others together
   case      the share in upper, lower and mixed case, with no letters, and padded
   length    the share of each length
   prefix    the share of each first two characters. Digits count as one, since a counter's move on #}
{% macro facet_kinds() %}
  {{ return(['rows', 'repeats', 'hour', 'presence', 'scale', 'level', 'value', 'case', 'length', 'prefix']) }}
{% endmacro %}


{# The inputs of a relation, each {column, word, number, kinds}. The first is its clock. #}
{% macro period_inputs(survey, before, relation, plan) %}
  {% set clock = dex.time_column(survey, relation, before.clock) %}
  {% set inputs = [dex.row_count_input(before.clock)] %}
  {% if 'values' in survey.axes and dex.has_time_of_day(before.clock.last, plan) %}
    {% do inputs[0].update({'word': dex.part_of_day(survey, clock), 'kinds': ['rows', 'hour']}) %}
  {% endif %}

  {% set keys = dex.proven_keys(before) %}
  {# A snapshot's newest versions are always the open ones. #}
  {% set validity = dex.validity_of(survey, relation) or {} %}
  {% set version_marks = [validity.get('valid_to'), validity.get('is_deleted')] | select | list %}
  {% set unwatched = ([clock] + version_marks) | map(attribute='name') | list %}
  {% set varied = [] %}
  {% for name, column in relation.columns.items() if name in before.columns and name not in unwatched %}
    {% set old = before.columns[name] %}
    {% if dex.read_type(old.type).family == column.family %}
      {% set input = dex.column_input(survey, before, old, column, plan, name in keys) %}
      {% do inputs.append(input) if 'values' in survey.axes or ('value' in input.kinds and not input.number) %}
      {% do varied.append([old.distinct, name]) if old.distinct and name not in keys %}
    {% endif %}
  {% endfor %}
  {% do inputs.append(dex.whole_row_input(survey, relation, clock, varied)) if varied and 'volume' in survey.axes %}
  {{ return(inputs) }}
{% endmacro %}


{% macro row_count_input(clock) %}
  {{ return({'column': clock.column, 'word': "''", 'kinds': ['rows']}) }}
{% endmacro %}


{% macro proven_keys(before) %}
  {% set keys = [] %}
  {% for grain in before.grains if grain.columns | length == 1 and dex.is_proven(grain) %}
    {% do keys.extend(grain.columns) %}
  {% endfor %}
  {{ return(keys) }}
{% endmacro %}


{% macro column_input(survey, before, old, column, plan, is_key) %}
  {% set dialect = survey.dialect %}
  {% set is_flagged = dex.is_flagged(old) %}
  {% set input = {
    'column': column.name,
    'word': 'case when ' ~ column.sql ~ " is not null then '.' end",
    'kinds': ['presence'],
    'seldom_repeats': old.get('distinct', 0) > before.rows / 4,
  } %}

  {% if column.family == 'text' and not dex.names_a_period_or_load(column.name) %}
    {% set kinds = ['presence', 'case'] %}
    {% do kinds.append('length') if not old.categories %}
    {% do kinds.append('prefix') if not old.categories and not is_flagged %}
    {% do kinds.append('value') if not is_key and not is_flagged %}
    {{ return(dict(input, word=dex.as_text(dialect, column), kinds=kinds)) }}
  {% elif is_flagged or is_key or dex.names_a_period_or_load(column.name) %}
    {{ return(input) }}
  {% elif column.family in ['boolean', 'uuid'] or dex.is_identifier(column) or old.categories %}
    {{ return(dict(input, word=dex.as_text(dialect, column), kinds=['presence', 'value'])) }}
  {% elif column.family in ['integer', 'decimal', 'float'] %}
    {# NaN sorts above every number, so one comparison leaves out it, infinity, and what would overflow if squared. #}
    {% set number = dialect.float % column.sql %}
    {% set finite = 'case when abs(' ~ column.sql ~ ') < 1e100 then ' ~ number ~ ' end' %}
    {% set number = finite if column.family in dialect.unbounded else number %}
    {{ return(dict(input, number=number, kinds=['presence', 'scale', 'level', 'value'])) }}
  {% elif dex.has_time_of_day(old.get('max'), plan) and not dex.is_moving_time(column.name) %}
    {{ return(dict(input, word=dex.part_of_day(survey, column), kinds=['presence', 'hour'])) }}
  {% endif %}
  {{ return(input) }}
{% endmacro %}


{# Such a column takes a new value with each period or load, by nature. #}
{% macro names_a_period_or_load(name) %}
  {% set calendar = 'date|hour|day|dow|doy|weekday|week|month|quarter|year|period|at|on' %}
  {% set loading = 'batch|run|invocation|load|sync|version|file|filename' %}
  {% set pattern = '(^|_)(' ~ calendar ~ '|' ~ loading ~ ')(_(id|key|name|number|num|no))?$|(^|_)(dbt|etl|airbyte)_' %}
  {{ return(modules.re.search(pattern, dex.name_words(name)) is not none) }}
{% endmacro %}


{% macro has_time_of_day(newest, plan) %}
  {{ return(plan.unit != 'hour' and newest is string and not dex.is_midnight(newest)) }}
{% endmacro %}


{# Three hours are coarse enough that summer time moves few rows across. #}
{% macro part_of_day(survey, column) %}
  {% set hour = 'extract(hour from ' ~ dex.clock_sql(survey, column).time ~ ')' %}
  {{ return(survey.dialect.text % ('3 * ' ~ dex.whole_quotient_sql(survey.dialect, hour, 3))) }}
{% endmacro %}


{# The clock and the few most varied columns tell rows apart nearly as well as all of them would. #}
{% macro whole_row_input(survey, relation, clock, varied) %}
  {% set most_columns = 4 %}
  {% set values = [clock.sql] %}
  {% for _, name in (varied | sort | reverse | list)[:most_columns] %}
    {% do values.append(dex.as_text(survey.dialect, relation.columns[name])) %}
  {% endfor %}
  {{ return({'column': clock.name, 'word': dex.packed_sql(survey.dialect, values), 'kinds': ['repeats']}) }}
{% endmacro %}
