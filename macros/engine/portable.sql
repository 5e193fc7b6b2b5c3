{# Plain operations whose usual spelling fails, or gives another answer, in the Jinja of dbt v2. Each is the same code
   on both. tests/test_portable_jinja.py lists the spellings to avoid. #}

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


{# As `findall` for a pattern with several groups, which on v2 gives match objects. #}
{% macro groups_of_each(pattern, text, groups) %}
  {% set pieces, found = modules.re.split(pattern, text), [] %}
  {% for start in range(1, pieces | length, groups + 1) %}
    {% do found.append(pieces[start:start + groups]) %}
  {% endfor %}
  {{ return(found) }}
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


{% macro nearest_integer(number) %}
  {{ return(dex.to_places(number, 0) | int) }}
{% endmacro %}


{# The exponent of a number that is written with one figure before the point: 3 for 1250.5. #}
{% macro exponent_of(number) %}
  {% set mantissa, _, power = dex.significant_text(number, 7).lstrip('-').partition('e') %}
  {% set whole, _, fraction = mantissa.partition('.') %}
  {% set figures = (whole ~ fraction).lstrip('0') %}
  {{ return(power | int + figures | length - fraction | length - 1 if figures else 0) }}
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
