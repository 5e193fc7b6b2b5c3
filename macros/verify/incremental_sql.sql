{# The probes that compare three sets of rows: those that an incremental model's table holds (`held`), those that a
   full refresh gives (`full`), and those that its next run would take (`next`). #}

{# {side: a FROM item}. #}
{% macro increment_sides(increment) %}
  {{ return({
    'held': increment.plan.table,
    'full': '(\n' ~ increment.full_sql.rstrip().rstrip(';') ~ '\n) as dex_full',
    'next': '(\n' ~ increment.next_sql.rstrip().rstrip(';') ~ '\n) as dex_next',
  }) }}
{% endmacro %}


{# {sql, real, literal}: a row's position, the test that it is no placeholder, and the template for a bound. #}
{% macro increment_position(survey, plan) %}
  {% if not plan.is_timed %}
    {{ return({'sql': plan.position.sql, 'real': plan.position.sql ~ ' is not null', 'literal': '%s'}) }}
  {% endif %}
  {% set clock = dex.clock_sql(survey, plan.position) %}
  {{ return({'sql': clock.time, 'real': clock.real, 'literal': survey.dialect.timestamp % "'%s'"}) }}
{% endmacro %}


{# Where each side begins, and where a full refresh ends. A row dated in the future does not move that end. #}
{% macro increment_bounds_probe(survey, increment) %}
  {% set plan = increment.plan %}
  {% set position = dex.increment_position(survey, plan) %}
  {% set selects, fields = [], [] %}
  {% for side, source in dex.increment_sides(increment).items() %}
    {% set items = "'" ~ side ~ "' as dex_side, " ~ position.sql ~ ' as dex_position' %}
    {% do selects.append('select ' ~ items ~ ' from ' ~ source ~ ' where ' ~ position.real) %}
    {% set first = "min(case when dex_side = '" ~ side ~ "' then dex_position end)" %}
    {% do fields.append([plan.bounds, side ~ '_first', 'text', first]) %}
  {% endfor %}

  {% set newest = "max(case when dex_side = 'full' then dex_position end)" %}
  {% if plan.is_timed %}
    {# Two days ahead, so that no time zone's today counts as the future. #}
    {% set future = position.literal % (modules.datetime.date.today() + modules.datetime.timedelta(days=2)) %}
    {% set newest_past = "max(case when dex_side = 'full' and dex_position < " ~ future ~ ' then dex_position end)' %}
    {% set newest = 'coalesce(' ~ newest_past ~ ', ' ~ newest ~ ')' %}
  {% endif %}
  {% do fields.append([plan.bounds, 'newest', 'text', newest]) %}
  {% set source = '(' ~ selects | join('\nunion all\n') ~ ') as t' %}
  {{ return(dict(dex.probe(survey, [], fields, source), label=plan.label)) }}
{% endmacro %}


{# {recent, retained, overwritten}: tests of a row. It is `recent` in the window. It is `retained` if the source
   still has all of its time. It is `overwritten` if the next run would replace its whole period. #}
{% macro increment_window(survey, plan) %}
  {% set position = dex.increment_position(survey, plan) %}
  {% set bounds = {} %}
  {% for name, text in plan.bounds.items() if text %}
    {% do bounds.update({name: dex.parse_time(text) if plan.is_timed else text | int}) %}
  {% endfor %}
  {# A century reaches back past any real row, and stays within the calendar. #}
  {% set width = dex.time_span(days=[plan.width, 36500] | min) if plan.is_timed else plan.width %}
  {% set window = {
    'recent': position.sql ~ ' > ' ~ position.literal % (bounds.newest - width),
    'retained': '1 = 1',
    'overwritten': '1 = 0',
  } %}
  {% if 'held_first' in bounds and bounds.held_first < bounds.full_first %}
    {% do window.update({'retained': position.sql ~ ' > ' ~ position.literal % plan.bounds.full_first}) %}
  {% endif %}
  {% if plan.replaces_periods and 'next_first' in bounds %}
    {% do window.update({'overwritten': position.sql ~ ' >= ' ~ position.literal % bounds.next_first}) %}
  {% endif %}
  {{ return(window) }}
{% endmacro %}


{# A column as the table would store it, in a form that every side can share. #}
{% macro stored_value(dialect, column) %}
  {% if column.expression %}
    {{ return(column.sql) }}
  {% elif column.family in ['integer', 'decimal', 'float', 'date', 'timestamp', 'instant'] %}
    {{ return(dex.cast_sql(dialect, column.sql, column.type)) }}
  {% endif %}
  {{ return(dex.as_text(dialect, column)) }}
{% endmacro %}


{# The rows of all three sides. Whatever the next run takes counts, in the window or not. Where a row's time moves,
   the table may hold it under an older one. #}
{% macro increment_rows_sql(survey, increment) %}
  {% set plan = increment.plan %}
  {% set window = dex.increment_window(survey, plan) %}
  {% set items = [] %}
  {% for name, test in window.items() %}
    {% do items.append('case when ' ~ test ~ ' then 1 else 0 end as dex_' ~ name) %}
  {% endfor %}
  {% for column in plan.identity %}
    {% do items.append(dex.stored_value(survey.dialect, column) ~ ' as dex_key_' ~ loop.index) %}
  {% endfor %}
  {% for column in plan['values'] %}
    {% do items.append(dex.stored_value(survey.dialect, column) ~ ' as dex_value_' ~ loop.index) %}
  {% endfor %}
  {% set version = dex.stored_value(survey.dialect, plan.version) if plan.version else '1' %}
  {% do items.append(version ~ ' as dex_version') %}

  {% set selects = [] %}
  {% for side, source in dex.increment_sides(increment).items() %}
    {% set is_whole = side == 'next' or (side == 'held' and plan.rows_move) %}
    {% set filter = '' if is_whole else ' where ' ~ window.recent %}
    {% do selects.append("select '" ~ side ~ "' as dex_side, " ~ items | join(', ') ~ ' from ' ~ source ~ filter) %}
  {% endfor %}
  {{ return(selects | join('\nunion all\n')) }}
{% endmacro %}


{# One row for each identity, with how many rows each side has of it, and a summary of each side's values. #}
{% macro increment_groups_sql(survey, increment) %}
  {% set plan = increment.plan %}
  {% set keys, items = [], [] %}
  {% for column in plan.identity %}
    {% do keys.append('dex_key_' ~ loop.index) %}
  {% endfor %}
  {% for column in plan['values'] %}
    {% set number = loop.index %}
    {% set is_fraction = column.family in ['decimal', 'float'] %}
    {% set value = (survey.dialect.float if is_fraction else '%s') % ('dex_value_' ~ number) %}
    {% for side in ['held', 'full'] %}
      {% set own = "case when dex_side = '" ~ side ~ "' and dex_recent = 1 then " ~ value ~ ' end' %}
      {% do items.append(('sum' if is_fraction else 'max') ~ '(' ~ own ~ ') as ' ~ side ~ '_' ~ number) %}
    {% endfor %}
  {% endfor %}
  select
    sum(case when dex_side = 'held' then dex_recent else 0 end) as held_rows,
    sum(case when dex_side = 'held' then 1 - dex_recent else 0 end) as older_rows,
    sum(case when dex_side = 'full' then 1 else 0 end) as full_rows,
    sum(case when dex_side = 'next' then 1 else 0 end) as next_rows,
    max(case when dex_side = 'next' then 0 else dex_retained end) as is_retained,
    count(distinct case when dex_side = 'held' then dex_version end) as held_versions,
    max(dex_overwritten) as is_overwritten
    {% for item in items %}, {{ item }}{% endfor %}
  from ({{ dex.increment_rows_sql(survey, increment) }}) as dex_rows
  group by {{ keys | join(', ') }}
{% endmacro %}


{# The test that the table and a full refresh disagree on a column. A sum's last digits depend on the order of its
   terms, so fractions may differ by a share that is above that noise for their precision. #}
{% macro stale_value_test(dialect, column, number) %}
  {% set held, full = 'held_' ~ number, 'full_' ~ number %}
  {% set differs = '(' ~ dex.filled(dialect.differs, {'a': held, 'b': full}) ~ ')' %}
  {% if column.family not in ['decimal', 'float'] %}
    {{ return(differs) }}
  {% endif %}
  {% set may_be_single = column.type | lower in ['real', 'float', 'float4', 'float32'] %}
  {% set noise = '1e-5' if may_be_single else '1e-10' %}
  {% set is_close = 'abs(' ~ held ~ ' - ' ~ full ~ ') <= ' ~ noise ~ ' * (1 + abs(' ~ full ~ '))' %}
  {{ return('(' ~ differs ~ ' and case when ' ~ is_close ~ ' then 0 else 1 end = 1)') }}
{% endmacro %}


{# Counts the rows on which the table and a full refresh disagree, and that the next run would not mend. #}
{% macro increment_comparison_probe(survey, increment) %}
  {% set plan = increment.plan %}
  {% set untouched = 'is_overwritten = 0' ~ (' and next_rows = 0' if plan.replaces_keys else '') %}
  {% set settled = untouched ~ ' and is_retained = 1' %}
  {% set matched = settled ~ ' and held_rows = full_rows' %}
  {% set lacking = 'full_rows - held_rows - older_rows - next_rows' %}
  {% set repeated = settled ~ ' and full_rows > 0' %}
  {% set explained = 'case when held_versions > full_rows then held_versions else full_rows end' %}

  {% set fields = [] %}
  {% set stale_tests = ['(held_rows = 0 and older_rows > 0 and ' ~ untouched ~ ')'] %}
  {% for column in plan['values'] %}
    {% set test = '(' ~ matched ~ ' and ' ~ dex.stale_value_test(survey.dialect, column, loop.index) ~ ')' %}
    {% do stale_tests.append(test) %}
    {% do fields.append([column, 'stale_rows', 'count', 'sum(case when ' ~ test ~ ' then full_rows end)']) %}
  {% endfor %}

  {% for name, test, rows in [
    ['expected', '1 = 1', 'full_rows'],
    ['pending', '1 = 1', 'next_rows'],
    ['missing', lacking ~ ' > 0', lacking],
    ['surplus', settled ~ ' and full_rows = 0', 'held_rows'],
    ['duplicated', repeated ~ ' and held_rows > ' ~ explained, 'held_rows - ' ~ explained],
    ['versions', repeated ~ ' and held_versions > full_rows', 'held_versions - full_rows'],
    ['stale', stale_tests | join(' or '), 'full_rows'],
  ] %}
    {% do fields.append([plan.counts, name, 'count', 'sum(case when ' ~ test ~ ' then ' ~ rows ~ ' end)']) %}
  {% endfor %}
  {% set source = '(' ~ dex.increment_groups_sql(survey, increment) ~ ') as t' %}
  {{ return(dict(dex.probe(survey, [], fields, source), label=plan.label)) }}
{% endmacro %}
