{# All that dex does in one way on dbt 1.x and in another on v2. No other file asks which it is. #}

{% macro on_v2() %}
  {{ return(not dbt_version.startswith('1.')) }}
{% endmacro %}


{# What a baseline records of the dbt that read a node. The two spell a config or a var differently. #}
{% macro graph_reader() %}
  {{ return('v2' if dex.on_v2() else none) }}
{% endmacro %}


{% macro was_read_by_another_dbt(baseline) %}
  {% set models = baseline.nodes.values() | selectattr('code') | list %}
  {% set read_by_v2 = models | selectattr('read_by') | list %}
  {{ return(read_by_v2 | length != (models | length if dex.on_v2() else 0)) }}
{% endmacro %}


{% macro why_another_dbt_differs() %}
  {{ return('Another major version of dbt took the baseline. A new snapshot will make them comparable.') }}
{% endmacro %}


{# The configs that 1.x fills in and v2 leaves unset. A finding's id depends on them. #}
{% macro unfilled_config() %}
  {{ return({'on_schema_change': 'ignore'} if dex.on_v2() else {}) }}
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


{# On v2 only DuckDB can read a file for a macro. #}
{% macro can_read_files() %}
  {{ return(not dex.on_v2() or dex.dialect().get('reads_files', false)) }}
{% endmacro %}


{# Why dex_verify has no results to judge, and how to give it some. #}
{% macro why_results_are_unread() %}
  {% if not dex.can_read_files() %}
    {{ return('Macros cannot read run_results.json on dbt v2, so call `dex.verify_run(results)` in on-run-end.') }}
  {% endif %}
  {{ return('run_results.json was not read. Straight after a build, pass `results: true`.') }}
{% endmacro %}


{# A file's text; none where a macro cannot read files. #}
{% macro read_file(path, if_missing) %}
  {% if not dex.on_v2() %}
    {{ return(dex.read_file_as_table(path, if_missing)) }}
  {% elif not dex.can_read_files() %}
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


{# A number with so many significant digits, as `%g` writes it. #}
{% macro significant_text(number, digits) %}
  {{ return('%.*g' % (digits, number) if dbt_version.startswith('1.') else dex.general_notation(number, digits)) }}
{% endmacro %}


{% macro to_places(number, places) %}
  {{ return(number | round(places) if dbt_version.startswith('1.') else dex.rounded_as_python(number, places)) }}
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
    'edits to macros, or to the vars that they read': 'dbt v2 does not show dex their text.',
    'edits to vars under a project\'s name': 'dbt v2 shows dex only the global ones.',
  } if dex.on_v2() else {}) }}
{% endmacro %}


{# The same for the semantic layer. A macro cannot tell whether the project has any such YAML. #}
{% macro unseen_definitions() %}
  {{ return({'any semantic models in the legacy YAML': 'dbt v2 does not load them.'} if dex.on_v2() else {}) }}
{% endmacro %}


{% macro metric_type(raw) %}
  {{ return(raw.get('metric_type' if dex.on_v2() else 'type')) }}
{% endmacro %}


{# The ids of the nodes that an exposure reads. v2 leaves its metrics out of `depends_on`. #}
{% macro exposure_parents(raw) %}
  {% set ids = raw.get('depends_on', {}).get('nodes', []) | list %}
  {% set metric_names = raw.metrics | map('last') | list if dex.on_v2() else [] %}
  {% for id, metric in graph.metrics.items() if metric.name in metric_names and id not in ids %}
    {% do ids.append(id) %}
  {% endfor %}
  {{ return(ids) }}
{% endmacro %}
