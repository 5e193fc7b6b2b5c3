{# JSON text with each character outside ASCII written as Python's `json` writes it. #}
{% macro with_json_escapes(text) %}
  {% set pieces = [] %}
  {% for piece in modules.re.split('([^ -~])', text) %}
    {% if loop.index is odd %}
      {% do pieces.append(piece) %}
    {% else %}
      {% for unit in dex.utf16_units(dex.code_point(piece)) %}
        {% do pieces.append('\\u' ~ dex.four_hex_digits(unit)) %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return(pieces | join) }}
{% endmacro %}


{# Jinja has no `ord`, but `urlencode` spells out a character's UTF-8 bytes. #}
{% macro code_point(character) %}
  {% set bytes = (character | urlencode).split('%')[1:] %}
  {# The first byte starts with a mark of the length. Each later one holds six bits. #}
  {% set first_bits = {1: 7, 2: 5, 3: 4, 4: 3}[bytes | length] %}
  {% set point = namespace(number=bytes[0] | int(base=16) % 2 ** first_bits) %}
  {% for byte in bytes[1:] %}
    {% set point.number = point.number * 2 ** 6 + byte | int(base=16) % 2 ** 6 %}
  {% endfor %}
  {{ return(point.number) }}
{% endmacro %}


{% macro utf16_units(point) %}
  {% set high_surrogate, low_surrogate = 55296, 56320 %}
  {% set beyond = point - 2 ** 16 %}
  {{ return([point] if beyond < 0 else [high_surrogate + beyond // 2 ** 10, low_surrogate + beyond % 2 ** 10]) }}
{% endmacro %}


{% macro four_hex_digits(number) %}
  {% set digits = [] %}
  {% for place in [3, 2, 1, 0] %}
    {% do digits.append('0123456789abcdef'[number // 16 ** place % 16]) %}
  {% endfor %}
  {{ return(digits | join) }}
{% endmacro %}
