{% macro values_rule() %}
  {{ return({
    'axis': 'values',
    'judges': ['value_drift'],
    'findings': {
      'null_rate_changed': {
        'example': '`email` is 100% null, or blank, in the 120 rows that arrived',
        'severity': 'Medium; high if the whole column is null; low if nulls fell',
        'advice': 'Check the loader\'s field mapping.',
        'about_column': true,
      },
      'value_scale_changed': {
        'example': '`amount_cents` is about 100 times smaller, or has turned zero or negative',
        'severity': 'Medium: a unit or a sign probably changed',
        'advice': 'Convert the rows, or the model.',
        'about_column': true,
        'shows_values': true,
      },
    },
  }) }}
{% endmacro %}


{# Values axis: null rates and scale, over all rows and over the newest ones alone. #}
{% macro value_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if before.rows and now.rows %}
    {% set settings = dex.settings_of(survey, now.identifier) %}
    {% for name, new in now.columns.items() if name in before.columns and new.nulls is number %}
      {% set old = before.columns[name] %}
      {% if dex.has_moved(old, new) or (now.rows != before.rows and (old.nulls or old.nonzero is number)) %}
        {% set then = {'all': dict(old, rows=before.rows), 'newest': dict(old.newest, **before.newest) if old.newest and before.newest.rows else none} %}
        {% set samples = dex.value_samples(survey, before, old, now, new) %}
        {% set keyed = [name] in before.grains | map(attribute='columns') %}
        {% do found.extend([dex.null_shift(now, name, then, samples, settings, keyed), dex.spoilt_values(now, name, then, samples) or dex.scale_shift(now, name, then, samples, settings)] | select) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro has_moved(old, new) %}
  {% for statistic in ['nulls', 'blanks', 'negatives', 'nonzero', 'log_mean'] if new.get(statistic) != old.get(statistic) %}
    {{ return(true) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# The sets of rows to judge a column on, each with `window`, `words`, `rows` and its statistics. #}
{% macro value_samples(survey, before, old, now, new) %}
  {% set samples = [dict(new, rows=now.rows, window='all', words='')] %}
  {% set gained, owner = now.rows - before.rows, survey.owners.get(now.identifier) %}
  {% set arrived = ' in the %s that arrived since the baseline' %}
  {% if now.arrived and now.arrived.rows and new.arrived %}
    {% do samples.append(dict(new.arrived, rows=now.arrived.rows, window='arrived', words=arrived % dex.counted(now.arrived.rows, 'row'))) %}
  {% endif %}
  {% if now.newest and now.newest.rows and new.newest %}
    {% do samples.append(dict(new.newest, rows=now.newest.rows, window='newest', words=' in the newest ' ~ dex.counted(now.newest.rows, 'row'))) %}
  {% endif %}

  {# New rows that no cursor tells apart are the difference of the totals, if the old rows stood
     still. That is a fair guess for a loaded table, and not for a model, which may aggregate. #}
  {% set nulls, nonzero = new.nulls - old.nulls, new.get('nonzero', 0) - old.get('nonzero', 0) %}
  {% if gained > [before.rows / 10000, now.get('arrived', {}).get('rows', 0)] | max and 0 <= nulls <= gained and not (owner and owner.kind == 'model') %}
    {% set shifted = 0 < nonzero <= gained and old.log_mean is number %}
    {% do samples.append({
      'window': 'inferred', 'words': arrived % dex.counted(gained, 'row'), 'rows': gained, 'nulls': nulls, 'nonzero': nonzero,
      'log_mean': (new.log_mean * new.nonzero - old.log_mean * old.nonzero) / nonzero if shifted else none,
    }) %}
  {% endif %}
  {{ return(samples) }}
{% endmacro %}


{# A shift counts when it passes the setting and is too large for chance. A column that the newest
   rows have yet to fill, such as a delivery date, is judged on all rows only. #}
{% macro null_shift(relation, column, then, samples, settings, keyed) %}
  {% set was = then.all.nulls / then.all.rows %}
  {% set fills_late = then.newest and then.newest.nulls / then.newest.rows - was >= settings.null_rate_shift + 2 * (was * (1 - was) / then.newest.rows) ** 0.5 %}
  {% for sample in samples if sample.window == 'all' or not fills_late %}
    {% set rate, whole = sample.nulls / sample.rows, sample.window == 'all' %}
    {% set shift = (rate - was) | abs if whole else rate - was %}
    {% set clear = shift >= [settings.null_rate_shift, (3 if whole else 4) * (was * (1 - was) / sample.rows) ** 0.5] | max %}
    {% set enough = shift * sample.rows >= (1.5 if whole else 1.9 if rate == 1 and was < 0.01 else 5) or (whole and rate == 1) %}
    {% if shift and ((clear and enough) or (keyed and not was)) %}
      {% set severity = 'high' if whole and rate == 1 else 'medium' if rate > was else 'low' %}
      {{ return(dex.finding(
        'null_rate_changed', severity, relation.identifier,
        ('The key ' if keyed) ~ column ~ ' is ' ~ dex.percent(rate) ~ ' null' ~ (sample.words or ' (' ~ dex.counted(sample.nulls) ~ ' of ' ~ dex.counted(sample.rows, 'row') ~ ')')
          ~ ', against ' ~ dex.percent(was) ~ ' before.',
        {'null_fraction_before': was | round(6), 'null_fraction_after': rate | round(6), 'window': sample.window, 'row_count': sample.rows},
        column=column, exact=sample.window != 'inferred', variant=(rate * 4) | int,
      )) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# Compares geometric means. Where young rows were always unlike the rest, as with a lifetime value,
   new rows must be far from both. Of several samples, the one that moved most gives the true factor. #}
{% macro scale_shift(relation, column, then, samples, settings) %}
  {% set e, moved = 2.718281828459045, [] %}
  {% set young = then.newest.log_mean if then.newest and then.newest.log_mean is number else then.all.get('log_mean') %}
  {% for sample in samples if then.all.log_mean is number and sample.log_mean is number %}
    {% set shift, whole = sample.log_mean - then.all.log_mean, sample.window == 'all' %}
    {% set least = shift | abs if whole else [shift | abs, (sample.log_mean - young) | abs] | min / (2 if (young - then.all.log_mean) | abs > 0.7 else 1) %}
    {% if (whole or sample.nonzero > 1) and least < 700 and e ** least >= settings.scale_factor and least >= 4 * then.all.log_spread / sample.nonzero ** 0.5 %}
      {% do moved.append([(shift | abs) * (1.25 if whole else 1.1 if sample.window == 'arrived' else 1), loop.index, shift, sample]) %}
    {% endif %}
  {% endfor %}
  {% if not moved %}
    {{ return(none) }}
  {% endif %}
  {% set shift, sample = (moved | max)[2:] %}
  {% set before, after = e ** then.all.log_mean, e ** [then.all.log_mean + shift, 700] | min %}
  {{ return(dex.finding(
    'value_scale_changed', 'medium', relation.identifier,
    column ~ ' is about ' ~ dex.rounded(e ** (shift | abs)) ~ ' times ' ~ ('larger' if shift > 0 else 'smaller') ~ sample.words
      ~ ': a typical value went from ' ~ dex.rounded(before) ~ ' to ' ~ dex.rounded(after) ~ '.',
    {'typical_before': '%.6g' | format(before) | float, 'typical_after': '%.6g' | format(after) | float, 'factor': '%.4g' | format(e ** shift) | float, 'window': sample.window, 'row_count': sample.rows},
    column=column, exact=sample.window != 'inferred', variant=shift > 0,
  )) }}
{% endmacro %}
