{# The statements of one stage, as [{probes, sql}]. #}
{% macro list_statements(survey, stage) %}
  {% set statements = [] %}
  {% for probes in dex.list_batches(survey, stage) %}
    {% do statements.append({'probes': probes, 'sql': dex.batch_sql(probes)}) %}
  {% endfor %}
  {{ return(statements) }}
{% endmacro %}


{# One statement for the probes. Planning a view can take longer than reading it, so a small one that the statement
   names twice is read once. #}
{% macro batch_sql(probes) %}
  {% if probes[0].shared %}
    {{ return(dex[probes[0].shared.statement](probes)) }}
  {% endif %}
  {% set views = probes | map(attribute='shares') | select | list %}
  {% set selects, cte_names = [], {} %}
  {% for probe in probes %}
    {% set view = probe.shares %}
    {# A probe's own view is counted in both terms, so a single use adds up to two. #}
    {% if view and views.count(view) + probe.sql.count(view) > 2 %}
      {% set name = cte_names.setdefault(view, 'dex_view_' ~ cte_names | length) %}
      {% set sql = probe.sql.replace(view, name) %}
    {% else %}
      {% set sql = probe.sql %}
    {% endif %}
    {% do selects.append('select ' ~ loop.index0 ~ ' as probe, ' ~ sql) %}
  {% endfor %}
  {% set ctes = [] %}
  {% for view, name in cte_names.items() %}
    {% do ctes.append(name ~ ' as materialized (select * from ' ~ view ~ ')') %}
  {% endfor %}
  {% set opening = 'with ' ~ ctes | join(',\n') ~ '\n' if ctes else '' %}
  {{ return(opening ~ selects | join('\nunion all\n')) }}
{% endmacro %}


{# Records what came of a statement: its rows, the failure that stopped it, or that the budget ended first. #}
{% macro record_probes(survey, probes, rows, failure, unpaid) %}
  {% if unpaid %}
    {% for probe in probes %}
      {% do dex.record_unpaid(survey, probe) %}
    {% endfor %}
  {% elif failure is not none %}
    {% for probe in probes %}
      {% do dex.record_failure(survey, probe, failure) %}
    {% endfor %}
  {% else %}
    {% do dex.fill_probes(probes, rows) %}
  {% endif %}
{% endmacro %}
