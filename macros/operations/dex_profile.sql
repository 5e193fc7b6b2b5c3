{# Prints what the warehouse's relations hold. Without `select` or `full`, a large one gets its top few. #}
{% macro dex_profile(select=none, exclude=none, full=false, scan=none, format='text') %}
  {% set options = dex.read_options({
    'select': select,
    'exclude': exclude,
    'full': full,
    'scan': scan,
    'format': format,
  }) %}
  {% set job = dex.open_profile(options) %}
  {% set survey = job.surveys[0] %}
  {% set in_scope = [] %}
  {% for identifier in survey.relations if dex.in_scope(survey, identifier) %}
    {% do in_scope.append(identifier) %}
  {% endfor %}
  {% do survey.update({'selected': dict.fromkeys(dex.choose_for_profile(survey, full or select))}) %}
  {% do dex.skip_risky_views(survey) %}
  {% do dex.run_job(job) if job.scans %}
  {% do dex.leave_unprofiled(survey, in_scope) if select %}
  {% set data = {'datasets': dex.publish_profiles(survey)} %}
  {% do data.update({'offer': job.offer}) if not job.scans %}
  {% set covered = {'checked': data.datasets | length, 'total': in_scope | length} %}
  {% set envelope = dex.explore_envelope(survey, data, covered, 'ok' if job.scans else 'needs_confirmation') %}
  {% do dex.print_envelope(envelope, format, dex.profile_text) %}
{% endmacro %}
