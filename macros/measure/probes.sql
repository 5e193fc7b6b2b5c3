{# A probe is one row of aggregates, packed into one text value so that probes of any shape can share
   a statement. A field is [dict to fill, key, kind, SQL]; `reads` lists the relations scanned. The kinds are `count`,
   `float`, `number` (kept exact), `text`, `json`, and `counts`, which `counts_field` makes. #}
{% macro probe(survey, reads, fields, source) %}
  {% set dialect = survey.dialect %}
  {% set rows = dex.likely_rows(survey, reads[0]) if reads else 0 %}
  {# A view up to this size is cheaper to hold than to plan twice. #}
  {% set is_shared = survey.shares_views and rows > 0 and rows <= 1000000 and reads[0].type == 'view' %}
  {% set payload = dex.packed_sql(dialect, fields | map('last')) ~ ' as payload' %}
  {{ return({
    'shares': reads[0].sql if is_shared else none,
    'reads': reads | map(attribute='identifier') | unique | list,
    'weight': rows,
    'fields': fields,
    'sql': payload ~ (' from ' ~ source if source else '') ~ dialect.get('settings', ''),
  }) }}
{% endmacro %}


{# A probe of any number of rows, each of which is added to `into.rows` as a dict. `kinds` is {name: kind}, in order.
   Its `sql` is only a part: the caller adds `shared`, whose `statement` macro puts probes of one `key` together. #}
{% macro table_probe(survey, relation, into, kinds, sql) %}
  {% set fields = [] %}
  {% for name, kind in kinds.items() %}
    {% do fields.append([{}, name, kind, '']) %}
  {% endfor %}
  {{ return({
    'shares': none,
    'reads': [relation.identifier],
    'weight': dex.likely_rows(survey, relation),
    'fields': fields,
    'sql': sql,
    'rows_go_to': into,
  }) }}
{% endmacro %}


{% macro likely_rows(survey, relation) %}
  {% set known = survey.baseline.get('relations', {}).get(relation.identifier, {}).get('rows') %}
  {{ return(relation.rows or relation.row_estimate or known or 0) }}
{% endmacro %}


{# The values as one text, separated by `|`. #}
{% macro packed_sql(dialect, values) %}
  {% set row, texts = dialect.row, [] %}
  {% for value in values %}
    {% do texts.append(row.value % value) %}
  {% endfor %}
  {{ return(row.open ~ texts | join(row.separator) ~ row.close) }}
{% endmacro %}


{# The field for {label: count} over a subquery with the columns `label` and `n`. #}
{% macro counts_field(survey, into, key) %}
  {% if 'counts' not in survey.dialect %}
    {% set pair = dbt.concat(["'\"'", survey.dialect.text % 'label', "'\":'", survey.dialect.text % 'n']) %}
    {% do survey.dialect.update({'counts': dbt.listagg(pair, "','", 'order by label') | trim}) %}
  {% endif %}
  {{ return([into, key, 'counts', survey.dialect.counts]) }}
{% endmacro %}
