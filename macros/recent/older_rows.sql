{# The stage that takes the rows before each window to be as the baseline had them. It adds their counts to those of
   the window, so that every rule judges a whole relation. #}
{% macro add_older_rows(survey) %}
  {% for before, now in dex.measured_pairs(survey) if now.recent and not now.recent.has_older_rows %}
    {% do now.recent.update({'has_older_rows': true}) %}
    {% set older_rows = before.rows - before.recent.rows %}
    {% do now.update({'rows': now.rows + older_rows}) %}
    {% for arrival in now.get('arrivals', []) %}
      {% do arrival.update({
        'earlier_rows': arrival.earlier_rows + older_rows,
        'older_rows': arrival.older_rows + older_rows,
      }) %}
    {% endfor %}
    {% for grain in now.grains if grain.rows is number %}
      {% do grain.update({'rows': grain.rows + older_rows}) %}
    {% endfor %}
    {% do dex.add_older_periods(before, now) if now.history %}
    {% for name, column in now.columns.items() if name in before.columns %}
      {% do dex.add_older_values(before.columns[name], column) %}
    {% endfor %}
  {% endfor %}
  {% for join in survey.joins.values() if join.rows is number and not join.has_older_rows %}
    {% do dex.add_older_matches(survey, join) if survey.relations[join.child].recent %}
  {% endfor %}
  {{ return([]) }}
{% endmacro %}


{# Only a join that was clean is judged on a window, so each older row with a key has one parent. #}
{% macro add_older_matches(survey, join) %}
  {% set before = survey.baseline.relations[join.child] %}
  {% set nulls = [] %}
  {% for name in join.columns %}
    {% do nulls.append((before.columns[name].recent or {}).get('nulls', 0)) %}
  {% endfor %}
  {% set older = survey.baseline.joins[join.id].rows - (before.recent.rows - nulls | max) %}
  {% do join.update({'rows': join.rows + older, 'joined': join.joined + older, 'has_older_rows': true}) %}
{% endmacro %}


{% macro add_older_periods(before, now) %}
  {% set history = before.history %}
  {% set first_read = dex.hours_between(history.start, now.recent.since) // (24 * history.days) %}
  {% for period, rows in history.periods.items() if period | int < first_read %}
    {% do now.history.periods.update({period: rows}) %}
  {% endfor %}
{% endmacro %}


{# `old` has the baseline's statistics of all rows, and `old.recent` those of the window. #}
{% macro add_older_values(old, column) %}
  {% set then = old.recent or {} %}
  {% if column.nonzero is number and then.nonzero is number %}
    {% set values = old.nonzero - then.nonzero + column.nonzero %}
    {% set logs = dex.sum_of_logs(old) - dex.sum_of_logs(then) + dex.sum_of_logs(column) %}
    {% do column.update({'log_mean': (logs / values) | round(6) if values > 0 else none}) %}
  {% endif %}
  {% for count in ['nulls', 'blanks', 'negatives', 'nonzero'] if column[count] is number %}
    {% set older = old[count] - then[count] if then[count] is number else none %}
    {% do column.update({count: none if older is none else column[count] + older}) %}
  {% endfor %}
  {% for label, rows in (old.categories.items() if column.categories is mapping else []) %}
    {% set older = rows - then.get('categories', {}).get(label, 0) %}
    {% do column.categories.update({label: column.categories.get(label, 0) + older}) if older > 0 %}
  {% endfor %}
{% endmacro %}


{% macro sum_of_logs(statistics) %}
  {{ return(statistics.log_mean * statistics.nonzero if statistics.nonzero else 0) }}
{% endmacro %}
