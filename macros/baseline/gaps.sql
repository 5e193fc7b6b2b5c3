{# Lists what a check's baseline cannot vouch for, and warns of its age. #}
{% macro note_baseline_gaps(survey) %}
  {% set baseline = survey.baseline %}
  {% do dex.note_unmeasured_relations(survey) %}
  {% do dex.note_uncompared_layers(survey) if 'semantic' in survey.axes %}

  {% set age = (dex.utc_now() - dex.parse_time(baseline.created_at)).days %}
  {% if age > survey.settings.baseline_max_age_days %}
    {% do survey.warnings.append(
      'The baseline is ' ~ dex.counted(age, 'day') ~ ' old. Take a new snapshot after a good build.'
    ) %}
  {% endif %}
  {% if baseline.relations and not survey.relations %}
    {% do survey.warnings.append(
      'The warehouse holds none of the relations. If the profile has a relative path, run from the project\'s folder.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro note_unmeasured_relations(survey) %}
  {% set compares_rows = survey.axes | select('in', ['volume', 'grain', 'values']) | list %}
  {% set unmeasured = [] %}
  {% for identifier, now in survey.relations.items() if dex.in_scope(survey, identifier) %}
    {% set before = survey.baseline.relations.get(identifier) %}
    {% if not before %}
      {% if compares_rows %}
        {% do survey.suppressed.update({'rows of ' ~ identifier: 'It is newer than the baseline.'}) %}
      {% endif %}
    {% elif before.rows is none %}
      {% do unmeasured.append(identifier) %}
      {% do now.update({'skipped': true}) if before.unreadable %}
      {% set why = 'The baseline could not read it.' if before.unreadable
        else 'The baseline holds no measurements of it.' %}
      {% if compares_rows and identifier in survey.claims %}
        {% do dex.leave_unfinished(survey, identifier, why) %}
      {% else %}
        {% do survey.suppressed.update({identifier: why}) %}
      {% endif %}
    {% endif %}
  {% endfor %}

  {% if unmeasured %}
    {% set total = dex.counted(survey.baseline.relations | length, 'relation') %}
    {% do survey.warnings.append(
      'The baseline is partial: it did not measure ' ~ unmeasured | length ~ ' of ' ~ total
      ~ ', so changes to their rows go unseen. Mend any that cannot be read, and take a new snapshot.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro note_uncompared_layers(survey) %}
  {% set why = 'Only the dex command reads this layer.' %}
  {% if survey.reads_layers %}
    {% set why = 'The baseline is from before this layer was captured, so changes to it are unchecked.'
      ~ ' Take a new snapshot.' %}
  {% endif %}
  {% for vendor in dex.uncompared_layers(survey) %}
    {% do survey.suppressed.update({vendor ~ ' definitions': why}) %}
  {% endfor %}
{% endmacro %}
