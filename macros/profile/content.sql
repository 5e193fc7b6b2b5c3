{# {what text may really be: a pattern for it}. Digits with a leading zero are a code, not a number. #}
{% macro disguised_types() %}
  {{ return({
    'numbers': '^ *[-+]?(0|[1-9][0-9]*)([.][0-9]+)? *$',
    'dates': '^([0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{4})([ T][0-9]{2}:.*)?$',
    'booleans': '^(true|false|TRUE|FALSE|True|False)$',
    'JSON': '^[{]".*[}]$',
    'placeholders': '^(null|NULL|None|none|N/A|n/a|NaN)$',
  }) }}
{% endmacro %}


{# Appends what counts, in the warehouse, the values of a text column that are really something else. #}
{% macro add_content_counts(dialect, column, alias, inputs, fields) %}
  {% set types, text, cases = dex.disguised_types(), dialect.text % column.sql, [] %}
  {% for kind, pattern in types.items() %}
    {% do cases.append('when ' ~ dialect.matches % (text, pattern) ~ ' then ' ~ loop.index) %}
    {% do fields.append([column.setdefault('content', {}), kind, 'count', 'count(case when ' ~ alias ~ '_content = ' ~ loop.index ~ ' then 1 end)']) %}
  {% endfor %}
  {% do inputs.append('case when not ' ~ dialect.matches % (text, types.values() | join('|')) ~ ' then 0 ' ~ cases | join(' ') ~ ' end as ' ~ alias ~ '_content') %}
{% endmacro %}


{# Sentences on what is doubtful about a profiled relation. #}
{% macro quality_notes(survey, relation, keys) %}
  {% if not relation.rows %}
    {{ return(['It is empty.']) }}
  {% endif %}
  {% set notes = [] if keys or relation.rows == 1 else ['No key was proven, so rows may repeat.'] %}
  {% set declared = dex.declared_grains(survey, relation) | map(attribute='columns') | list %}
  {% for grain in relation.grains if grain.duplicates and grain.columns in declared %}
    {% do notes.append(dex.key_name(grain) ~ ' is declared unique, but has ' ~ dex.duplicates_in(grain) ~ '.') %}
  {% endfor %}
  {% for name, column in relation.columns.items() %}
    {% set values = relation.rows - column.nulls %}
    {% if not values or column.nulls >= relation.rows * 0.95 %}
      {% do notes.append(name ~ ' is ' ~ dex.percent(column.nulls / relation.rows) ~ ' null.') %}
    {% elif column.exact and column.distinct < relation.rows and ([name] in declared or (column.distinct > values / 3 and dex.key_rank(relation, column) == 1)) %}
      {% do notes.append(name ~ (' is declared as the key' if [name] in declared else ' looks like the key') ~ ', but has ' ~ [
        dex.counted(values - column.distinct, 'duplicate') if values > column.distinct, dex.counted(column.nulls, 'null') if column.nulls,
      ] | select | join(' and ') ~ '.') %}
    {% endif %}
    {% do notes.extend(dex.content_notes(column, values)) if values %}
  {% endfor %}
  {{ return(notes) }}
{% endmacro %}


{% macro content_notes(column, values) %}
  {% set content, notes = column.content or {}, [] %}
  {% set absent = content.get('placeholders', 0) + column.get('blanks', 0) %}
  {% for kind, count in content.items() if kind != 'placeholders' and count and count >= 0.9 * (values - absent) and not (kind == 'numbers' and dex.is_identifier(column)) %}
    {% do notes.append(column.name ~ ' is text, but ' ~ dex.percent(count / values) ~ ' of its values are ' ~ kind ~ '.') %}
  {% endfor %}
  {% do notes.append(column.name ~ ' has ' ~ dex.counted(absent, 'value') ~ ' such as `N/A` or a blank, where null is meant.') if absent %}
  {% if column.family == 'integer' and column.min is number and modules.re.search('(^|_)(at|date|time|ts|timestamp)$', dex.name_words(column.name)) %}
    {% for kind, least, most in [['dates as YYYYMMDD', 19000101, 21001231], ['epoch seconds', 10 ** 9, 4 * 10 ** 9], ['epoch milliseconds', 10 ** 12, 4 * 10 ** 12]] %}
      {% do notes.append(column.name ~ ' is an integer, but seems to hold ' ~ kind ~ '.') if least <= column.min and column.max <= most %}
    {% endfor %}
  {% endif %}
  {{ return(notes) }}
{% endmacro %}
