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


{# Lists the relations in scope that the warehouse does not let dex read. One that the project does not use, and
   that no baseline measured, was never part of the work. #}
{% macro leave_unreadable(survey) %}
  {% set measured_before = survey.baseline.get('relations', {}) %}
  {% for identifier, relation in survey.relations.items() if relation.unreadable is string %}
    {% if dex.in_scope(survey, identifier) %}
      {% set why = survey.suppressed.get(identifier) or 'It could not be read: ' ~ relation.unreadable %}
      {% if identifier in survey.claims or measured_before.get(identifier, {}).rows is number %}
        {% do dex.leave_unfinished(survey, identifier, why) %}
      {% else %}
        {% do survey.suppressed.update({identifier: why}) %}
      {% endif %}
    {% endif %}
  {% endfor %}
{% endmacro %}
