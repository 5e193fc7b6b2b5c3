{# The finding for a column whose geometric mean moved; else none. Of several samples, the one that moved most gives
   the true factor, but a wider one wins when it is close. #}
{% macro scale_shift(relation, column, then, samples, settings) %}
  {% set preference = {'all': 1.25, 'arrived': 1.1} %}
  {% set moved = [] %}
  {% for sample in samples if then.all.log_mean is number and sample.log_mean is number %}
    {% if dex.scale_moved(then, sample, settings) %}
      {% set shift = (sample.log_mean - then.all.log_mean) | abs %}
      {% do moved.append([shift * preference.get(sample.window, 1), loop.index, sample]) %}
    {% endif %}
  {% endfor %}
  {{ return(dex.scale_finding(relation, column, then.all, (moved | max)[-1]) if moved else none) }}
{% endmacro %}


{# Where young rows were always unlike the rest, as with a lifetime value, new rows must be far from both. #}
{% macro scale_moved(then, sample, settings) %}
  {% set log_of_two, least_errors = 0.7, 4 %}
  {% set shift = (sample.log_mean - then.all.log_mean) | abs %}
  {% if sample.window != 'all' %}
    {% set young = then.newest.log_mean if then.newest and then.newest.log_mean is number else then.all.log_mean %}
    {% set young_rows_differ = (young - then.all.log_mean) | abs > log_of_two %}
    {% set shift = [shift, (sample.log_mean - young) | abs] | min / (2 if young_rows_differ else 1) %}
  {% endif %}
  {% set has_values = sample.window == 'all' or sample.nonzero > 1 %}
  {% set is_large = dex.exponential(shift) >= settings.scale_factor %}
  {{ return(has_values and is_large and shift >= least_errors * then.all.log_spread / sample.nonzero ** 0.5) }}
{% endmacro %}


{% macro scale_finding(relation, column, old, sample) %}
  {% set shift = sample.log_mean - old.log_mean %}
  {% set before, after = dex.exponential(old.log_mean), dex.exponential(sample.log_mean) %}
  {% set detail = column ~ ' is about ' ~ dex.rounded(dex.exponential(shift | abs))
    ~ ' times ' ~ ('larger' if shift > 0 else 'smaller') ~ sample.words
    ~ ': a typical value went from ' ~ dex.rounded(before) ~ ' to ' ~ dex.rounded(after) ~ '.' %}
  {% set data = {
    'typical_before': dex.significant_text(before, 6) | float,
    'typical_after': dex.significant_text(after, 6) | float,
    'factor': dex.significant(dex.exponential(shift)),
    'window': sample.window,
    'row_count': sample.rows,
  } %}
  {{ return(dex.finding(
    'value_scale_changed', 'medium', relation.identifier, detail, data,
    column=column, exact=sample.window != 'inferred', variant=shift > 0,
  )) }}
{% endmacro %}


{# e to a power, kept within what a float holds. #}
{% macro exponential(power) %}
  {% set e, largest_power = 2.718281828459045, 700 %}
  {{ return(e ** [[power, largest_power] | min, -largest_power] | max) }}
{% endmacro %}
