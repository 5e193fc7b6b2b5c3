{# A probe is one row of aggregates, packed into one text value so that probes of any shape can share
   a statement. A field is [dict to fill, key, kind, SQL]; `reads` lists the relations scanned. #}
{% macro probe(survey, reads, fields, source) %}
  {% set row = survey.dialect.row %}
  {% set values = [] %}
  {% for field in fields %}
    {% do values.append(row.value % field[3]) %}
  {% endfor %}
  {% set known = survey.baseline.get('relations', {}).get(reads[0].identifier, {}).get('rows') if reads else none %}
  {% set rows = (reads[0].rows or reads[0].row_estimate or known or 0) if reads else 0 %}
  {{ return({
    'shares': reads[0].sql if survey.shares_views and 0 < rows <= 1000000 and reads[0].type == 'view' else none,
    'reads': reads | map(attribute='identifier') | unique | list,
    'weight': rows,
    'fields': fields,
    'sql': row.open ~ values | join(row.separator) ~ row.close ~ ' as payload' ~ (' from ' ~ source if source else '') ~ survey.dialect.get('settings', ''),
  }) }}
{% endmacro %}


{# A probe of several rows, which fills `into[key]` with a dict for each. A column is [name, kind, SQL]. #}
{% macro table_probe(survey, relation, into, key, columns, source) %}
  {% set fields = [] %}
  {% for name, kind, sql in columns %}
    {% do fields.append([{}, name, kind, sql]) %}
  {% endfor %}
  {{ return(dict(dex.probe(survey, [relation], fields, source), table=[into, key])) }}
{% endmacro %}


{# The probes of one stage, in batches that each make one statement. A statement's parts hold their
   memory together, so large scans share it with fewer others. #}
{% macro list_batches(survey, stage) %}
  {% set batches = [] %}
  {% set size = namespace(characters=0, rows=0) %}
  {% for probe in dex[stage](survey) %}
    {% if not batches or batches[-1] | length == survey.dialect.batch or size.characters + probe.sql | length > 200000 or size.rows + probe.weight > 4000000 %}
      {% do batches.append([]) %}
      {% set size.characters = 0 %}
      {% set size.rows = 0 %}
    {% endif %}
    {% do batches[-1].append(probe) %}
    {% set size.rows = size.rows + probe.weight %}
    {% set size.characters = size.characters + probe.sql | length %}
  {% endfor %}
  {{ return(batches) }}
{% endmacro %}


{# Runs the probes as one statement, and fills their fields. #}
{% macro run_batch(probes) %}
  {% do dex.fill_probes(probes, dex.fetch_rows(dex.batch_sql(probes))) %}
{% endmacro %}


{% macro fill_probes(probes, rows) %}
  {% for number, payload in rows %}
    {% set probe = probes[number | int] %}
    {% if probe.table %}
      {% set into, key = probe.table %}
      {% do into.setdefault(key, []).append({}) %}
      {% do dex.fill_fields(probe.fields, payload, into[key][-1]) %}
    {% else %}
      {% do probe.update({'payload': payload}) %}
      {% do dex.fill_fields(probe.fields, payload) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# Each value goes to its field's own dict, or else to `row`. Only the last may hold the separator. #}
{% macro fill_fields(fields, payload, row=none) %}
  {% for (into, key, kind, _), text in zip(fields, (payload or '').split('|', fields | length - 1)) %}
    {% if kind == 'count' %}
      {% set value = text | int %}
    {% elif kind == 'counts' %}
      {% set value = fromjson('{' ~ text ~ '}') %}
    {% elif not text %}
      {% set value = none %}
    {% elif kind == 'float' %}
      {% set value = text | float | round(6) %}
    {% elif kind == 'number' %}
      {% set value = dex.exact_number(text) %}
    {% else %}
      {% set value = fromjson(text) if kind == 'json' else text %}
    {% endif %}
    {% do (into if row is none else row).update({key: value}) %}
  {% endfor %}
{% endmacro %}


{# A number where JSON holds it exactly, and its text where it does not. #}
{% macro exact_number(text) %}
  {% if modules.re.fullmatch('-?\\d+', text) %}
    {{ return(text | int) }}
  {% endif %}
  {{ return(text | float if 'e' in text | lower or text.strip('-0') | length <= 16 else text) }}
{% endmacro %}


{# The field for {label: count} over a subquery with the columns `label` and `n`. #}
{% macro counts_field(survey, into, key) %}
  {% if 'counts' not in survey.dialect %}
    {% set pair = dbt.concat(["'\"'", survey.dialect.text % 'label', "'\":'", survey.dialect.text % 'n']) %}
    {% do survey.dialect.update({'counts': dbt.listagg(pair, "','", 'order by label') | trim}) %}
  {% endif %}
  {{ return([into, key, 'counts', survey.dialect.counts]) }}
{% endmacro %}


{# Records that a probe failed on its own. Only a caller that can catch errors gets here. #}
{% macro record_failure(survey, probe, reason) %}
  {% if probe.reads | length == 1 %}
    {% do survey.relations[probe.reads[0]].update({'unreadable': reason}) %}
    {% do dex.leave_unreadable_relation(survey, probe.reads[0], reason) %}
  {% else %}
    {% do dex.leave_unfinished(survey, probe.label or probe.reads | join(' -> '), 'It could not be measured: ' ~ reason) %}
  {% endif %}
{% endmacro %}


{# Records that the budget ended before a probe ran. What it reads then counts as not measured. #}
{% macro record_unpaid(survey, probe) %}
  {% set reason = 'The budget ended before it was measured.' %}
  {% do survey.update({'ran_out': true}) %}
  {% if probe.reads | length == 1 %}
    {% do survey.relations[probe.reads[0]].update({'unreadable': reason, 'unpaid': true}) %}
  {% endif %}
  {% set what = probe.reads[0] if probe.reads | length == 1 else probe.label or probe.reads | join(' -> ') %}
  {% do dex.leave_unfinished(survey, what, reason) %}
{% endmacro %}
