{# The time column by which a window cuts a source, or none. A declared one always counts. One is guessed only for
   the larger sources, since cutting a list of customers by when they joined would orphan their orders. #}
{% macro window_column(survey, relation) %}
  {% set least_share_of_the_largest = 0.25 %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {% if declared %}
    {{ return(declared) }}
  {% endif %}

  {% set sizes = [0] %}
  {% for node in survey.nodes.values() if node.kind == 'source' and node.identifier in survey.relations %}
    {% do sizes.append(survey.relations[node.identifier].row_estimate or 0) %}
  {% endfor %}
  {% if (relation.row_estimate or 0) < sizes | max * least_share_of_the_largest %}
    {{ return(none) }}
  {% endif %}

  {% set unmeasured = {} %}
  {% for name, column in relation.columns.items() %}
    {% do unmeasured.update({name: dict(column, nulls=0)}) %}
  {% endfor %}
  {% set clock = dex.choose_clock(survey, dict(relation, rows=0, columns=unmeasured)) %}
  {{ return(relation.columns[clock.column] if clock else none) }}
{% endmacro %}


{# The window ends at the source's newest row, not today: a development copy is often old. Undated rows stay in. #}
{% macro newest_days(survey, relation, column, days) %}
  {% set time = dex.clock_sql(survey, column).time %}
  {% set now = dex.time_literal(survey.dialect, dex.utc_now()) %}
  {% set found = {} %}
  {% set newest = [found, 'newest', 'text', 'max(case when ' ~ time ~ ' <= ' ~ now ~ ' then ' ~ time ~ ' end)'] %}
  {% do dex.run_batch([dex.probe(survey, [], [newest], relation.sql)]) %}
  {% if not found.newest %}
    {{ return(none) }}
  {% endif %}

  {% set since = (dex.parse_time(found.newest) - modules.datetime.timedelta(days=days - 1)).date().isoformat() %}
  {% set start = dex.time_literal(survey.dialect, since ~ ' 00:00:00') %}
  {{ return({'condition': time ~ ' >= ' ~ start ~ ' or ' ~ time ~ ' is null', 'since': since}) }}
{% endmacro %}
