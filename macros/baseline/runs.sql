{# A series is {period number: value}. The file holds it in runs, {first number: [values]}, which is a third as long.
   Format 1 has no runs: each number has its one value. #}

{# A relation's or a column's record, with each of its series passed through the macro `convert`. #}
{% macro with_series(record, convert) %}
  {% set converted = {} %}
  {% if record.history is mapping %}
    {% set history = dex.with_converted(record.history, ['periods'], convert) %}
    {% if history.blocks is mapping %}
      {% do history.update({'blocks': dex.with_converted(history.blocks, ['rows'], convert)}) %}
    {% endif %}
    {% do converted.update({'history': history}) %}
  {% endif %}
  {% if record.totals is mapping %}
    {% do converted.update({'totals': dex.with_converted(record.totals, ['sums', 'nulls'], convert)}) %}
  {% endif %}
  {{ return(dict(record, **converted) if converted else record) }}
{% endmacro %}


{% macro with_converted(holder, keys, convert) %}
  {% set copy = dict(holder) %}
  {% for key in keys if holder[key] is mapping %}
    {% do copy.update({key: dex[convert](holder[key])}) %}
  {% endfor %}
  {{ return(copy) }}
{% endmacro %}


{% macro series_in_runs(series) %}
  {% set numbers = series | map('int') | sort %}
  {% set starts = [] %}
  {% for number in numbers if (number - 1) | string not in series %}
    {% do starts.append(numbers.index(number)) %}
  {% endfor %}
  {% set runs = {} %}
  {% for start, end in zip(starts, starts[1:] + [numbers | length]) %}
    {% set values = [] %}
    {% for key in numbers[start:end] | map('string') %}
      {% do values.append(series[key]) %}
    {% endfor %}
    {% do runs.update({numbers[start] | string: values}) %}
  {% endfor %}
  {{ return(runs) }}
{% endmacro %}


{% macro series_from_runs(runs) %}
  {% set series = {} %}
  {% for first, run in runs.items() %}
    {% set values = run if run is sequence else [run] %}
    {% set numbers = range(first | int, first | int + values | length) %}
    {% do series.update(dict(zip(numbers | map('string') | list, values))) %}
  {% endfor %}
  {{ return(series) }}
{% endmacro %}
