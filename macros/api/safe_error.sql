{# An error from dbt or a warehouse as one sentence with no cell value in it. One about names,
   permissions or a test's count is kept. Any other may quote the value that caused it. With
   `strict`, none is kept: a user's own query can turn a value into a name. #}
{% macro safe_error(message, strict=false) %}
  {% set re = modules.re %}
  {% set text = re.sub('\\x1b\\[[0-9;]*m', '', message or '') | trim %}
  {% set heading = re.match('(?:(?:Runtime|Database|Compilation) Error[^\\n]*\\n\\s*)*', text).group(0) %}
  {% set line = text[heading | length:].partition('\n')[0] | trim %}
  {% set openings_about_names = [
    '(Binder|Catalog|Parser|IO|Permission|Dependency) Error: ',
    'Got \\d+ results?',
    'permission denied|syntax error|UNION types|missing FROM-clause',
    '(column|relation|function|operator|schema|table) .*'
      ~ '(does not exist|is ambiguous|must appear in|specified more than once)',
    '.*\\[(UNRESOLVED_|TABLE_OR_VIEW_NOT_FOUND|PARSE_SYNTAX|INSUFFICIENT_PERM)',
    '.*name=((COLUMN|TABLE|SCHEMA|FUNCTION)_NOT_FOUND|SYNTAX_ERROR|PERMISSION_DENIED|VIEW_IS_STALE)',
    '(\\d+ \\(\\w+\\): )?(SQL compilation error|Unrecognized name|Not found: |Access Denied)',
    '.*Cannot query over table .* without a filter',
  ] %}
  {% set code_about_names = '\\((UNKNOWN_(IDENTIFIER|TABLE|FUNCTION|DATABASE)|ACCESS_DENIED|SYNTAX_ERROR)\\)' %}
  {% set kinds = [
    '[A-Za-z ]+ Error(?=:)',
    'invalid input syntax for type [a-z ]+(?=:)',
    'division by zero',
    '[a-z]+ out of range',
    'canceling statement[a-z ]*',
    'actual differs from expected',
  ] %}
  {% if not strict and re.search(code_about_names, text) %}
    {{ return(re.sub('^.*?DB::Exception: | In scope .*', '', text | replace('\n', ' ')).rstrip('.') ~ '.') }}
  {% endif %}
  {% if not strict and ('Compilation' in heading or dex.opening_match(openings_about_names, line)) %}
    {{ return(line.rstrip('!.') ~ '.') }}
  {% endif %}
  {% set kind = dex.opening_match(kinds, line) %}
  {{ return((kind.group(0) if kind else 'an error') ~ ' (the rest is withheld, since it may quote a value).') }}
{% endmacro %}
