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


{# Values axis: a column's null rate and scale over all rows. Where no period was judged, the newest rows are also
   compared on their own. #}
{% macro value_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if before.rows and now.rows %}
    {% for name, new in now.columns.items() if name in before.columns and new.nulls is number %}
      {% set old = before.columns[name] %}
      {% set rates_moved = now.rows != before.rows and (old.nulls or old.nonzero is number) %}
      {% if old.nulls is number and (rates_moved or dex.has_moved(old, new)) %}
        {% do found.extend(dex.column_value_drift(survey, before, now, name)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro has_moved(old, new) %}
  {% for statistic in ['nulls', 'blanks', 'negatives', 'nonzero', 'log_mean'] %}
    {% if new.get(statistic) != old.get(statistic) %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{% macro column_value_drift(survey, before, now, name) %}
  {% set old, settings = before.columns[name], dex.settings_of(survey, now.identifier) %}
  {% set then = {
    'all': dict(old, rows=before.rows),
    'newest': dict(old.newest, **before.newest) if old.newest and before.newest.rows else none,
  } %}
  {% set samples = dex.value_samples(survey, before, now, name) %}
  {% set is_key = [name] in before.grains | map(attribute='columns') %}
  {% set found = [
    dex.null_shift(now, name, then, samples, settings, is_key),
    dex.spoilt_values(now, name, then, samples) or dex.scale_shift(now, name, then, samples, settings),
  ] | select | list %}

  {# A period's own finding says more, unless the whole column is spoilt. #}
  {% set has_incident = found and now.periods and now.periods.rows
    and dex.period_incidents(before, now) | selectattr('topic', 'eq', 'values of ' ~ name) | first %}
  {{ return(found | selectattr('severity', 'eq', 'high') | list if has_incident else found) }}
{% endmacro %}


{# The sets of rows to judge a column on, each with `window`, `words`, `rows` and its statistics. #}
{% macro value_samples(survey, before, now, name) %}
  {% set new = now.columns[name] %}
  {% set samples = [dict(new, rows=now.rows, window='all', words='')] %}
  {% if now.periods %}
    {{ return(samples) }}
  {% endif %}
  {% if now.arrived and now.arrived.rows and new.arrived %}
    {% set words = dex.arrived_words(now.arrived.rows) %}
    {% do samples.append(dict(new.arrived, rows=now.arrived.rows, window='arrived', words=words)) %}
  {% endif %}
  {% if now.newest and now.newest.rows and new.newest %}
    {% set words = ' in the newest ' ~ dex.counted(now.newest.rows, 'row') %}
    {% do samples.append(dict(new.newest, rows=now.newest.rows, window='newest', words=words)) %}
  {% endif %}
  {{ return(samples + dex.inferred_samples(survey, before, now, name)) }}
{% endmacro %}


{# New rows that no cursor tells apart are the difference of the totals, if the old rows stood still. That is a fair
   guess for a loaded table, and not for a model, which may aggregate. #}
{% macro inferred_samples(survey, before, now, name) %}
  {# Below this share of the table, the rounding of the stored mean would swamp the difference. #}
  {% set least_gain = 0.0001 %}
  {% set old, new = before.columns[name], now.columns[name] %}
  {% set gained, nulls = now.rows - before.rows, new.nulls - old.nulls %}
  {% set told_apart = now.get('arrived', {}).get('rows', 0) %}
  {% set is_model = survey.owners.get(now.identifier, {}).kind == 'model' %}
  {% if is_model or gained <= [before.rows * least_gain, told_apart] | max or nulls < 0 or nulls > gained %}
    {{ return([]) }}
  {% endif %}

  {% set nonzero = new.get('nonzero', 0) - old.get('nonzero', 0) %}
  {% set has_scale = nonzero > 0 and nonzero <= gained and old.log_mean is number %}
  {{ return([{
    'window': 'inferred',
    'words': dex.arrived_words(gained),
    'rows': gained,
    'nulls': nulls,
    'nonzero': nonzero,
    'log_mean': (new.log_mean * new.nonzero - old.log_mean * old.nonzero) / nonzero if has_scale else none,
  }]) }}
{% endmacro %}


{% macro arrived_words(rows) %}
  {{ return(' in the ' ~ dex.counted(rows, 'row') ~ ' that arrived since the baseline') }}
{% endmacro %}


{# The standard error of a share among this many rows. #}
{% macro share_error(share, rows) %}
  {{ return((share * (1 - share) / rows) ** 0.5) }}
{% endmacro %}
