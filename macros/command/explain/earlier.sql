{# A check must not alarm by chance, so a fault's first periods can pass it. Once the fault is known, less proof will
   do: this is the case's window, widened over the periods just before it that show the fault too. #}
{% macro widened_window(case) %}
  {% set calendar = {'unit': case.window.unit, 'origin': case.window.start} %}
  {% set periods = dex.summed_periods(case.days.get('rows', []), calendar) %}
  {% set inside = dex.sum_of_days(periods | selectattr('number', 'ge', 0) | list) %}
  {% set past, first = periods | selectattr('number', 'lt', 0) | list, namespace(number=0) %}
  {% for period in past | reverse if inside.n %}
    {% if not dex.shows_the_fault(period, past[:loop.revindex0], inside, case.symptom.measure == 'test') %}
      {% break %}
    {% endif %}
    {% set first.number = period.number %}
  {% endfor %}
  {{ return(dict(case.window, start=dex.period_start(calendar, first.number))) }}
{% endmacro %}


{# Summed days as periods of this calendar, in order. Each is {number, n, x, xx}. #}
{% macro summed_periods(days, calendar) %}
  {% set by_number, periods = {}, [] %}
  {% for day in days %}
    {% set number = dex.period_of(calendar, dex.period_start(dex.day_calendar(), day.day)) %}
    {% do by_number.setdefault(number, []).append(day) %}
  {% endfor %}
  {% for number in by_number | sort %}
    {% do periods.append(dict(dex.sum_of_days(by_number[number]), number=number)) %}
  {% endfor %}
  {{ return(periods) }}
{% endmacro %}


{# Whether a period is nearer to the fault than to the periods of `history`, and further from them than they swing. #}
{% macro shows_the_fault(period, history, inside, is_test) %}
  {% set least_periods = 4 %}
  {% if history | length < least_periods %}
    {{ return(false) }}
  {% endif %}
  {% set past, swings = dex.sum_of_days(history), [] %}
  {% set usual, mean = past.x / past.n, period.x / period.n %}
  {% if (mean - inside.x / inside.n) | abs >= (mean - usual) | abs %}
    {{ return(false) }}
  {% endif %}

  {% for one in history %}
    {% do swings.append(one.n * (one.x / one.n - usual) ** 2 / (history | length - 1)) %}
  {% endfor %}
  {% set variance = [past.xx / past.n - usual ** 2, 1e-12] | max %}
  {% set burstiness = [swings | sum / variance, 1] | max %}
  {{ return(dex.run_surprise(period, past, past, is_test) / burstiness >= dex.chance_bar(1)) }}
{% endmacro %}
