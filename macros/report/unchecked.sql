{# All that was not checked is in `survey.suppressed`, as {what: why}. The part that was asked for and did not
   run is also in `survey.unfinished`, which makes the run incomplete, so that a gate does not pass on it. #}
{% macro leave_unfinished(survey, what, why) %}
  {% do survey.suppressed.update({what: why}) %}
  {% do survey.unfinished.append(what) if what not in survey.unfinished %}
{% endmacro %}


{# Lists work that needed a scan. It is unfinished unless the user turned scans off. #}
{% macro leave_unscanned(survey, options, names) %}
  {% set why = dex.how_to_scan(options) %}
  {% for what in names %}
    {% if options.scan is sameas false %}
      {% do survey.suppressed.update({what: why}) %}
    {% else %}
      {% do dex.leave_unfinished(survey, what, why) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# Lists the relations in scope that the catalog says dex may not read. #}
{% macro leave_unreadable(survey) %}
  {% for identifier, relation in survey.relations.items() if relation.unreadable is string %}
    {% if dex.in_scope(survey, identifier) and identifier not in survey.unfinished %}
      {% do dex.leave_unreadable_relation(survey, identifier, relation.unreadable) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# A relation that the project does not use, and that no baseline measured, was never part of a check's work. #}
{% macro leave_unreadable_relation(survey, identifier, reason) %}
  {% set why = 'It could not be read: ' ~ reason %}
  {% set was_measured = survey.baseline.get('relations', {}).get(identifier, {}).rows is number %}
  {% if identifier in survey.claims or was_measured or survey.profiling %}
    {% do dex.leave_unfinished(survey, identifier, why) %}
  {% else %}
    {% do survey.suppressed.update({identifier: why}) %}
  {% endif %}
{% endmacro %}
