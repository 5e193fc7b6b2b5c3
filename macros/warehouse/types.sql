{# A catalog type as {name, family, size}. Two spellings of one type have the same family and size. #}
{% macro read_type(spelling) %}
  {# An enum's members are cell values. #}
  {% set name = modules.re.sub("(?i)enum\\('(?:[^']|'')*'(?:, *'(?:[^']|'')*')*\\)", 'ENUM', spelling) %}
  {# ClickHouse wraps a type in what is no part of its values. #}
  {% set name = modules.re.sub('^LowCardinality\\((.*)\\)$', '\\1', name) %}
  {% set name = modules.re.sub('^Nullable\\((.*)\\)$', '\\1', name) %}
  {% set name = modules.re.sub('Enum(8|16)\\(.*\\)', 'Enum', name) %}
  {% set lowered = adapter.dispatch('dex_type_synonyms', 'dex')().get(name | lower, name | lower) %}
  {% set numbers = modules.re.findall('\\d+', lowered.partition('(')[2]) | map('int') | list %}
  {# The digits before the point and after it. A decimal with no precision holds any. #}
  {% set scale = numbers[1:] | sum %}
  {% set decimal_size = [numbers[0] - scale, scale] if numbers else [999, 999] %}
  {% for family, pattern, size in [
    ['nested', '.*\\]|(array|list|struct|map|union|row|record|tuple|nested)\\b.*', [lowered]],
    ['json', 'jsonb?|variant|super|object', [lowered]],
    ['boolean', 'bool(ean)?', []],
    ['integer', 'u?tinyint|uint8|byte', [3, 0]],
    ['integer', 'u?smallint|int2|u?int16|short', [5, 0]],
    ['integer', 'u?int(eger|4|32)?', [10, 0]],
    ['integer', 'u?bigint|int8|u?int64|long(integer)?', [19, 0]],
    ['integer', 'u?hugeint|u?int(128|256)', [39, 0]],
    ['integer', 'number\\(\\d+, ?0\\)', numbers],
    ['decimal', '(decimal|numeric|number|bignumeric)\\b.*', decimal_size],
    ['float', 'real|float(4|32)?', [4]],
    ['float', 'double( precision)?|float(8|64)', [8]],
    ['text', '(n?varchar|character|n?char|bpchar|text|citext|string|fixedstring)\\b.*', numbers or [2 ** 31]],
    ['text', 'enum', [0]],
    ['uuid', 'uuid', []],
    ['date', 'date(32)?', []],
    ['instant', 'timestamp.* with time zone|timestamp_?l?tz.*|datetimetz', []],
    ['timestamp', 'timestamp.*|datetime.*', []],
    ['other', '.*', [lowered]],
  ] if modules.re.match('(?s)(?:' ~ pattern ~ ')$', lowered) %}
    {{ return({'name': name, 'family': family, 'size': size}) }}
  {% endfor %}
{% endmacro %}


{# {spelling: what it means}, for the types that are not what their name is elsewhere. #}
{% macro default__dex_type_synonyms() %}
  {{ return({}) }}
{% endmacro %}


{# 'same', 'widened' (every old value still fits), 'narrowed' or 'changed'. #}
{% macro compare_types(before, after) %}
  {% set old, new = dex.read_type(before), dex.read_type(after) %}
  {% set families = [old.family, new.family] %}
  {% set are_exact_numbers = old.family in ['integer', 'decimal'] and new.family in ['integer', 'decimal'] %}
  {% if old.family == new.family and old.size == new.size %}
    {{ return('same') }}
  {% elif after.startswith(before ~ '(') and dex.dialect().types_have_sizes %}
    {{ return('same') }}
  {% elif families in [['integer', 'float'], ['decimal', 'float'], ['date', 'timestamp'], ['date', 'instant']] %}
    {{ return('widened') }}
  {% elif families in [['float', 'float'], ['text', 'text']] or are_exact_numbers %}
    {{ return('widened' if new.size[0] >= old.size[0] and new.size[-1] >= old.size[-1] else 'narrowed') }}
  {% endif %}
  {% set loses_detail = families in [['float', 'integer'], ['float', 'decimal'], ['timestamp', 'date']] %}
  {{ return('narrowed' if loses_detail else 'changed') }}
{% endmacro %}
