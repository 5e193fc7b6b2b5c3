{# Lists and runs a job's statements, stage by stage. The dex command does the same steps itself,
   so that it can show progress and carry on past a statement that fails. #}
{% macro run_job(job) %}
  {% for survey in job.surveys %}
    {% for stage in survey.stages %}
      {% do dex.log_findings_so_far(survey) if stage == 'list_view_columns' %}
      {% for probes in dex.list_batches(survey, stage) %}
        {% do dex.run_batch(probes) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{# A view can fail on its rows alone, which would end the operation. What the tables show is final. #}
{% macro log_findings_so_far(survey) %}
  {% if dex.readable_relations(survey) | selectattr('type', 'eq', 'view') | first %}
    {% for finding in (dex[survey.judge](survey).findings if survey.judge else []) if finding.severity != 'low' %}
      {% do log('dex, so far: ' ~ finding.identifier ~ ': ' ~ finding.detail, info=true) %}
    {% endfor %}
    {% set advice = 'If the warehouse refuses one, the dex command names it and finishes the rest.' %}
    {% do log('dex: reading the views. ' ~ advice, info=true) %}
  {% endif %}
{% endmacro %}


{# Checks the arguments that every operation shares, and returns them. #}
{% macro read_options(options) %}
  {% set switches = [
    'scan', 'update', 'results', 'full', 'check_equivalence', 'show_sql', 'allow_incomplete', 'recent',
  ] %}
  {% set choices = dict.fromkeys(switches, [true, false]) %}
  {% do choices.update({'format': ['text', 'json'], 'fail_on': ['low', 'medium', 'high']}) %}
  {% for name, allowed in choices.items() %}
    {% if options.get(name) is not none and options[name] not in allowed %}
      {% do dex.refuse('request', '`' ~ name ~ '` must be one of: ' ~ allowed | join(', ') | lower ~ '.') %}
    {% endif %}
  {% endfor %}
  {{ return(options) }}
{% endmacro %}
