{# Prints how the model or relation `b` differs from `a`. `key` is a column, or a list of them. #}
{% macro dex_diff(
  a=none, b=none, key=none, tolerance=none, scan=none, format='text', fail_on=none, allow_incomplete=false
) %}
  {% set options = dex.read_options({
    'named': [a, b],
    'scan': scan,
    'format': format,
    'fail_on': fail_on,
    'allow_incomplete': allow_incomplete,
  }) %}
  {% set job = dex.open_profile(options) %}
  {% set survey = job.surveys[0] %}
  {% set request = dex.open_diff(survey, a, b, key, tolerance) %}
  {% if job.scans %}
    {% do dex.flag_by_name(survey, [request.a, request.b]) %}
    {% set envelope = dex.diff_envelope(survey, request, dex.run_diff(survey, request), fail_on) %}
  {% else %}
    {% set data = {'offer': dex.scan_offer(['diff'], options)} %}
    {% do data.update({'fail_on': {'severity': fail_on, 'met': false}}) if fail_on %}
    {% set envelope = dex.explore_envelope(dict(survey, suppressed={}), data, status='needs_confirmation') %}
  {% endif %}
  {% do dex.print_envelope(envelope, format, dex.diff_text, allow_incomplete) %}
{% endmacro %}
