{# Totals of measures over the settled past. `history.blocks` is {start, days, rows}, and a column's `totals` is
   {exponent, sums, nulls}. `rows`, `sums` and `nulls` go by block number. A sum is a whole number of units of ten to
   the `exponent`, so that the order in which floats were added does not show. #}

{# A snapshot's probes for the totals of a relation that has a history. #}
{% macro first_totals_probes(survey, relation) %}
  {% set measures = relation.columns.values() | selectattr('nonzero') | list %}
  {% if not measures %}
    {{ return([]) }}
  {% endif %}
  {% set blocks = dex.choose_blocks(relation) %}
  {% do relation.history.update({'blocks': blocks}) %}
  {% set days = dex.hours_between(relation.clock.first, relation.clock.last) / 24 %}
  {% for column in measures %}
    {% set values_a_block = column.nonzero / [days / blocks.days, 1] | max %}
    {% do column.update({'totals': {'exponent': dex.unit_exponent(column, values_a_block)}}) %}
  {% endfor %}
  {{ return(dex.totals_probes(survey, relation, measures)) }}
{% endmacro %}


{# Whole weeks from a Monday: one to a block, or more where the past is long or the rows are few. #}
{% macro choose_blocks(relation) %}
  {% set most_blocks, least_rows = 60, 5 %}
  {% set start = dex.period_floor('week', dex.parse_time(relation.history.start)) %}
  {% set weeks = (dex.parse_time(relation.history.end) - start).days / 7 %}
  {% set count = [most_blocks, [relation.rows // least_rows, 1] | max] | min %}
  {{ return({'start': start.date().isoformat(), 'days': 7 * (weeks / count) | round(0, 'ceil') | int}) }}
{% endmacro %}


{# The power of ten that leaves a typical block's total with seven digits. #}
{% macro unit_exponent(column, values_a_block) %}
  {% set digits, widest = 7, 100 %}
  {% set typical_total = dex.exponential([column.log_mean, 2 * widest] | min) * values_a_block %}
  {% set exponent = dex.exponent_of(typical_total) - digits + 1 %}
  {{ return([exponent, -widest] | max) }}
{% endmacro %}


{% macro totals_probes(survey, relation, measures) %}
  {% set columns_a_probe = 25 %}
  {% set dialect, history = survey.dialect, relation.history %}
  {% set clock = dex.clock_sql(survey, dex.time_column(survey, relation, relation.clock)) %}
  {% set is_settled = clock.real ~ ' and ' ~ clock.time ~ ' < ' ~ dex.time_literal(dialect, history.end) %}
  {% set probes = [] %}
  {% for chunk in measures | batch(columns_a_probe) %}
    {% set inputs = [dex.span_number_sql(dialect, history.blocks, clock.time) ~ ' as dex_block'] %}
    {% set totals = ['dex_block as label', 'count(*) as n'] %}
    {% set fields = [dex.counts_field(survey, history.blocks, 'rows')] %}
    {% for column in chunk %}
      {% set value, sum, nulls = 'dex_value_' ~ loop.index, 'sum_' ~ loop.index, 'nulls_' ~ loop.index %}
      {% do inputs.append(dex.summable_sql(dialect, column) ~ ' as ' ~ value) %}
      {% do totals.append(dex.block_total_sql(dialect, value, column.totals.exponent) ~ ' as ' ~ sum) %}
      {% do totals.append('nullif(count(*) - count(' ~ value ~ '), 0) as ' ~ nulls) %}
      {% do fields.append(dex.block_field(dialect, column.totals, 'sums', sum)) %}
      {% do fields.append(dex.block_field(dialect, column.totals, 'nulls', nulls)) %}
    {% endfor %}
    {% set rows = 'select ' ~ inputs | join(', ') ~ ' from ' ~ relation.sql ~ ' where ' ~ is_settled %}
    {% set source = '(select ' ~ totals | join(', ') ~ ' from (' ~ rows ~ ') as r group by dex_block) as t' %}
    {% do probes.append(dex.probe(survey, [relation], fields, source)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# Like `counts_field`, over the column `alias` in place of `n`. A block where that is null is left out. #}
{% macro block_field(dialect, into, key, alias) %}
  {{ return([into, key, 'counts', modules.re.sub('\\bn\\b', alias, dialect.counts)]) }}
{% endmacro %}


{# A column as a float. NaN, infinity and what could overflow a sum count as null. #}
{% macro summable_sql(dialect, column) %}
  {% set size = dex.size_sql(dialect, column) %}
  {{ return('case when ' ~ size ~ ' < 1e100 then ' ~ dialect.float % column.sql ~ ' end') }}
{% endmacro %}


{# A block's total in units; null where so few values make it that it would tell one. #}
{% macro block_total_sql(dialect, value, exponent) %}
  {% set least_values, largest = 3, '1000000000000000000' %}
  {# Money often ends in exactly half a unit, where the last bit of a float would decide the rounding. #}
  {% set nearly_half = 0.4987 %}
  {% set units = 'sum(' ~ value ~ ') / 1e' ~ exponent | int %}
  {% set total = 'case when count(case when ' ~ value ~ ' <> 0 then 1 end) between 1 and ' ~ (least_values - 1)
    ~ ' then null'
    ~ ' when abs(' ~ units ~ ') >= ' ~ largest ~ ' then sign(' ~ units ~ ') * ' ~ largest
    ~ ' else floor(' ~ units ~ ' + ' ~ nearly_half ~ ') end' %}
  {{ return(dialect.bigint % total) }}
{% endmacro %}


{# The stage that takes totals again, only for columns whose statistics over the whole table moved. #}
{% macro list_total_checks(survey) %}
  {% set probes = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.rows and now.history and now.clock.last %}
    {% set moved = [] %}
    {% for name, column in now.columns.items() if column.nonzero is number and name in before.columns %}
      {% set old = before.columns[name] %}
      {% if old.nonzero and dex.has_moved(old, column) %}
        {% if old.totals and before.history.blocks %}
          {% do column.update({'totals': {'exponent': old.totals.exponent}}) %}
          {% do moved.append(column) %}
        {% else %}
          {% set why = 'The baseline holds none. A new snapshot would add them, and show amounts that are restated.' %}
          {% do survey.suppressed.update({'past totals of ' ~ now.identifier: why}) %}
        {% endif %}
      {% endif %}
    {% endfor %}
    {% if moved %}
      {% do now.history.update({'blocks': dict(before.history.blocks, rows={})}) %}
      {% do probes.extend(dex.totals_probes(survey, now, moved)) %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}
