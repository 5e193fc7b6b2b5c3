{# The probes of one stage, in batches that each make one statement. A statement's parts hold their
   memory together, so large scans share it with fewer others. #}
{% macro list_batches(survey, stage) %}
  {# BigQuery, Trino and ClickHouse refuse a statement of about 250,000 characters. #}
  {% set most_characters, most_rows = 200000, 4000000 %}
  {% set batches = [] %}
  {% set size = namespace(characters=0, rows=0, key=none) %}
  {% for probe in dex[stage](survey) %}
    {% set key = probe.shared.key if probe.shared else none %}
    {% set is_too_long = size.characters + probe.sql | length > most_characters %}
    {% set is_too_large = is_too_long or size.rows + probe.weight > most_rows %}
    {% if not batches or is_too_large or key != size.key or batches[-1] | length == survey.dialect.batch %}
      {% do batches.append([]) %}
      {% set size.characters = 0 %}
      {% set size.rows = 0 %}
      {% set size.key = key %}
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
    {% if probe.rows_go_to %}
      {% set row = {} %}
      {% do probe.rows_go_to.setdefault('rows', []).append(row) %}
      {% do dex.fill_fields(probe.fields, payload, row) %}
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
    {{ return(text | int if text | length < 19 or dex.fits_json(text) else text) }}
  {% endif %}
  {{ return(text | float if 'e' in text | lower or text.strip('-0') | length <= 16 else text) }}
{% endmacro %}


{# Records that a probe failed on its own. Only a caller that can catch errors gets here. #}
{% macro record_failure(survey, probe, reason) %}
  {% if probe.reads | length == 1 and not probe.label %}
    {# A view that only wants a partition filter is not broken, so it counts as not measured. #}
    {% set wants_filter = survey.dialect.filter_refusal and survey.dialect.filter_refusal in reason %}
    {% do survey.relations[probe.reads[0]].update({'unreadable': reason, 'unpaid': true if wants_filter else false}) %}
    {% do dex.leave_unreadable_relation(survey, probe.reads[0], reason) %}
  {% else %}
    {% do dex.leave_unfinished(survey, dex.probe_name(probe), 'It could not be measured: ' ~ reason) %}
  {% endif %}
{% endmacro %}


{# Records that the budget ended before a probe ran. What it reads then counts as not measured. #}
{% macro record_unpaid(survey, probe) %}
  {% set reason = 'The budget ended before it was measured.' %}
  {% do survey.update({'ran_out': true}) %}
  {% if probe.reads | length == 1 and not probe.label %}
    {% do survey.relations[probe.reads[0]].update({'unreadable': reason, 'unpaid': true}) %}
  {% endif %}
  {% do dex.leave_unfinished(survey, dex.probe_name(probe), reason) %}
{% endmacro %}


{# A probe with a `label` stands for that part of the work, and not for all of its relation. #}
{% macro probe_name(probe) %}
  {{ return(probe.label or probe.reads | join(' -> ')) }}
{% endmacro %}
