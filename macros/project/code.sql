{# SQL or Jinja with its comments, layout and keyword case removed, so that equal code is equal text. #}
{% macro canonical_code(code) %}
  {% set re = modules.re %}
  {% set literal = "'(?:[^']|'')*'|\"[^\"]*\"" %}
  {% set comment = '\\{#[\\s\\S]*?#\\}|--[^\\n]*|/\\*[\\s\\S]*?\\*/' %}
  {% set code = re.sub('(' ~ literal ~ ')|' ~ comment, '\\1 ', code | replace('\r\n', '\n')) %}
  {% set code = re.sub('\\{\\{-?\\s*config\\s*\\((?:' ~ literal ~ '|[^\'"])*?\\)\\s*-?\\}\\}|\ufeff', '', code) %}
  {# Inside Jinja, neither the kind of quote nor a whitespace marker means anything. #}
  {% set code = re.sub('"([^"\'{}]*)"(?=[^{}]*[}%]\\})', "'\\1'", code) %}
  {% set code = re.sub('(?<=\\{[{%])-|-(?=[}%]\\})', '', code) %}
  {% set tokens = re.findall(literal ~ '|\\{[{%]|[}%]\\}|\\w+|[<>!=:|]+|\\S', code) %}
  {% set pieces = re.split('(' ~ literal ~ ')', tokens | join(' ')) %}
  {% set cased = [] %}
  {% for piece in pieces %}
    {% do cased.append(piece.lower() if loop.index is odd else piece) %}
  {% endfor %}
  {{ return(cased | join) }}
{% endmacro %}


{# Python with its comments and blank lines removed. #}
{% macro canonical_python(code) %}
  {% set bare = modules.re.sub('("[^"\\n]*"|\'[^\'\\n]*\')|[ \\t]*#[^\\n]*', '\\1', code) %}
  {{ return(modules.re.sub('\\s*\\n', '\n', bare) | trim) }}
{% endmacro %}


{% macro digest(text) %}
  {{ return(local_md5(text)[:12]) }}
{% endmacro %}


{# Whether `code` holds `name` as a whole word, in any case. #}
{% macro mentions(code, name) %}
  {{ return(modules.re.search('(?i)(?<!\\w)' ~ modules.re.escape(name) ~ '(?!\\w)', code or '') is not none) }}
{% endmacro %}


{# The column that an expression consists of, without its quotes; none for anything more. #}
{% macro bare_column(expression) %}
  {% set found = dex.whole_match('"((?:[^"]|"")+)"|`([^`]+)`|([^\\W\\d]\\w*)', expression | string | trim) %}
  {{ return(found.groups() | select | first | replace('""', '"') if found else none) }}
{% endmacro %}


{# The words of a SQL expression that can only be column names. #}
{% macro columns_in(expression) %}
  {% set column = dex.bare_column(expression) %}
  {% set keywords = (
    'all and any array as asc at between both by case collate current_date current_time current_timestamp'
    ~ ' date day days desc distinct dow doy else end epoch escape false filter following for from group hour'
    ~ ' hours ilike in interval is isoweek last first leading like localtimestamp microsecond millisecond'
    ~ ' minute minutes month months not null nulls or order over partition preceding precision quarter range'
    ~ ' regexp rlike row rows second seconds similar then time timestamp to trailing true unbounded varying'
    ~ ' week weeks when where with within without year years zone'
  ).split() %}
  {% if column %}
    {{ return([] if column | lower in ['true', 'false', 'null', 'current_date', 'current_timestamp'] else [column]) }}
  {% endif %}
  {# In order: text, a comment, a date part, Jinja, a type or a member, and a function or a qualifier. #}
  {% set not_columns = '(?i)' ~ [
    "'[^']*'",
    '--.*',
    '\\bextract\\s*\\(\\s*\\w+',
    '\\{\\{.*?\\}\\}',
    '(?:::?|\\bas\\s|\\.)\\s*\\w+',
    '\\w+(?=\\s*[(.])',
  ] | join('|') %}
  {% set names = modules.re.sub(not_columns, ' ', expression | string) %}
  {% set found = [] %}
  {% for word in modules.re.findall('"[^"]+"|\\b[^\\W\\d]\\w*', names) if word | lower not in keywords %}
    {% do found.append(word | trim('"')) %}
  {% endfor %}
  {{ return(found | unique | list) }}
{% endmacro %}


{# The first function in `sql` that gives another result each time, or with `daily` each day; else none. #}
{% macro volatile_call(sql, daily=false) %}
  {% set keywords = 'current_time\\w*|localtime\\w*' ~ ('|current_date' if daily) %}
  {% set functions = 'now|rand|random|\\w*uuid\\w*|nextval|\\w+_timestamp(?=\\s*\\(\\s*\\))' ~ ('|today' if daily) %}
  {% set pattern = '\\b(?:' ~ keywords ~ ')\\b|\\b(?:' ~ functions ~ ')(?=\\s*\\()' %}
  {% set found = modules.re.search('(?i)' ~ pattern, modules.re.sub("'[^']*'|\"[^\"]*\"|--.*", '', sql)) %}
  {{ return(found.group(0) | lower if found else none) }}
{% endmacro %}
