{# The baseline's format: JSON with one record a line. docs/baseline.md describes each field. #}
{% macro baseline_format() %}
  {{ return({
    'name': 'dex-snapshot',
    'version': 2,
    'header': {'created_at': 'string', 'project': 'string', 'target': 'mapping', 'salt': 'string'},
    'sections': {
      'relations': {
        'required': {
          'identifier': 'string', 'schema': 'string', 'name': 'string', 'type': 'string', 'grains': 'sequence',
        },
        'optional': ['database', 'rows', 'measured_at', 'at_risk', 'clock', 'cursor', 'newest', 'history', 'recent'],
      },
      'columns': {
        'required': {'relation': 'string', 'name': 'string', 'type': 'string', 'nullable': 'boolean'},
        'optional': [
          'pii', 'cleared', 'nulls', 'distinct', 'cardinality', 'min', 'max', 'length', 'blanks', 'negatives',
          'nonzero', 'log_mean', 'log_spread', 'newest', 'categories', 'totals', 'recent',
        ],
      },
      'joins': {
        'required': {
          'id': 'string', 'child': 'string', 'columns': 'sequence', 'parent': 'string', 'parent_columns': 'sequence',
          'rows': 'number', 'orphans': 'number', 'joined': 'number',
        },
        'optional': ['verified'],
      },
      'nodes': {
        'required': {'id': 'string', 'kind': 'string', 'name': 'string', 'tests': 'sequence'},
        'optional': ['identifier', 'code', 'config', 'clock_config', 'macros', 'vars', 'read_by', 'declaration'],
      },
      'definitions': {
        'required': {
          'id': 'string', 'kind': 'string', 'name': 'string', 'node': 'string',
          'fields': 'mapping', 'reads': 'sequence',
        },
        'optional': ['layer'],
      },
    },
  }) }}
{% endmacro %}


{# The lines of the file. #}
{% macro baseline_lines(baseline) %}
  {% set format = dex.baseline_format() %}
  {% set lines = ['{"format": "' ~ format.name ~ '", "format_version": ' ~ format.version ~ ','] %}
  {% for key in format.header %}
    {% do lines.append(tojson(key) ~ ': ' ~ tojson(baseline[key]) ~ ',') %}
  {% endfor %}
  {% for section, records in dex.baseline_records(baseline).items() %}
    {% do lines.append(tojson(section) ~ ': [') %}
    {% for record in records %}
      {% do lines.append(tojson(dex.with_series(record, 'series_in_runs')) ~ ('' if loop.last else ',')) %}
    {% endfor %}
    {% do lines.append(']}' if loop.last else '],') %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{# {section: sorted records}, with only what the format keeps. A relation's columns keep their order. #}
{% macro baseline_records(baseline) %}
  {% set columns = [] %}
  {% for identifier, relation in baseline.relations | dictsort(true) %}
    {% set is_measured = relation.rows is number and not relation.unreadable %}
    {% for column in relation.columns.values() %}
      {% set kept = column if is_measured else {
        'name': column.name, 'type': column.type, 'nullable': column.nullable, 'pii': column.get('pii'),
      } %}
      {% do columns.append(dict(kept, relation=identifier)) %}
    {% endfor %}
  {% endfor %}

  {% set sections = {} %}
  {% for section, shape in dex.baseline_format().sections.items() %}
    {% set keys = shape.required | list + shape.optional %}
    {% set records = [] %}
    {% for source in (columns if section == 'columns' else baseline[section] | dictsort(true) | map('last') | list) %}
      {% set record = {} %}
      {% for key in keys if source.get(key) is not none %}
        {% do record.update({key: source[key]}) %}
      {% endfor %}
      {% if section == 'relations' %}
        {% do record.update({'rows': none if source.unpaid else source.rows}) %}
        {% do record.update({'unreadable': true}) if source.unreadable and not source.unpaid %}
      {% endif %}
      {% do records.append(record) %}
    {% endfor %}
    {% do sections.update({section: records}) %}
  {% endfor %}
  {{ return(sections) }}
{% endmacro %}
