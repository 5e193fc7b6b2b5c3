{# [column of a, column of b] for each name in either relation, with none where one lacks it. A name in another
   case is the same name, unless the other relation has it exactly too. #}
{% macro match_columns(a, b) %}
  {% set unmatched = {} %}
  {% for name, column in a.columns.items() if name not in b.columns %}
    {% do unmatched.setdefault(name | lower, []).append(column) %}
  {% endfor %}

  {% set matches = [] %}
  {% for name, column in b.columns.items() if name != '(withheld)' %}
    {% set alike = unmatched.get(name | lower) %}
    {% do matches.append([a.columns.get(name) or (alike.pop(0) if alike else none), column]) %}
  {% endfor %}
  {% for column in unmatched.values() | sum(start=[]) if column.name != '(withheld)' %}
    {% do matches.append([column, none]) %}
  {% endfor %}
  {{ return(matches) }}
{% endmacro %}


{# The columns that b adds, removes or retypes. #}
{% macro schema_changes(matches) %}
  {% set changes = [] %}
  {% for in_a, in_b in matches %}
    {% set change = {
      'column': (in_b or in_a).name,
      'type_a': in_a.type if in_a else none,
      'type_b': in_b.type if in_b else none,
    } %}
    {% if not in_a or not in_b %}
      {% do changes.append(dict(kind='added' if in_b else 'removed', **change)) %}
    {% elif in_a.type != in_b.type and dex.compare_types(in_a.type, in_b.type) != 'same' %}
      {% do changes.append(dict(kind='retyped', **change)) %}
    {% endif %}
  {% endfor %}
  {{ return(changes) }}
{% endmacro %}


{# What the other macros of this folder work on: the relations `a` and `b`, and as `columns` a pair for each column
   that they share, by b's name. A pair has each side's column (`a`, `b`), the SQL that gives both one type (`sql_a`,
   `sql_b`), the `alias` of that, and the share by which two values may differ and still be equal (`slack`). #}
{% macro open_comparison(survey, a, b, ignored, tolerance) %}
  {% set left_out = ignored | map('lower') | list %}
  {% set pairs = {} %}
  {% for in_a, in_b in dex.match_columns(a, b) if in_a and in_b and in_b.name | lower not in left_out %}
    {% set families = [in_a.family, in_b.family] %}
    {% set is_number = families | reject('in', ['integer', 'decimal', 'float']) | list == [] %}
    {% set is_measure = is_number and not dex.is_identifier(in_a) and not dex.is_identifier(in_b) %}
    {% set is_float = is_number and 'float' in families %}
    {% set noise = dex.float_noise(survey.dialect, [in_a, in_b]) if is_float else 0 %}
    {% do pairs.update({in_b.name: {
      'name': in_b.name,
      'alias': 'dex_' ~ loop.index,
      'a': in_a,
      'b': in_b,
      'sql_a': dex.comparable_sql(survey.dialect, in_a, in_b),
      'sql_b': dex.comparable_sql(survey.dialect, in_b, in_a),
      'is_measure': is_measure,
      'is_float': is_float,
      'counts_whole_numbers': noise == dex.float_noise(survey.dialect, []) and not tolerance,
      'slack': [noise, tolerance if tolerance and is_measure else 0] | max,
    }}) %}
  {% endfor %}
  {{ return({'a': a, 'b': b, 'columns': pairs, 'tolerance': tolerance}) }}
{% endmacro %}


{# The comparison's pairs for these names, in any case; none if one is not among them. #}
{% macro pairs_named(comparison, names) %}
  {% set pairs = [] %}
  {% for name in names %}
    {% set pair = dex.find_column(comparison, name) %}
    {% if not pair %}
      {{ return(none) }}
    {% endif %}
    {% do pairs.append(pair) if pair not in pairs %}
  {% endfor %}
  {{ return(pairs) }}
{% endmacro %}
