{# Whether a job may scan rows. On a metered warehouse only the user can say so. #}
{% macro may_scan(survey, options) %}
  {% if options.scan is sameas false %}
    {{ return(false) }}
  {% elif not survey.dialect.metered %}
    {{ return(true) }}
  {% elif not options.scan %}
    {{ return(false) }}
  {% endif %}

  {% if not options.called_from_python %}
    {% if env_var('DEX_SESSION_CEILING_CAP', '') %}
      {% do dex.refuse(
        'guard', 'DEX_SESSION_CEILING_CAP is set, and a run-operation cannot price its scans. Use the dex command.'
      ) %}
    {% endif %}
    {% do survey.warnings.append('The scans on ' ~ adapter.type() ~ ' were not priced or capped.') %}
  {% endif %}
  {{ return(true) }}
{% endmacro %}


{% macro how_to_scan(options) %}
  {% if options.scan is sameas false %}
    {{ return('Scans were turned off.') }}
  {% endif %}
  {% set consent = '--confirm and a budget' if options.called_from_python else '`scan: true`' %}
  {{ return('Scans on ' ~ adapter.type() ~ ' need ' ~ consent ~ '.') }}
{% endmacro %}


{# What an envelope says of the `axes` that wait for leave to scan. #}
{% macro scan_offer(axes, options) %}
  {{ return({'axes': axes, 'estimate': none, 'hint': dex.how_to_scan(options)}) }}
{% endmacro %}
