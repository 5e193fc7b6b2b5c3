{% macro categories_rule() %}
  {{ return({
    'axis': 'values',
    'judges': ['category_drift'],
    'findings': {
      'category_set_changed': {
        'example': '`status` lost one value and gained one',
        'severity': 'Medium: filters and `case` branches miss the new label. Low when new rows merely lack a usual one',
        'advice': 'Update the filters and `case` branches that name its values.',
        'about_column': true,
      },
    },
  }) }}
{% endmacro %}


{# Values axis: categories that were added, lost or relabelled. #}
{% macro category_drift(survey) %}
  {% set found = [] %}
  {% for before, now in dex.measured_pairs(survey) if now.rows %}
    {% for name, new in now.columns.items() if new.categories is mapping %}
      {% set change = dex.category_change(before.columns[name], new) %}
      {% if change %}
        {% do found.append(dex.finding(
          'category_set_changed', 'medium', now.identifier, name ~ ' ' ~ change.words ~ '.', change.data, column=name, symptom=change.symptom, variant=change.labels,
        )) %}
      {% elif survey.owners.get(now.identifier, {}).kind != 'model' %}
        {% do found.extend(dex.categories_not_arriving(now, name, before.columns[name].categories, new.categories)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# {words, data, symptom, labels} for two states of a column's categories; none when the set is the same. #}
{% macro category_change(old, new) %}
  {% set was, now = old.categories, new.categories %}
  {# A full list was cut off, and what it lacks may only be rare. #}
  {% set cut = now | length >= dex.category_limit(old) %}
  {% set added, lost = now | reject('in', was) | list, [] if cut else was | reject('in', now) | list %}
  {% if not added and not lost %}
    {{ return(none) }}
  {% endif %}
  {% set added_rows, lost_rows = [], [] %}
  {% for labels, counts, rows in [[added, now, added_rows], [lost, was, lost_rows]] %}
    {% for label in labels %}
      {% do rows.append(counts[label]) %}
    {% endfor %}
  {% endfor %}
  {% set relabelled = added | length == lost | length and 0.8 <= added_rows | sum / lost_rows | sum <= 1.25 %}
  {% set parts = [
    'gained ' ~ ('at least ' if cut) ~ dex.counted(added | length, 'value') ~ ' (' ~ dex.counted(added_rows | sum, 'row') ~ ')' if added,
    'lost ' ~ dex.counted(lost | length, 'value') ~ ' (' ~ dex.counted(lost_rows | sum, 'row') ~ ')' if lost,
  ] %}
  {{ return({
    'words': parts | select | join(' and ') ~ (', which looks like a relabelling' if relabelled else '; it had ' ~ was | length),
    'data': {'distinct_before': was | length, 'distinct_after': now | length, 'added': added | length, 'lost': lost | length, 'relabelled': relabelled},
    'symptom': 'categories_changed' if added else 'categories_lost',
    'labels': (added + lost) | sort,
  }) }}
{% endmacro %}


{# Common values that none of many newly loaded rows has. It is low, since a status may only come with age. #}
{% macro categories_not_arriving(relation, column, was, now) %}
  {% set before, absent = was.values() | sum, [] %}
  {% set gained = now.values() | sum - before %}
  {% for label, rows in was.items() if now.get(label) == rows and gained * rows / before >= 20 %}
    {% do absent.append(label) %}
  {% endfor %}
  {{ return([dex.finding(
    'category_set_changed', 'low', relation.identifier,
    'The ' ~ dex.counted(gained, 'new row') ~ ' lack ' ~ absent | length ~ ' of the ' ~ was | length ~ ' usual values of ' ~ column ~ '.',
    {'distinct_before': was | length, 'absent': absent | length, 'window': 'inferred'}, column=column, exact=false, symptom='categories_lost', variant=absent,
  )] if absent else []) }}
{% endmacro %}
