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
    {% set count = 'count(case when ' ~ alias ~ '_content = ' ~ loop.index ~ ' then 1 end)' %}
    {% do fields.append([column.setdefault('content', {}), kind, 'count', count]) %}
  {% endfor %}
  {% set is_any = dialect.matches % (text, types.values() | join('|')) %}
  {% do inputs.append('case when not ' ~ is_any ~ ' then 0 ' ~ cases | join(' ') ~ ' end as ' ~ alias ~ '_content') %}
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
    {% elif column.exact and column.distinct < relation.rows %}
      {% set is_declared = [name] in declared %}
      {% if is_declared or (column.distinct > values / 3 and dex.key_rank(relation, column) == 1) %}
        {% set claim = ' is declared as the key' if is_declared else ' looks like the key' %}
        {% set duplicates = dex.counted(values - column.distinct, 'duplicate') if values > column.distinct %}
        {% set nulls = dex.counted(column.nulls, 'null') if column.nulls %}
        {% do notes.append(name ~ claim ~ ', but has ' ~ [duplicates, nulls] | select | join(' and ') ~ '.') %}
      {% endif %}
    {% endif %}
    {% do notes.extend(dex.content_notes(column, values)) if values %}
  {% endfor %}
  {{ return(notes) }}
{% endmacro %}


{% macro content_notes(column, values) %}
  {% set content, notes = column.content or {}, [] %}
  {% set absent = content.get('placeholders', 0) + column.get('blanks', 0) %}
  {% for kind, count in content.items() if kind != 'placeholders' and count and count >= 0.9 * (values - absent) %}
    {% if not (kind == 'numbers' and dex.is_identifier(column)) %}
      {% set share = dex.percent(count / values) %}
      {% do notes.append(column.name ~ ' is text, but ' ~ share ~ ' of its values are ' ~ kind ~ '.') %}
    {% endif %}
  {% endfor %}
  {% if absent %}
    {% set how_many = dex.counted(absent, 'value') %}
    {% do notes.append(column.name ~ ' has ' ~ how_many ~ ' such as `N/A` or a blank, where null is meant.') %}
  {% endif %}
  {% set has_range = column.family == 'integer' and column.min is number %}
  {% if has_range and modules.re.search('(^|_)(at|date|time|ts|timestamp)$', dex.name_words(column.name)) %}
    {% for kind, least, most in [
      ['dates as YYYYMMDD', 19000101, 21001231],
      ['epoch seconds', 10 ** 9, 4 * 10 ** 9],
      ['epoch milliseconds', 10 ** 12, 4 * 10 ** 12],
    ] if least <= column.min and column.max <= most %}
      {% do notes.append(column.name ~ ' is an integer, but seems to hold ' ~ kind ~ '.') %}
    {% endfor %}
  {% endif %}
  {{ return(notes) }}
{% endmacro %}
