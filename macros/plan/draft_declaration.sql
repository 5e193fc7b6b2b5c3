{# What a profile suggests that a model means. `sql_grain` is what its own SQL makes unique, if anything. #}
{% macro draft_declaration(profile, sql_grain) %}
  {% set grain = sql_grain if sql_grain and profile.row_count else profile.grain if profile.row_count > 1 else none %}
  {% set columns = {} %}
  {% for column in profile.columns %}
    {% set numeric = column.family in ['integer', 'decimal', 'float'] %}
    {% set role, evidence =
      ['key', 'It is in the grain.'] if column.name in (grain or [])
      else ['foreign_key', 'It is named like a key, and is not in the grain.'] if column.is_identifier and dex.name_words(column.name).endswith(('_id', '_key', 'sku'))
      else ['time', 'Its type is ' ~ column.data_type ~ '.'] if column.family in ['date', 'timestamp', 'instant']
      else ['measure', 'It is a number that identifies nothing.'] if numeric and not column.is_identifier
      else ['dimension', 'It has ' ~ dex.counted(column.distinct_count, 'value') ~ '.'] if column.distinct_count and column.distinct_count <= 50 and not column.is_unique
      else ['attribute', 'No other role fits.']
    %}
    {% do columns.update({column.name: dict({'role': role, 'evidence': evidence}, **(dex.draft_unit(column) if role == 'measure' else {}))}) %}
  {% endfor %}
  {% set how = 'Its SQL groups or deduplicates on it.' if grain == sql_grain else 'An exact count of ' ~ dex.counted(profile.row_count, 'row') ~ ' finds no duplicate.' %}
  {{ return({
    'grain': {'columns': grain, 'evidence': how} if grain else none,
    'columns': columns,
    'withheld': {} if grain else {'grain': 'Too few rows prove one.' if profile.row_count < 2 else 'No column, pair or triple that was tried is unique.'},
  }) }}
{% endmacro %}


{% macro draft_unit(column) %}
  {% set words = dex.name_words(column.name).split('_') %}
  {% set ranged = column.min_value is number and column.max_value is number and column.min_value >= 0 %}
  {% if ranged and 0 < column.max_value <= 1 and column.family != 'integer' %}
    {{ return({'unit': 'fraction', 'unit_evidence': 'Every value is from 0 to 1.'}) }}
  {% elif ranged and column.max_value <= 100 and words | select('in', ['pct', 'percent', 'percentage']) | first %}
    {{ return({'unit': 'percent', 'unit_evidence': 'Its name says so, and every value is from 0 to 100.'}) }}
  {% endif %}
  {{ return({'unit': words[-1], 'unit_evidence': 'Its name says so.'} if words[-1] in ['cents', 'usd', 'eur', 'gbp', 'seconds', 'minutes', 'days', 'kg'] else {}) }}
{% endmacro %}
