{# What the text of a model, or of one above it, says of how its rows behave. Macros that it calls are not read. #}

{# A SQL model's code in lower case, without comments; empty for any other node. #}
{% macro plain_code(node) %}
  {% set comment = '\\{#[\\s\\S]*?#\\}|--[^\\n]*|/\\*[\\s\\S]*?\\*/' %}
  {{ return(modules.re.sub(comment, ' ', node.raw.raw_code or '') | lower if node.kind == 'model' else '') }}
{% endmacro %}


{# Whether a relation's model, or one above it, sums rows up. #}
{% macro is_aggregated(survey, relation) %}
  {% set owner = survey.owners.get(relation.identifier) %}
  {% set pattern = '\\b(sum|count|avg|count_?if|median)\\s*\\(' %}
  {% for id in (dex.reachable(survey.nodes, [owner.id], 'parents') if owner else []) %}
    {% if modules.re.search(pattern, dex.plain_code(survey.nodes[id])) %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# For a model that keeps only rows since a time that moves, {reads_clock, unit, is_to_date}; else none. It
   `reads_clock` unless a var or the newest date stands for today. A window that moves in whole weeks or months has
   that `unit`, and `is_to_date` if it holds only the current one. #}
{% macro window_in_code(node) %}
  {% set re = modules.re %}
  {% set clock = 'current_date|current_timestamp|localtimestamp|sysdate|run_started_at|\\b(now|getdate|today)\\s*\\(' %}
  {% set variable = 'var\\s*\\(\\s*.\\w*(today|as_of|run_date|current_date|execution_date|report_date)' %}
  {% set newest = '\\bmax\\s*\\([^)]*(date|day|time|_at|_on|_ts)' %}
  {% set today = [clock, variable, newest] | join('|') %}
  {% if not re.search('(?i)' ~ today, node.raw.raw_code or '') %}
    {{ return(none) }}
  {% endif %}

  {% for bound in dex.lower_bounds(dex.plain_code(node)) if re.search(today, bound) %}
    {% set units = re.findall('(week|month|quarter|year)', bound) if re.search('trunc|start_?of', bound) else [] %}
    {% set reaches_back = units | length > 1 or re.search('-\\s*(interval\\W*)?([2-9]|\\d\\d)', bound) %}
    {{ return({
      'reads_clock': re.search(clock, bound) is not none and not re.search(variable, bound),
      'unit': units | first if units else none,
      'is_to_date': units | length > 0 and not reaches_back,
    }) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The expressions that a model's filters hold something at or above, and the ages that they hold below a limit. What
   an incremental model reads in one run does not bound what it keeps. #}
{% macro lower_bounds(code) %}
  {% set re = modules.re %}
  {% set incremental = '(?s)\\{%-?\\s*if\\s+is_incremental.*?endif\\s*-?%\\}' %}
  {% set clause_end = '\\b(?:group\\s+by|order\\s+by|union|limit)\\b|\\)\\s*(?:,\\s*\\w+\\s+as\\s*\\(|select\\b)|$' %}
  {% set clause = '(?s)\\b(?:where|having|qualify)\\b(.*?)(?=' ~ clause_end ~ ')' %}
  {% set bounds = [] %}
  {% for filter in re.findall(clause, re.sub(incremental, ' ', code)) %}
    {% for condition in re.split('\\b(?:and|or)\\b', filter) if not re.search('\\{\\{\\s*this\\b', condition) %}
      {% do bounds.extend(re.findall('(?s)(?:(?<!<)>|(?<![<!>])=|\\bbetween\\b)(.*)', condition)) %}
      {% do bounds.extend(re.findall('(?s)(.*)<(?!>)', condition)) %}
    {% endfor %}
  {% endfor %}
  {{ return(bounds) }}
{% endmacro %}
