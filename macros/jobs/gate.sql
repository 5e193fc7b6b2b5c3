{# Whether a job may scan rows. On a metered warehouse only the user can say so. #}
{% macro may_scan(survey, options) %}
  {% if options.scan is sameas false or not survey.dialect.metered %}
    {{ return(options.scan is not sameas false) }}
  {% elif options.scan %}
    {% if not options.called_from_python and env_var('DEX_SESSION_CEILING_CAP', '') %}
      {% do dex.refuse('guard', 'DEX_SESSION_CEILING_CAP is set, and a run-operation cannot price its scans. Use the dex command.') %}
    {% endif %}
    {% do survey.warnings.append('The scans on ' ~ adapter.type() ~ ' were not priced or capped.') if not options.called_from_python %}
  {% endif %}
  {{ return(true if options.scan else false) }}
{% endmacro %}


{# Refuses a target whose name, database or schema looks like production. #}
{% macro require_dev_target() %}
  {% for part in ['name', 'database', 'schema'] if target[part] %}
    {% set words = 'prod|production|prd|live' ~ ('|release|main|master' if part == 'name') %}
    {% if modules.re.search('(^|_)(?<!non_)(?<!pre_)(' ~ words ~ ')\\d*(_|$)', dex.name_words(target[part])) %}
      {% do dex.refuse('guard', 'The target\'s ' ~ part ~ ', `' ~ target[part] ~ '`, looks like production, and dex builds only on dev. Pick another with --target.') %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{% macro how_to_scan(options) %}
  {% if options.scan is sameas false %}
    {{ return('Scans were turned off.') }}
  {% endif %}
  {{ return('Scans on ' ~ adapter.type() ~ ' need ' ~ ('--confirm and a budget.' if options.called_from_python else '`scan: true`.')) }}
{% endmacro %}
