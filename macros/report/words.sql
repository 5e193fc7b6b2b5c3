{# Numbers and lists, as a finding's sentence spells them. #}

{% macro counted(number, noun=none) %}
  {{ return(dex.with_commas(number) ~ (' ' ~ noun ~ ('' if number == 1 else 's') if noun else '')) }}
{% endmacro %}


{% macro percent(fraction) %}
  {{ return(dex.rounded(100 * fraction) ~ '%') }}
{% endmacro %}


{% macro times(factor) %}
  {{ return(('%.3fx' if factor > 1 and factor < 1.1 else '%.2fx') % (factor | float)) }}
{% endmacro %}


{# Three significant digits. #}
{% macro rounded(number) %}
  {% set short = dex.significant_text(number, 3) %}
  {{ return(dex.with_commas(short | float | int) if number | abs >= 100 and number | abs < 1e15 else short) }}
{% endmacro %}


{% macro duration(hours) %}
  {% if hours >= 48 %}
    {{ return(dex.counted(dex.nearest_integer(hours / 24), 'day')) }}
  {% elif hours >= 2 %}
    {{ return(dex.counted(dex.nearest_integer(hours), 'hour')) }}
  {% endif %}
  {{ return(dex.counted(dex.nearest_integer(hours * 60), 'minute')) }}
{% endmacro %}


{# "a, b and c", or "a, b, c and 4 more". #}
{% macro listed(names, most=3) %}
  {% set shown = names[:most] + [(names | length - most) ~ ' more'] if names | length > most + 1 else names %}
  {{ return(shown[:-1] | join(', ') ~ ' and ' ~ shown[-1] if shown | length > 1 else shown | join) }}
{% endmacro %}


{# Canonical code with its usual spacing back. #}
{% macro shown_code(code) %}
  {{ return('`' ~ modules.re.sub("('[^']*')| (?=[(),.])|(?<=[(.]) ", '\\1', code) ~ '`' if code else 'nothing') }}
{% endmacro %}
