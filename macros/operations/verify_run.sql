{# For `on-run-end`: verifies what this run built. #}
{% macro verify_run(results, scan=none, format='text', fail_on=none, allow_incomplete=false) -%}
  {%- if execute and flags.WHICH in ['build', 'run', 'retry'] and results -%}
    {%- set rows = [] -%}
    {%- for result in results -%}
      {%- do rows.append({
        'unique_id': result.node.unique_id,
        'status': result.status | string,
        'message': result.message,
        'failures': result.failures,
      }) -%}
    {%- endfor -%}
    {%- set options = dex.read_options({
      'built': rows | map(attribute='unique_id') | list,
      'scan': scan,
      'format': format,
      'fail_on': fail_on,
      'allow_incomplete': allow_incomplete,
    }) -%}
    {%- set job = dex.open_verify(options, {'results': rows}) -%}
    {%- do dex.run_job(job) -%}
    {%- do dex.print_envelope(dex.judge_verify(job), format, dex.verify_text, allow_incomplete) -%}
  {%- endif -%}
{%- endmacro %}
