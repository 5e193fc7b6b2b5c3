{# A surprise is a squared number of standard deviations, or a statistic on the same scale. #}

{# The surprise that chance passes once in 200 times, when the best of this many `tries` is taken. #}
{% macro chance_bar(tries) %}
  {% set false_alarms = 0.005 %}
  {{ return(dex.deviations_for(false_alarms / [tries, 1] | max) ** 2) }}
{% endmacro %}


{# The G-test of the table [[a, b], [c, d]], which holds up better than chi-squared where counts are small. #}
{% macro table_surprise(a, b, c, d) %}
  {% set total, terms = a + b + c + d, [] %}
  {% set cells = [[a, a + b, a + c], [b, a + b, b + d], [c, c + d, a + c], [d, c + d, b + d]] %}
  {% for observed, row, column in cells if observed > 0 %}
    {% do terms.append(observed * dex.logarithm(observed * total / (row * column))) %}
  {% endfor %}
  {{ return(2 * terms | sum) }}
{% endmacro %}


{# Jinja has no logarithm, so a small power stands in for one. #}
{% macro logarithm(number) %}
  {% set tiny = 1e-6 %}
  {{ return((number ** tiny - number ** -tiny) / (2 * tiny)) }}
{% endmacro %}
