{# Reports what is wrong with the project now. `results` says whether to read target/run_results.json. #}
{% macro dex_verify(
  select=none, exclude=none, results=none, scan=none, format='text', fail_on=none, allow_incomplete=false
) %}
  {% set options = dex.read_options({
    'select': select,
    'exclude': exclude,
    'results': results,
    'scan': scan,
    'format': format,
    'fail_on': fail_on,
    'allow_incomplete': allow_incomplete,
  }) %}
  {% set job = dex.open_verify(options, dex.read_run_results(results)) %}
  {% do dex.run_job(job) %}
  {% do dex.print_envelope(dex.judge_verify(job), format, dex.verify_text, allow_incomplete) %}
{% endmacro %}
