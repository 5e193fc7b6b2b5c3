{% macro categories_rule() %}
  {{ return({
    'axis': 'values',
    'judges': ['category_drift'],
    'findings': {
      'category_set_changed': {
        'example': '`status` lost one value and gained one, or a common value left four fifths of its rows',
        'severity': 'Medium: filters and `case` branches miss the new label. Low when new rows merely lack a usual '
          ~ 'one, when a passing state is empty, or when a list that has rare values gains or loses another',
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
    {% set is_loaded = survey.owners.get(now.identifier, {}).kind != 'model' %}
    {% for name, new in now.columns.items() if new.categories is mapping %}
      {% set old = before.columns[name] %}
      {% set change = dex.category_change(before, old, new) or dex.drained_categories(before, now, name) %}
      {% if change %}
        {% set severity = 'low' if change.mild else 'medium' %}
        {% do found.append(dex.finding(
          'category_set_changed', severity, now.identifier, name ~ ' ' ~ change.words ~ '.', change.data,
          column=name, symptom=change.symptom, variant=change.labels,
        )) %}
      {% elif is_loaded and not now.periods %}
        {% do found.extend(dex.categories_not_arriving(now, name, old.categories, new.categories)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# {words, data, symptom, labels, mild} for two states of a column's categories; none when the set is the same. #}
{% macro category_change(before, old, new) %}
  {% set was, now = old.categories, new.categories %}
  {# A full list was cut off, and what it lacks may only be rare. #}
  {% set is_cut = now | length >= dex.category_limit(old) %}
  {% set added = now | reject('in', was) | list %}
  {% set lost = [] if is_cut else was | reject('in', now) | list %}
  {% if not added and not lost %}
    {{ return(none) }}
  {% endif %}

  {% set added_rows, lost_rows = dex.rows_of_labels(now, added), dex.rows_of_labels(was, lost) %}
  {% set relabelled = added | length == lost | length
    and added_rows / lost_rows >= 0.8 and added_rows / lost_rows <= 1.25 %}
  {% set parts = [] %}
  {% do parts.append('gained ' ~ ('at least ' if is_cut) ~ dex.labels_words(added, added_rows)) if added %}
  {% do parts.append('lost ' ~ dex.labels_words(lost, lost_rows)) if lost %}
  {% set remark = ', which looks like a relabelling' if relabelled else '; it had ' ~ was | length %}
  {% set has_passed = not added and dex.is_passing_state(before, new, lost_rows) %}
  {{ return({
    'words': parts | join(' and ') ~ (', as when a passing state is empty' if has_passed else remark),
    'data': {
      'distinct_before': was | length,
      'distinct_after': now | length,
      'added': added | length,
      'lost': lost | length,
      'relabelled': relabelled,
    },
    'symptom': 'categories_changed' if added else 'categories_lost',
    'labels': (added + lost) | sort,
    'mild': has_passed or (not relabelled and dex.is_rare_turnover(was, now, added_rows, lost_rows)),
  }) }}
{% endmacro %}


{# The same for common values that nearly all of their rows have left, though a few still have them. #}
{% macro drained_categories(before, relation, name) %}
  {% set least_rows, common_share, most_left = 100, 0.05, 0.2 %}
  {% set was, now = before.columns[name].categories, relation.columns[name].categories %}
  {% set rows_then, rows_now = was.values() | sum, now.values() | sum %}
  {# Where the whole column shrank, each value is expected to shrink with it. #}
  {% set kept_share = [rows_now / [rows_then, 1] | max, 1] | min %}
  {% set drained = [] %}
  {% for label, rows in was.items() if label in now and rows >= common_share * rows_then %}
    {% set expected = kept_share * rows %}
    {% do drained.append(label) if expected >= least_rows and now[label] <= most_left * expected %}
  {% endfor %}
  {% if not drained or relation.moves_with_time %}
    {{ return(none) }}
  {% endif %}

  {% set had, left = dex.rows_of_labels(was, drained), dex.rows_of_labels(now, drained) %}
  {% if dex.is_passing_state(before, relation.columns[name], had - left) %}
    {{ return(none) }}
  {% endif %}
  {{ return({
    'words': 'nearly lost ' ~ dex.counted(drained | length, 'value') ~ ', which went from ' ~ dex.counted(had, 'row')
      ~ ' to ' ~ dex.counted(left),
    'data': {
      'distinct_before': was | length,
      'distinct_after': now | length,
      'added': 0,
      'lost': 0,
      'relabelled': false,
      'nearly_lost': drained | length,
    },
    'symptom': 'categories_lost',
    'labels': drained | sort,
    'mild': false,
  }) }}
{% endmacro %}


{# A status such as "pending" is held only by young rows, and at times by none. So it may be lost from as many rows as
   had yet to settle at the baseline, if those rows took another status. #}
{% macro is_passing_state(before, column, lost_rows) %}
  {# Where no time tells which rows were young. #}
  {% set young_share = 0.02 %}
  {% set is_state = modules.re.search('(^|_)(status|state|stage|phase)(_code)?$', dex.name_words(column.name)) %}
  {% set settled = (before.history or {}).get('periods') %}
  {% set young_rows = before.rows - settled.values() | sum if settled else young_share * before.rows %}
  {% set rows_moved_on = column.categories.values() | sum >= before.columns[column.name].categories.values() | sum %}
  {{ return(is_state is not none and rows_moved_on and lost_rows <= young_rows) }}
{% endmacro %}


{# A list that already has rare values is open, and a few more rare ones are no surprise: the chance that a new row
   has an unseen value is about the share of rows whose value was seen once (Good and Turing's estimate). #}
{% macro is_rare_turnover(was, now, added_rows, lost_rows) %}
  {% set rare_rows, margin = 3, 3 %}
  {% set rare = was.values() | select('le', rare_rows) | list %}
  {% set new_rows = [now.values() | sum - was.values() | sum, added_rows] | max %}
  {% set expected_rows = new_rows * rare | length / was.values() | sum %}
  {{ return(rare | length > 0 and added_rows <= rare_rows + margin * expected_rows and lost_rows <= rare_rows) }}
{% endmacro %}


{% macro rows_of_labels(counts, labels) %}
  {{ return(counts.items() | selectattr('0', 'in', labels) | map('last') | sum) }}
{% endmacro %}


{% macro labels_words(labels, rows) %}
  {{ return(dex.counted(labels | length, 'value') ~ ' (' ~ dex.counted(rows, 'row') ~ ')') }}
{% endmacro %}


{# Common values that none of many newly loaded rows has. It is low, since a status may only come with age. #}
{% macro categories_not_arriving(relation, column, was, now) %}
  {% set least_expected_rows = 20 %}
  {% set rows_before = was.values() | sum %}
  {% set gained = now.values() | sum - rows_before %}
  {% set absent = [] %}
  {% for label, rows in was.items() if now.get(label) == rows and gained * rows / rows_before >= least_expected_rows %}
    {% do absent.append(label) %}
  {% endfor %}
  {% if not absent %}
    {{ return([]) }}
  {% endif %}
  {% set detail = 'The ' ~ dex.counted(gained, 'new row') ~ ' lack ' ~ absent | length ~ ' of the ' ~ was | length
    ~ ' usual values of ' ~ column ~ '.' %}
  {% set data = {'distinct_before': was | length, 'absent': absent | length, 'window': 'inferred'} %}
  {{ return([dex.finding(
    'category_set_changed', 'low', relation.identifier, detail, data,
    column=column, exact=false, symptom='categories_lost', variant=absent,
  )]) }}
{% endmacro %}
