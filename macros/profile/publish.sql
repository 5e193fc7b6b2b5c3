{% macro publish_column(relation, column) %}
  {% set private = dex.is_flagged(column) %}
  {% set distinct = [column.distinct, relation.rows - column.nulls] | min if column.distinct is number else none %}
  {# An estimate proves no key, but one this far below the row count rules it out. #}
  {% set repeats = distinct is number and distinct < relation.rows / 2 %}
  {{ return({
    'name': column.name, 'data_type': column.type, 'family': column.family, 'nullable': column.nullable,
    'null_fraction': dex.to_places(column.nulls / relation.rows, 9) if relation.rows and not column.opaque else none,
    'distinct_count': distinct, 'distinct_count_exact': true if column.exact else false,
    'is_unique': (relation.rows > 0 and distinct == relation.rows) if column.exact else false if repeats else none,
    'min_value': none if private else column.get('min'), 'max_value': none if private else column.get('max'),
    'mean_length': column.get('length'),
    'is_identifier': dex.is_identifier(column), 'pii': column.get('pii'),
  }) }}
{% endmacro %}


{% macro profile_text(data) %}
  {% set lines = ['', 'Nothing was profiled. ' ~ data.offer.hint] if data.offer else [] %}
  {% for dataset in data.datasets %}
    {% set grain = ', one for each ' ~ dataset.grain | join(', ') if dataset.grain %}
    {% do lines.extend(['', dataset.identifier ~ ': ' ~ dex.counted(dataset.row_count, 'row') ~ grain]) %}
    {% set width = dataset.columns | map(attribute='name') | map('length') | max + 2 %}
    {% for column in dataset.columns %}
      {% set about = '' if column.distinct_count_exact else 'about ' %}
      {% do lines.append('  ' ~ column.name.ljust(width) ~ [
        column.data_type,
        dex.percent(column.null_fraction) ~ ' null' if column.null_fraction,
        about ~ dex.counted(column.distinct_count) ~ ' distinct' if column.distinct_count,
        column.min_value ~ ' to ' ~ column.max_value if column.min_value is not none,
        'personal data (' ~ column.pii.category ~ ')' if column.pii,
      ] | select | join(', ')) %}
    {% endfor %}
    {% for note in dataset.data_quality %}
      {% do lines.append('  Note: ' ~ note) %}
    {% endfor %}
  {% endfor %}
  {{ return(lines + [''] + dex.coverage_text(data)) }}
{% endmacro %}
