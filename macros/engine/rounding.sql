{# Python's `round` and `%g`, digit for digit. v2 has no `%g`, and its `round` takes a half away from zero. #}

{% macro rounded_as_python(number, places) %}
  {% set _, point, fraction = (number | string).partition('.') %}
  {% if not point or fraction.rstrip('0') | length <= places %}
    {{ return(number) }}
  {% endif %}
  {% set sign = '-' if number < 0 else '' %}
  {{ return((sign ~ dex.rounded_figures(number, places) ~ 'e' ~ -places) | float) }}
{% endmacro %}


{% macro general_notation(number, digits) %}
  {% set text = number | float | string | lower %}
  {% if text in ['nan', 'inf', '-inf'] or number == 0 %}
    {{ return('0' if number == 0 else text) }}
  {% endif %}
  {% set whole, fraction = text.lstrip('-').split('.') %}
  {% set places = digits - ((whole ~ fraction).lstrip('0') | length - fraction | length) %}
  {% set figures = dex.rounded_figures(number, places) %}
  {% set exponent = figures | length - places - 1 %}

  {% set least_plain_exponent = -4 %}
  {% set is_plain = exponent >= least_plain_exponent and exponent < digits %}
  {% set before_point = exponent + 1 if is_plain else 1 %}
  {% set padded = '0' * [1 - before_point, 0] | max ~ figures %}
  {% set point = [before_point, 1] | max %}
  {% set mantissa = (padded[:point] ~ '.' ~ padded[point:]).rstrip('0').rstrip('.') %}
  {% set power = ('e-' if exponent < 0 else 'e+') ~ '%02d' % (exponent | abs) %}
  {{ return(('-' if number < 0 else '') ~ mantissa ~ ('' if is_plain else power)) }}
{% endmacro %}


{# The figures of a number that is rounded to so many places: 12.56 to one is '126'. v2 writes no exponents. #}
{% macro rounded_figures(number, places) %}
  {% set size = number | float | abs %}
  {% set whole, fraction = (size | string).split('.') %}
  {% set cut = whole | length + places %}
  {% set figures = (whole ~ fraction).ljust(cut, '0') %}
  {% set kept, rest = figures[:cut] | int, figures[cut:].rstrip('0') %}
  {% set excess = dex.excess_over_its_text(size, figures, fraction | length) if rest == '5' else 0 %}
  {% set rounds_up = rest > '5' or (rest == '5' and (excess > 0 or (excess == 0 and kept is odd))) %}
  {{ return((kept + 1 if rounds_up else kept) | string) }}
{% endmacro %}


{# The float that is written 2.675 is a little less than that. The sign of the answer says which way one is off.
   It is split in two halves, each of which can be scaled with no error. #}
{% macro excess_over_its_text(size, figures, places) %}
  {% set spread = size * (2 ** 27 + 1) %}
  {% set high_bits = spread - (spread - size) %}
  {% set scale = ('1e' ~ places) | float %}
  {{ return((high_bits * scale - figures | float) + (size - high_bits) * scale) }}
{% endmacro %}
