{# Probes for the row count and for column statistics. `wanted` holds [column, statistics] pairs, the statistics among
   'nulls', 'distinct', 'range', 'furthest', 'scale', 'blanks', 'length', 'content' and 'shapes'. With a `window`
   ({name, where}), only those rows are read, and results go under that name. #}
{% macro statistics_probes(survey, relation, wanted, window=none) %}
  {% set rows = relation.sql ~ (' where ' ~ window.where if window else '') %}
  {% set probes = [] %}
  {# Fifty columns keep a statement well inside every limit on the size of a select list. #}
  {% for chunk in wanted | batch(50) | list or [[]] %}
    {% set fields = [[relation.setdefault(window.name, {}) if window else relation, 'rows', 'count', 'count(*)']] %}
    {% set inputs = ['1 as one'] %}
    {% for column, statistics in chunk if not column.opaque %}
      {% set into = column.setdefault(window.name, {}) if window else column %}
      {% do dex.add_statistics(survey.dialect, column, statistics, 'c' ~ loop.index, into, inputs, fields) %}
    {% endfor %}
    {% set matches_patterns = 'shapes' in chunk | map('last') | sum(start=[]) %}
    {% set ending = dex.evaluate_once() if matches_patterns else '' %}
    {% set source = '(select ' ~ inputs | join(', ') ~ ' from ' ~ rows ~ ending ~ ') as t' %}
    {% do probes.append(dex.probe(survey, [relation], fields, source)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# Appends one column's per-row expressions to `inputs`, and its aggregates to `fields`. #}
{% macro add_statistics(dialect, column, statistics, alias, into, inputs, fields) %}
  {% do inputs.append((dialect.utc % column.sql if column.family == 'instant' else column.sql) ~ ' as ' ~ alias) %}
  {% do fields.append([into, 'nulls', 'count', 'count(*) - count(' ~ alias ~ ')']) %}
  {% if 'distinct' in statistics %}
    {% set distinct = 'count(distinct %s)' if column.exact else dialect.distinct_estimate %}
    {% do fields.append([into, 'distinct', 'count', distinct % alias]) %}
  {% endif %}
  {% if 'range' in statistics %}
    {% do dex.add_range(dialect, column, alias, into, fields) %}
  {% endif %}
  {% if 'furthest' in statistics %}
    {% do fields.append([into, 'furthest', 'text', dex.furthest_time_sql(alias)]) %}
  {% endif %}
  {% if 'scale' in statistics %}
    {% do dex.add_scale(dialect, column, alias, into, inputs, fields) %}
  {% endif %}
  {% if 'blanks' in statistics %}
    {% do fields.append([into, 'blanks', 'count', 'count(case when ' ~ dialect.text % alias ~ " = '' then 1 end)"]) %}
  {% endif %}
  {% if 'length' in statistics %}
    {# On Redshift a mean of integers is one too: https://docs.aws.amazon.com/redshift/latest/dg/r_AVG.html #}
    {% set length = dialect.float % ('length(' ~ dialect.text % alias ~ ')') %}
    {% do fields.append([into, 'length', 'float', 'avg(' ~ length ~ ')']) %}
  {% endif %}
  {% if 'content' in statistics and dialect.matches %}
    {% do dex.add_content_counts(dialect, column, alias, inputs, fields) %}
  {% endif %}
  {% if 'shapes' in statistics and dialect.matches %}
    {% do dex.add_shape_counts(dialect, column, alias, inputs, fields) %}
  {% endif %}
{% endmacro %}


{% macro add_range(dialect, column, alias, into, fields) %}
  {% set finite = alias %}
  {% if column.family in dialect.unbounded %}
    {# NaN sorts above every number, so one comparison leaves out both it and infinity. #}
    {% set limit = '1e300' if column.family == 'decimal' else dialect.float % '1e300' %}
    {% set finite = 'case when abs(' ~ alias ~ ') < ' ~ limit ~ ' then ' ~ alias ~ ' end' %}
  {% endif %}
  {% set kind = 'number' if column.family in ['integer', 'decimal', 'float'] else 'text' %}
  {% do fields.extend([[into, 'min', kind, 'min(' ~ finite ~ ')'], [into, 'max', kind, 'max(' ~ finite ~ ')']]) %}
{% endmacro %}


{# Logarithms cannot overflow, shrug off outliers, and turn a change of unit into a plain shift. #}
{% macro add_scale(dialect, column, alias, into, inputs, fields) %}
  {% set size, log = dex.size_sql(dialect, column), alias ~ '_log' %}
  {% set has_logarithm = size ~ ' > 1e-300 and ' ~ size ~ ' < 1e300' %}
  {% set logarithm = 'ln(abs(' ~ dialect.float % column.sql ~ '))' %}
  {% do inputs.append('case when ' ~ has_logarithm ~ ' then ' ~ logarithm ~ ' end as ' ~ log) %}
  {% do fields.extend([
    [into, 'negatives', 'count', 'count(case when ' ~ alias ~ ' < 0 then 1 end)'],
    [into, 'nonzero', 'count', 'count(' ~ log ~ ')'],
    [into, 'log_mean', 'float', 'avg(' ~ log ~ ')'],
    [into, 'log_spread', 'float', 'stddev_pop(' ~ log ~ ')'],
  ]) %}
{% endmacro %}


{# A number without its sign. A decimal with no bounds stays one, since it may not fit a float. #}
{% macro size_sql(dialect, column) %}
  {% set may_overflow = column.family == 'decimal' and 'decimal' in dialect.unbounded %}
  {{ return('abs(' ~ (column.sql if may_overflow else dialect.float % column.sql) ~ ')') }}
{% endmacro %}


{# The statistics that fit a column's type. One flagged as personal data gets none that tell a value,
   and its shapes need no counting. #}
{% macro statistics_for(column) %}
  {% set statistics = {
    'integer': ['distinct', 'range', 'scale'],
    'decimal': ['distinct', 'range', 'scale'],
    'float': ['distinct', 'range', 'scale'],
    'date': ['distinct', 'range'],
    'timestamp': ['distinct', 'range'],
    'instant': ['distinct', 'range'],
    'text': ['distinct', 'blanks', 'length', 'shapes'],
    'uuid': ['distinct'],
    'boolean': ['distinct'],
    'json': ['shapes'],
    'nested': ['shapes'],
  }.get(column.family, []) %}
  {% set barred = ['shapes'] if column.pii else [] %}
  {% if dex.is_flagged(column) %}
    {% do barred.extend(['range', 'scale']) %}
  {% elif dex.is_identifier(column) %}
    {% do barred.append('scale') %}
  {% endif %}
  {{ return(['nulls'] + statistics | reject('in', barred) | list) }}
{% endmacro %}


{# A profile needs no scale, but looks at what text holds, and counts a small table's values exactly. #}
{% macro profile_statistics(survey, relation, column) %}
  {% set statistics = dex.statistics_for(column) | reject('eq', 'scale') | list %}
  {% set most_rows_counted_exactly = 200000 %}
  {% set is_small = relation.row_estimate is number and relation.row_estimate <= most_rows_counted_exactly %}
  {% set is_always_exact = survey.dialect.distinct_estimate == 'count(distinct %s)' %}
  {% do column.update({'exact': 'distinct' in statistics and (is_small or is_always_exact)}) %}
  {{ return(statistics + (['content'] if column.family == 'text' else [])) }}
{% endmacro %}


{# What a check measures again: exactly what the baseline holds for the column. #}
{% macro statistics_like(before, column) %}
  {% if before.nonzero is number and column.family in ['integer', 'decimal', 'float'] %}
    {{ return(['nulls', 'scale']) }}
  {% elif before.blanks is number and column.family == 'text' %}
    {{ return(['nulls', 'blanks']) }}
  {% endif %}
  {{ return(['nulls']) }}
{% endmacro %}
