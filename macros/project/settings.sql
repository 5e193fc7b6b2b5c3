{# Every setting under `vars: dex:`, with its default. docs/settings.md explains each. #}
{% macro default_settings() %}
  {{ return({
    'accepted': [],
    'exclude': [],
    'schema_naming': 'layered',
    'store': 'file',
    'sensitivity': 'medium',
    'holidays': [],
    'show_labels': false,
    'baseline_max_age_days': 30,
    'results_max_age_hours': 24,
    'rows_fall_low': 0.01,
    'rows_fall_medium': 0.1,
    'rows_fall_high': 0.5,
    'rows_growth': 0.1,
    'rows_spike': 2,
    'stale_after_hours': 48,
    'settle_days': 3,
    'period_shift': 0.1,
    'fanout_high': 2,
    'orphans_medium': 0.005,
    'orphans_high': 0.5,
    'null_rate_shift': 0.05,
    'scale_factor': 5,
    'max_categories': 50,
    'recent_min_rows': 100000,
    'incremental_window_days': 14,
  }) }}
{% endmacro %}


{# The project's settings over the defaults. Unknown keys are added to `warnings`. #}
{% macro read_settings(warnings) %}
  {% set given = var('dex', none) or {} %}
  {% if given is not mapping %}
    {% do dex.refuse('configuration', '`vars: dex:` must be a mapping of settings.') %}
  {% endif %}
  {% set settings = dex.override_settings(dex.default_settings(), given, 'vars.dex') %}
  {% for key in given if key not in settings %}
    {% do warnings.append('vars.dex.' ~ key ~ ' is not a setting, and was ignored.') %}
  {% endfor %}
  {% if settings.store not in ['file', 'table'] %}
    {% do dex.refuse('configuration', 'vars.dex.store must be `file` or `table`.') %}
  {% endif %}
  {% for entry in settings.accepted if entry is not mapping or not entry.id or not entry.reason %}
    {% do dex.refuse('configuration', 'Each entry of vars.dex.accepted needs an `id` and a `reason`.') %}
  {% endfor %}
  {% for entry in settings.accepted if entry.id is not string %}
    {% do dex.refuse('configuration', 'In vars.dex.accepted, each `id` must be text.') %}
  {% endfor %}
  {% for entry in settings.accepted if entry.fingerprint and entry.severity not in dex.severities() %}
    {% do dex.refuse('configuration', 'In vars.dex.accepted, ' ~ entry.id ~ ' needs a `severity`.') %}
  {% endfor %}
  {{ return(settings) }}
{% endmacro %}


{# A copy of `settings` with the keys that `given` sets, each checked against its default's type. #}
{% macro override_settings(settings, given, place) %}
  {% set merged = settings.copy() %}
  {% for key, value in given.items() if key in settings and value is not none %}
    {% if key == 'sensitivity' %}
      {% if value not in ['low', 'medium', 'high'] and (value is not number or value is boolean or value <= 0) %}
        {% do dex.refuse('configuration', place ~ '.sensitivity must be low, medium, high, or a number above 0.') %}
      {% endif %}
    {% elif key == 'holidays' and dex.is_list(value) %}
      {% for day in value if not modules.re.fullmatch('(\\d{4}-)?(0\\d|1[0-2])-[0-3]\\d', day | string) %}
        {% do dex.refuse('configuration', place ~ '.holidays has `' ~ day ~ '`. Write 2025-11-27, or 12-25.') %}
      {% endfor %}
    {% elif settings[key] is boolean %}
      {% do dex.refuse('configuration', place ~ '.' ~ key ~ ' must be true or false.') if value is not boolean %}
    {% elif settings[key] is number and (value is not number or value is boolean or value < 0) %}
      {% do dex.refuse('configuration', place ~ '.' ~ key ~ ' must be a number, zero or more.') %}
    {% elif settings[key] is string and value is not string %}
      {% do dex.refuse('configuration', place ~ '.' ~ key ~ ' must be text.') %}
    {% elif dex.is_list(settings[key]) and not dex.is_list(value) %}
      {% do dex.refuse('configuration', place ~ '.' ~ key ~ ' must be a list.') %}
    {% endif %}
    {% do merged.update({key: value}) %}
  {% endfor %}
  {{ return(merged) }}
{% endmacro %}
