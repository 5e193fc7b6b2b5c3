{# All that dex does in one way on dbt 1.x and in another on v2. No other file asks which it is. #}

{% macro on_v2() %}
  {{ return(not dbt_version.startswith('1.')) }}
{% endmacro %}


{# What a baseline records of the dbt that read a node. The two spell a config or a var differently. #}
{% macro graph_reader() %}
  {{ return('v2' if dex.on_v2() else none) }}
{% endmacro %}


{% macro hook_keys() %}
  {{ return(['pre_hook', 'post_hook'] if dex.on_v2() else ['pre-hook', 'post-hook']) }}
{% endmacro %}


{% macro require_file_store() %}
  {% if dex.on_v2() %}
    {% do dex.refuse('configuration', 'Macros cannot write files on dbt v2, so set `vars: {dex: {store: table}}`.') %}
  {% endif %}
{% endmacro %}


{% macro require_test_rendering() %}
  {% if dex.on_v2() %}
    {% do dex.refuse('prerequisite', 'dex_mutate needs dbt 1.x: on v2 it cannot point a test at a mutant.') %}
  {% endif %}
{% endmacro %}


{# A file's text. On v2 only DuckDB can read it for a macro, so elsewhere it is none. #}
{% macro read_file(path, if_missing) %}
  {% if not dex.on_v2() %}
    {{ return(dex.read_file_as_table(path, if_missing)) }}
  {% elif adapter.type() != 'duckdb' %}
    {{ return(none) }}
  {% endif %}
  {% do dex.refuse('prerequisite', if_missing) if not dex.file_is_known_to_exist(path) %}
  {{ return(dex.fetch_rows('select content from read_text(' ~ dex.glob_literal(path) ~ ')')[0][0]) }}
{% endmacro %}


{# The value of a JSON text; none if it is not JSON. v2 takes a default of none for no default. #}
{% macro parse_json(text) %}
  {% set value = fromjson(text, false) %}
  {{ return(none if value is sameas false else value) }}
{% endmacro %}


{# A value as the same JSON text on either dbt, to be hashed: its keys sorted, and all but ASCII escaped. #}
{% macro canonical_json(value) %}
  {% set text = tojson(value, sort_keys=true) %}
  {{ return(dex.with_json_escapes(text) if dex.on_v2() else text) }}
{% endmacro %}


{# Whether `tojson` can write the integer with these digits. v2 stops at 64 bits. #}
{% macro fits_json(digits) %}
  {{ return(not dex.on_v2() or (digits | length <= 20 and digits | int >= -(2 ** 63) and digits | int < 2 ** 64)) }}
{% endmacro %}


{# Whether the operation was given `format: json`. v2 tells only the command line. #}
{% macro was_asked_for_json() %}
  {% if dex.on_v2() %}
    {% set command = invocation_args_dict.get('invocation_command') or '' %}
    {{ return(modules.re.search('\\bformat["\']?\\s*:\\s*["\']?json\\b', command) is not none) }}
  {% endif %}
  {% set arguments = invocation_args_dict.get('args') %}
  {{ return(arguments is mapping and arguments.get('format') == 'json') }}
{% endmacro %}


{# dbt's record of a macro, with `macro_sql` and `depends_on`; none if it has none. v2 shows no macro's text. #}
{% macro macro_record(package, name) %}
  {% set callable = none if dex.on_v2() else context.get(package, {}).get(name) %}
  {{ return(callable.macro if callable else none) }}
{% endmacro %}


{# The vars as a model of `package` sees them, in dbt's order of precedence. `var` cannot tell: inside one of dex's
   macros it sees only those that are global or meant for dex. v2 offers nothing else, so there each quoted word of
   the `code` is tried. `known` remembers packages between calls. #}
{% macro vars_of_package(package, code, known) %}
  {% set values = {} %}
  {% if dex.on_v2() %}
    {% for name in modules.re.findall("(?<=')[\\w.-]+(?=')", code) if var(name, none) is not none %}
      {% do values.update({name: var(name, none)}) %}
    {% endfor %}
    {{ return(values) }}
  {% elif package in known %}
    {{ return(known[package]) }}
  {% endif %}

  {% set root = adapter.config %}
  {% for project in ([root] if package == project_name else [root.dependencies[package], root]) %}
    {% set declared = project.vars.to_dict() %}
    {% do values.update(declared) %}
    {% do values.update(declared[package]) if declared.get(package) is mapping %}
  {% endfor %}
  {% do values.update(root.cli_vars) %}
  {{ return(known.setdefault(package, values)) }}
{% endmacro %}


{# The edits to a project that this dbt does not let a macro see, as {what: why}. #}
{% macro unseen_edits() %}
  {{ return({
    'edits to macros': 'dbt v2 does not show dex their text.',
    'edits to vars under a package\'s name': 'dbt v2 shows dex only the global ones.',
  } if dex.on_v2() else {}) }}
{% endmacro %}
