{# Plain operations whose usual spelling fails, or gives another answer, in the Jinja of dbt v2. Each is the same code
   on both. docs/development.md lists the spellings to avoid. #}

{# The positions of a list that grows while it is read: a `for` on v2 stops at the length that the list first had.
   The caller breaks at the list's end. This is the longest range that either Jinja allows. #}
{% macro positions() %}
  {{ return(range(100000)) }}
{% endmacro %}


{% macro is_list(value) %}
  {{ return(value is sequence and value is not string and value is not mapping) }}
{% endmacro %}


{# Equals keep their order, which `sort(reverse=true)` turns round on v2. #}
{% macro highest_first(items, attribute) %}
  {{ return(items | list | reverse | sort(attribute=attribute) | reverse | list) }}
{% endmacro %}


{# The other keys keep their order. On v2, `pop` moves the last key into the gap. #}
{% macro remove_keys(mapping, keys) %}
  {% for key in (mapping | list if keys else []) %}
    {% set value = mapping.pop(key) %}
    {% do mapping.update({key: value}) if key not in keys %}
  {% endfor %}
{% endmacro %}


{# A template with each `%(name)s` replaced by its value. #}
{% macro filled(template, values) %}
  {% set pieces = [] %}
  {% for piece in modules.re.split('%\\((\\w+)\\)s', template) %}
    {% do pieces.append(piece if loop.index is odd else values[piece]) %}
  {% endfor %}
  {{ return(pieces | join) }}
{% endmacro %}


{# A match of the whole text, or none. On v2, `fullmatch` gives up if the first alternative that fits is too short. #}
{% macro whole_match(pattern, text) %}
  {{ return(modules.re.match('(?:' ~ pattern ~ ')$', text)) }}
{% endmacro %}


{# A match of any of the patterns at the start of the text, or none. On v2, `match` holds only the first
   alternative to the start. #}
{% macro opening_match(patterns, text) %}
  {{ return(modules.re.match('(?:' ~ patterns | join('|') ~ ')', text)) }}
{% endmacro %}


{# The text that follows each match of a pattern, to the end. The pattern must not capture. #}
{% macro texts_after(pattern, text) %}
  {% set pieces, found = modules.re.split('(' ~ pattern ~ ')', text), [] %}
  {% for start in range(2, pieces | length, 2) %}
    {% do found.append(pieces[start:] | join) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A timedelta, to the second. On v2, one made from a fraction is zero. #}
{% macro time_span(days=0, hours=0) %}
  {{ return(modules.datetime.timedelta(seconds=(3600 * (24 * days + hours)) | round | int)) }}
{% endmacro %}


{# On v2, `min`, `max` and `sort` cannot order times. #}
{% macro earlier_time(one, other) %}
  {{ return(other if other < one else one) }}
{% endmacro %}


{# A finite number to so many significant digits, as {sign, figures, exponent}: 1250.5 to three is '125' and 3.
   A tie goes to the even digit. v2 has neither `%e` nor `%g`. #}
{% macro significant_figures(number, digits) %}
  {% set mantissa, _, power = (number | float | abs | string).partition('e') %}
  {% set whole, _, fraction = mantissa.partition('.') %}
  {% set figures = (whole ~ fraction).lstrip('0') %}
  {% if not figures %}
    {{ return({'sign': '', 'figures': '0' * digits, 'exponent': 0}) }}
  {% endif %}
  {% set kept, rest = figures[:digits].ljust(digits, '0') | int, figures[digits:].rstrip('0') %}
  {% set rounded = (kept + 1 if rest > '5' or (rest == '5' and kept is odd) else kept) | string %}
  {% set carried = rounded | length - digits %}
  {{ return({
    'sign': '-' if number < 0 else '',
    'figures': rounded[:digits],
    'exponent': power | int + figures | length - fraction | length - 1 + carried,
  }) }}
{% endmacro %}


{# As `%g` writes a number, with so many significant digits. #}
{% macro significant_text(number, digits) %}
  {% set text = number | float | string | lower %}
  {% if text in ['nan', 'inf', '-inf'] %}
    {{ return(text) }}
  {% endif %}
  {% set parts = dex.significant_figures(number, digits) %}
  {% set is_plain = parts.exponent >= -4 and parts.exponent < digits %}
  {% set before_point = parts.exponent + 1 if is_plain else 1 %}
  {% set figures = '0' * [1 - before_point, 0] | max ~ parts.figures %}
  {% set point = [before_point, 1] | max %}
  {% set mantissa = (figures[:point] ~ '.' ~ figures[point:]).rstrip('0').rstrip('.') %}
  {% set power = ('e-' if parts.exponent < 0 else 'e+') ~ '%02d' % (parts.exponent | abs) %}
  {{ return(parts.sign ~ mantissa ~ ('' if is_plain else power)) }}
{% endmacro %}


{# A SQL literal with an exponent, which makes it a float on every warehouse. #}
{% macro float_literal(number, digits) %}
  {% set text = dex.significant_text(number, digits) %}
  {{ return(text if 'e' in text else text ~ 'e0') }}
{% endmacro %}


{# A number, or its text, with a comma between thousands. #}
{% macro with_commas(number) %}
  {% set whole, point, fraction = (number | string).partition('.') %}
  {{ return(modules.re.sub('(\\d)(?=(?:\\d{3})+$)', '\\1,', whole) ~ point ~ fraction) }}
{% endmacro %}


{# The lines of a text, broken only at spaces. On v2, `wordwrap` also breaks at hyphens. #}
{% macro wrapped(text, width) %}
  {{ return(modules.re.findall('\\S(?:.{0,' ~ (width - 2) ~ '}\\S)?(?!\\S)|\\S+', text)) }}
{% endmacro %}
