{# The finding for the first of a column's samples whose null rate moved; else none. `then` has the baseline's
   statistics, for `all` rows and for the `newest`. A key may have no new null at all. #}
{% macro null_shift(relation, column, then, samples, settings, is_key) %}
  {% set was = then.all.nulls / then.all.rows %}
  {% set fills_late = dex.fills_late(then, settings) %}
  {% for sample in samples if sample.window == 'all' or not fills_late %}
    {% set rate = sample.nulls / sample.rows %}
    {% if (is_key and rate and not was) or dex.null_rate_moved(was, sample, settings) %}
      {{ return(dex.null_finding(relation, column, was, sample, is_key)) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# Whether the newest rows had yet to be filled at the baseline too, as with a delivery date. #}
{% macro fills_late(then, settings) %}
  {% if not then.newest %}
    {{ return(false) }}
  {% endif %}
  {% set was = then.all.nulls / then.all.rows %}
  {% set surplus = then.newest.nulls / then.newest.rows - was %}
  {{ return(surplus >= settings.null_rate_shift + 2 * dex.share_error(was, then.newest.rows)) }}
{% endmacro %}


{# A shift counts when it passes the setting, is too large for chance, and touches enough rows. Some rows alone are
   one of several looks at the column, so they need more of each, and only a rise counts. #}
{% macro null_rate_moved(was, sample, settings) %}
  {% set rate, is_whole = sample.nulls / sample.rows, sample.window == 'all' %}
  {% set shift = (rate - was) | abs if is_whole else rate - was %}
  {% set least_errors = 3 if is_whole else 4 %}
  {% if is_whole %}
    {% set least_rows = 0 if rate == 1 else 1.5 %}
  {% else %}
    {% set is_first_gap = rate == 1 and was < 0.01 %}
    {% set least_rows = 1.9 if is_first_gap else 5 %}
  {% endif %}
  {% set least_shift = [settings.null_rate_shift, least_errors * dex.share_error(was, sample.rows)] | max %}
  {{ return(shift > 0 and shift >= least_shift and shift * sample.rows >= least_rows) }}
{% endmacro %}


{% macro null_finding(relation, column, was, sample, is_key) %}
  {% set rate = sample.nulls / sample.rows %}
  {% if sample.window == 'all' and rate == 1 %}
    {% set severity = 'high' %}
  {% else %}
    {% set severity = 'medium' if rate > was else 'low' %}
  {% endif %}
  {% set counts = ' (' ~ dex.counted(sample.nulls) ~ ' of ' ~ dex.counted(sample.rows, 'row') ~ ')' %}
  {% set detail = ('The key ' if is_key) ~ column ~ ' is ' ~ dex.percent(rate) ~ ' null' ~ (sample.words or counts)
    ~ ', against ' ~ dex.percent(was) ~ ' before.' %}
  {% set data = {
    'null_fraction_before': dex.to_places(was, 6),
    'null_fraction_after': dex.to_places(rate, 6),
    'window': sample.window,
    'row_count': sample.rows,
  } %}
  {# An accepted rate comes back when it reaches another quarter. #}
  {{ return(dex.finding(
    'null_rate_changed', severity, relation.identifier, detail, data,
    column=column, exact=sample.window != 'inferred', variant=(rate * 4) | int,
  )) }}
{% endmacro %}
