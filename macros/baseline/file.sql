{# The files that dex reads and writes. Jinja has no file access, but an agate table can read and
   write CSV; with a delimiter that never occurs and quoting off, a row is exactly a line. #}

{% macro baseline_path() %}
  {{ return(dex.baseline_table() if dex.stores_in_table() else '.dex/snapshot.json') }}
{% endmacro %}


{% macro read_baseline() %}
  {% set advice = 'After a good build, take one with `dbt run-operation dex_snapshot`.' %}
  {% set missing = 'There is no readable baseline at ' ~ dex.baseline_path() ~ '. ' ~ advice %}
  {% if dex.stores_in_table() %}
    {% set text = dex.read_baseline_table() %}
  {% else %}
    {% do dex.require_file_store() %}
    {% set text = dex.read_file(dex.project_root() ~ dex.baseline_path(), missing) %}
  {% endif %}
  {% do dex.refuse('prerequisite', missing) if text is none %}
  {{ return(dex.parse_baseline(text)) }}
{% endmacro %}


{# dbt's run_results.json; none unless it is `wanted`, or is known to exist. #}
{% macro read_run_results(wanted) %}
  {% set folder = invocation_args_dict.get('target_path') or 'target' %}
  {% set path = ('' if modules.re.match('(?:/|\\w:)', folder) else dex.project_root()) ~ folder ~ '/run_results.json' %}
  {% if wanted or (wanted is none and dex.file_is_known_to_exist(path)) %}
    {% do dex.refuse('prerequisite', dex.why_results_are_unread()) if not dex.can_read_files() %}
    {% set missing = 'There is no readable run_results.json in ' ~ folder ~ '. Run `dbt build` first.' %}
    {{ return(fromjson(dex.read_file(path, missing), {})) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro read_file_as_table(path, if_missing) %}
  {% set disk = dex.disk() %}
  {% set table = try_or_compiler_error(
    'dex: ' ~ if_missing, disk.table.from_csv, path, column_names=['line'], column_types=[disk.text], header=false,
    encoding='utf-8-sig', delimiter='\x1f', quoting=3, field_size_limit=2 ** 30,
  ) %}
  {{ return(table.columns[0].values() | select | join('\n')) }}
{% endmacro %}


{# `old` is the baseline that this one replaces, if that was read. #}
{% macro write_baseline(written, old) %}
  {% if dex.stores_in_table() %}
    {{ return(dex.write_baseline_table(written.lines)) }}
  {% endif %}
  {% set disk = dex.disk() %}
  {% set files = [[dex.baseline_path(), written.lines], ['.dex/snapshot.txt', written.summary]] %}
  {% for path, content in dex.missing_git_files(old) + files %}
    {# The first line is written as the table's header. #}
    {% set rows = [] %}
    {% for line in content[1:] %}
      {% do rows.append({content[0]: line}) %}
    {% endfor %}
    {% set table = disk.table.from_object(rows, column_types=[disk.text]) %}
    {% do table.to_csv(dex.project_root() ~ path, delimiter='\x1f', quoting=3, quotechar=none) %}
  {% endfor %}
{% endmacro %}


{# [path, lines] of each file for git that may be missing. One that is there may hold a user's own lines. Where dex
   cannot see the disk, an old baseline tells which were written with it. #}
{% macro missing_git_files(old) %}
  {% set files = [] %}
  {% do files.append(['.dex/.gitignore', dex.gitignore_lines()]) if not old %}
  {% do files.append(['.dex/.gitattributes', dex.gitattributes_lines()]) if not old or old.format_version == 1 %}
  {% set missing = [] %}
  {% for path, lines in files if not dex.file_is_known_to_exist(dex.project_root() ~ path) %}
    {% do missing.append([path, lines]) %}
  {% endfor %}
  {{ return(missing) }}
{% endmacro %}


{% macro gitignore_lines() %}
  {% set comment = '# Written by dex. Everything else in this folder is meant to be committed.' %}
  {{ return([comment, 'local/', 'plans/', 'spend.jsonl']) }}
{% endmacro %}


{% macro gitattributes_lines() %}
  {% set comment = '# Written by dex. Review snapshot.txt: almost every line of snapshot.json changes as data grows.' %}
  {{ return([comment, 'snapshot.json -diff linguist-generated']) }}
{% endmacro %}


{% macro project_root() %}
  {{ return((invocation_args_dict.get('project_dir') or '.') ~ '/') }}
{% endmacro %}


{# {table, text}: an agate table made with no query, and agate's text type. #}
{% macro disk() %}
  {% do store_result('dex_disk', response=none) %}
  {% set table = load_result('dex_disk').table %}
  {{ return({
    'table': table,
    'text': table.from_object([{'line': 'some text'}]).column_types[0],
  }) }}
{% endmacro %}
