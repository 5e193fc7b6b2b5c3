{# Reports what changed since the baseline in .dex/snapshot.json. #}
{% macro dex_check(
  select=none, exclude=none, axes=none, scan=none, format='text', fail_on=none, allow_incomplete=false, recent=false
) %}
  {% set options = dex.read_options({
    'select': select,
    'exclude': exclude,
    'axes': axes,
    'scan': scan,
    'format': format,
    'fail_on': fail_on,
    'allow_incomplete': allow_incomplete,
    'recent': recent,
  }) %}
  {% set job = dex.open_check(dict(options, any_target=true), dex.read_baseline()) %}
  {% do dex.run_job(job) %}
  {% do dex.print_envelope(dex.judge_check(job), format, dex.check_text, allow_incomplete) %}
{% endmacro %}
