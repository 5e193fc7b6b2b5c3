{# Rows are matched by stacking both relations and grouping them. Unlike a join, that takes a null for equal to a null,
   and every warehouse can do it by hashing. #}

{# A FROM item with the rows of both relations: `dex_side`, which is 'a' or 'b', and each of `pairs` by its alias. #}
{% macro stacked_sql(comparison, pairs) %}
  {% set selects = [] %}
  {% for side in ['a', 'b'] %}
    {% set items = ["'" ~ side ~ "' as dex_side"] %}
    {% for pair in pairs %}
      {% do items.append(pair['sql_' ~ side] ~ ' as ' ~ pair.alias) %}
    {% endfor %}
    {% do selects.append('select ' ~ items | join(', ') ~ ' from ' ~ comparison[side].sql) %}
  {% endfor %}
  {{ return('(' ~ selects | join('\nunion all\n') ~ ') as dex_stacked') }}
{% endmacro %}


{# A FROM item with a row for each value of `groups` in `stacked`. `dex_in_a` and `dex_in_b` count each side's rows in
   it, and each of the `compared` pairs has its value on each side, as <alias>_a and <alias>_b. #}
{% macro grouped_sql(stacked, groups, compared) %}
  {% set items = groups | list %}
  {% for side in ['a', 'b'] %}
    {% set on_side = "case when dex_side = '" ~ side ~ "' then " %}
    {% do items.append('count(' ~ on_side ~ '1 end) as dex_in_' ~ side) %}
    {% for pair in compared %}
      {% do items.append('max(' ~ on_side ~ pair.alias ~ ' end) as ' ~ pair.alias ~ '_' ~ side) %}
    {% endfor %}
  {% endfor %}
  {% set grouping = ' group by ' ~ groups | join(', ') if groups else '' %}
  {{ return('(select ' ~ items | join(', ') ~ ' from ' ~ stacked ~ grouping ~ ') as dex_grouped') }}
{% endmacro %}


{# A matching is a `source`, as `grouped_sql` gives it; its `compared` pairs; and SQL for how many rows of a group are
   `only_a` and `only_b`. This one matches rows that are exactly equal in `key`. #}
{% macro exact_matching(comparison, key, compared) %}
  {% set stacked = dex.stacked_sql(comparison, key + compared) %}
  {{ return({
    'source': dex.grouped_sql(stacked, key | map(attribute='alias') | list, compared),
    'compared': compared,
    'only_a': 'case when dex_in_a > dex_in_b then dex_in_a - dex_in_b else 0 end',
    'only_b': 'case when dex_in_b > dex_in_a then dex_in_b - dex_in_a else 0 end',
  }) }}
{% endmacro %}


{# Matches whole rows, where some numbers need only be close. Rounding would part two values on either side of a
   boundary, so each column's values are sorted into runs of close neighbours instead. Rows with the same runs are
   paired off in order. A long run can join values that are far apart, so each two rows are then compared. #}
{% macro close_matching(dialect, comparison) %}
  {% set pairs = comparison.columns.values() | list %}
  {% set loose = pairs | selectattr('slack') | list %}
  {% set exact = pairs | rejectattr('slack') | map(attribute='alias') | list %}
  {% set partition = 'partition by ' ~ exact | join(', ') ~ ' ' if exact else '' %}

  {% set neighbours, runs, run_names = [], [], [] %}
  {% for pair in loose %}
    {% set window = ' over (' ~ partition ~ 'order by ' ~ pair.alias ~ ')' %}
    {% set starts_run = dex.differs_sql(dialect, pair, pair.alias, pair.alias ~ '_before') %}
    {% do neighbours.append('lag(' ~ pair.alias ~ ')' ~ window ~ ' as ' ~ pair.alias ~ '_before') %}
    {# Redshift wants a frame, and has only `rows`. So among equal values, the one that starts a run comes first.
       https://docs.aws.amazon.com/redshift/latest/dg/c_Window_functions.html #}
    {% set so_far = partition ~ 'order by ' ~ pair.alias ~ ', ' ~ starts_run ~ ' desc rows unbounded preceding' %}
    {% set run = 'case when ' ~ pair.alias ~ ' is not null then sum(' ~ starts_run ~ ') over (' ~ so_far ~ ') end' %}
    {% do runs.append(run ~ ' as ' ~ pair.alias ~ '_run') %}
    {% do run_names.append(pair.alias ~ '_run') %}
  {% endfor %}

  {% set values = (['dex_side'] + pairs | map(attribute='alias') | list) | join(', ') %}
  {% set groups = exact + run_names %}
  {% set numbered %}(
    select {{ values }}, {{ run_names | join(', ') }}, row_number() over (
      partition by dex_side, {{ groups | join(', ') }} order by {{ loose | map(attribute='alias') | join(', ') }}
    ) as dex_place
    from (
      select {{ values }}, {{ runs | join(', ') }}
      from (
        select {{ values }}, {{ neighbours | join(', ') }} from {{ dex.stacked_sql(comparison, pairs) }}
      ) as dex_sorted
    ) as dex_runs
  ) as dex_numbered{% endset %}

  {% set is_unmatched = 'dex_in_a <> dex_in_b or ' ~ dex.any_differs_sql(dialect, loose) %}
  {{ return({
    'source': dex.grouped_sql(numbered, groups + ['dex_place'], loose),
    'compared': loose,
    'only_a': 'case when ' ~ is_unmatched ~ ' then dex_in_a else 0 end',
    'only_b': 'case when ' ~ is_unmatched ~ ' then dex_in_b else 0 end',
  }) }}
{% endmacro %}


{# SQL over a matching's source that is 1 where a compared pair differs between the sides, and else 0. #}
{% macro sides_differ_sql(dialect, pair) %}
  {{ return(dex.differs_sql(dialect, pair, pair.alias ~ '_a', pair.alias ~ '_b')) }}
{% endmacro %}


{# The condition, over a matching's source, that one of `pairs` differs between the sides. #}
{% macro any_differs_sql(dialect, pairs) %}
  {% set conditions = [] %}
  {% for pair in pairs %}
    {% do conditions.append(dex.sides_differ_sql(dialect, pair) ~ ' = 1') %}
  {% endfor %}
  {{ return('(' ~ (conditions | join(' or ') or '1 = 0') ~ ')') }}
{% endmacro %}
