{# The words of the expressions whose values `code` turns into column names. This reads text and not SQL, since
   it has to run before the catalog is used, in an operation too. It errs towards naming too many. #}
{% macro pivot_keys(code) %}
  {% set re, keys = modules.re, [] %}
  {% set code = re.sub('--[^\\n]*|/\\*[\\s\\S]*?\\*/|\\{#[\\s\\S]*?#\\}', ' ', code) %}
  {% set starts_a_statement = '(?:^|[()}])\\s*pivot(?:_wider)?\\b(?!\\s*\\(\\s*(?!select\\b)\\w+\\s*\\()' %}
  {% set duckdb = starts_a_statement ~ '.*?\\bon\\b(.*?)(?:\\busing\\b(?!\\s*\\()|\\bgroup\\s+by\\b|$)' %}
  {% set standard = '\\bpivot\\s*\\(.*?\\bfor\\b(.*?)\\bin\\b' %}
  {% set dbt_utils = '\\bget_column_values\\s*\\(((?:[^()]|\\([^()]*\\))*)\\)' %}
  {% for pattern in [duckdb, standard, dbt_utils] %}
    {% for expression in re.findall('(?is)' ~ pattern, code) %}
      {% do keys.extend(dex.words_in(expression)) %}
    {% endfor %}
  {% endfor %}
  {{ return(keys) }}
{% endmacro %}


{# Whether any of these words names personal data, or is an alias that `codes` give to an expression which does.
   A piece that is cut from a text counts too, since it no longer has the shape that would tell. #}
{% macro may_be_personal(words, codes, flagged=[]) %}
  {% set declared = flagged | list %}
  {% for raw in graph.nodes.values() | list + graph.sources.values() | list if raw.get('columns') %}
    {% do declared.extend(dex.declared_kinds(raw) | map('lower') | map('trim', '"')) %}
  {% endfor %}
  {% set queue, text = words | unique | list, codes | join(' , ') %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set word = queue[position] %}
    {% set cuts = dex.whole_match('substr(ing)?|left|right|(str(ing)?_)?split(_part)?|regexp_\\w+', word | lower) %}
    {% if cuts or word | lower in declared %}
      {{ return(true) }}
    {% elif dex.personal_by_name({'name': 'person'}, {'name': word, 'family': 'text'}) %}
      {{ return(true) }}
    {% endif %}
    {% set pieces = modules.re.split('(?i)(\\bas\\s+["`]?' ~ word ~ '\\b)', text) %}
    {% for alias in range(1, pieces | length, 2) %}
      {% do queue.extend(dex.words_in(dex.last_select_item(pieces[:alias] | join)) | reject('in', queue) | list) %}
    {% endfor %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# The select item that `text` ends in: all after its last comma or SELECT outside brackets. #}
{% macro last_select_item(text) %}
  {% set state = namespace(depth=0) %}
  {% set pieces = modules.re.split('(?i)([(),]|\\bselect\\b)', text) %}
  {% for mark in range(1, pieces | length, 2) | reverse %}
    {% if state.depth == 0 and pieces[mark] != ')' %}
      {{ return(pieces[mark + 1:] | join) }}
    {% endif %}
    {% set state.depth = state.depth + {')': 1, '(': -1}.get(pieces[mark], 0) %}
  {% endfor %}
  {{ return(text) }}
{% endmacro %}


{# The words of an expression. A slice reads as `substring`, and the side of a join is left out. #}
{% macro words_in(text) %}
  {% set text = modules.re.sub('\\[[\\d -]*:', ' substring ', text) %}
  {% set text = modules.re.sub('(?i)\\b(left|right)\\s+(outer\\s+)?join\\b', ' ', text) %}
  {{ return(modules.re.findall('[^\\W\\d]\\w*', text) | unique | list) }}
{% endmacro %}
