{# A column as a number, a time or text, in a type that it shares with `other`. Every warehouse can group those, and
   take their max. #}
{% macro comparable_sql(dialect, column, other) %}
  {% set families = [column.family, other.family] | unique | sort %}
  {% if families in [['integer'], ['decimal'], ['decimal', 'integer'], ['date'], ['timestamp'], ['instant']] %}
    {{ return(column.sql) }}
  {% elif families in [['float'], ['float', 'integer'], ['decimal', 'float']] %}
    {{ return(dialect.float % column.sql) }}
  {% elif families in [['date', 'timestamp'], ['date', 'instant'], ['instant', 'timestamp']] %}
    {{ return((dialect.utc if column.family == 'instant' else dialect.timestamp) % column.sql) }}
  {% endif %}
  {{ return(dex.as_text(dialect, column)) }}
{% endmacro %}


{# The share of a float that can depend on the order in which rows were added up. #}
{% macro float_noise(dialect, columns) %}
  {% set of_single, of_double = 1e-6, 1e-9 %}
  {% for column in columns if column.family == 'float' and column.type | lower not in ['double', 'double precision'] %}
    {% set is_wide = column.type | lower == 'float' and dialect.float_is_double %}
    {% if dex.read_type(column.type).size == [4] and not is_wide %}
      {{ return(of_single) }}
    {% endif %}
  {% endfor %}
  {{ return(of_double) }}
{% endmacro %}


{# SQL that is 1 where two values of a pair differ, and else 0. A null equals a null, and NaN equals NaN. #}
{% macro differs_sql(dialect, pair, one, other) %}
  {% set cases = [
    [one ~ ' = ' ~ other ~ ' or (' ~ one ~ ' is null and ' ~ other ~ ' is null)', 0],
  ] %}
  {% if pair.slack %}
    {% set x, y = (one, other) if pair.is_float else (dialect.float % one, dialect.float % other) %}
    {% do cases.append([x ~ ' <> ' ~ x ~ ' and ' ~ y ~ ' <> ' ~ y, 0]) %}
    {# Past this are infinity and NaN, and a subtraction may overflow. #}
    {% do cases.append(['not coalesce(abs(' ~ x ~ ') < 1e300 and abs(' ~ y ~ ') < 1e300, false)', 1]) %}
    {% if pair.counts_whole_numbers %}
      {% do cases.append([dex.is_exactly_whole_sql(x) ~ ' and ' ~ dex.is_exactly_whole_sql(y), 1]) %}
    {% endif %}
    {% set gap = 'abs(' ~ x ~ ' - ' ~ y ~ ')' %}
    {% set larger = 'greatest(abs(' ~ x ~ '), abs(' ~ y ~ '))' %}
    {% do cases.extend(dex.residue_cases(gap)) if pair.is_float %}
    {% do cases.append([gap ~ ' <= ' ~ dex.float_literal(pair.slack, 16) ~ ' * ' ~ larger, 0]) %}
  {% endif %}

  {% set whens = [] %}
  {% for condition, result in cases %}
    {% do whens.append('when ' ~ condition ~ ' then ' ~ result) %}
  {% endfor %}
  {{ return('case ' ~ whens | join(' ') ~ ' else 1 end') }}
{% endmacro %}


{# Sums of whole doubles of this size have no noise, so one second more in an epoch is a change. #}
{% macro is_exactly_whole_sql(value) %}
  {{ return('abs(' ~ value ~ ') < 1e14 and ' ~ value ~ ' = floor(' ~ value ~ ')') }}
{% endmacro %}


{# Where a sum cancels out, its noise is a share of its terms, and not of itself. Such a gap is a few of the terms' last
   bits, so it is a small multiple of a power of two, which a real change between small values is not. #}
{% macro residue_cases(gap) %}
  {% set always_noise, most_residue, most_bits = '1e-13', '1e-6', 12 %}
  {% set in_last_bits = gap ~ ' / power(2, floor(ln(' ~ gap ~ ') / ln(2)) - ' ~ most_bits ~ ')' %}
  {{ return([
    [gap ~ ' <= ' ~ always_noise, 0],
    ['case when ' ~ gap ~ ' < ' ~ most_residue ~ ' then ' ~ in_last_bits ~ ' = floor(' ~ in_last_bits ~ ') end', 0],
  ]) }}
{% endmacro %}


{# The sum of a column of numbers. It leaves out NaN, and values so large that they would overflow it. #}
{% macro finite_sum_sql(dialect, column) %}
  {% set as_float = dialect.float % column.sql %}
  {% set term = column.sql if column.family == 'decimal' else as_float %}
  {{ return('sum(case when abs(' ~ as_float ~ ') < 1e290 then ' ~ term ~ ' end)') }}
{% endmacro %}
