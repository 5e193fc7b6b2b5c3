{% macro columns_rule() %}
  {{ return({
    'axis': 'schema',
    'judges': ['column_drift'],
    'findings': {
      'column_added': {
        'example': '`raw.orders` gains `coupon`',
        'severity': 'Low. `select *` passes it on',
        'advice': 'Use it, or accept it.',
        'about_column': true,
      },
      'column_dropped': {
        'example': '`raw.orders` loses `status`',
        'severity': 'High if a model names it, medium if one may depend on it',
        'advice': 'Restore it, or take it out of its readers.',
        'about_column': true,
      },
      'column_retyped': {
        'example': '`amount` goes from integer to text',
        'severity': 'Low if widened, medium if narrowed, high if a reader meets another kind of value',
        'advice': 'Cast it in staging.',
        'about_column': true,
      },
      'nullability_changed': {
        'example': '`customer_id` now accepts nulls',
        'severity': 'Medium: a guarantee is gone. Low the other way',
        'advice': 'Add a `not_null` test.',
        'about_column': true,
      },
    },
  }) }}
{% endmacro %}


{# Schema axis: columns that came, went, were renamed or retyped, or changed their nullability. #}
{% macro column_drift(survey) %}
  {% set found = [] %}
  {% for identifier, now in survey.relations.items() if identifier in survey.baseline.relations %}
    {% set before = survey.baseline.relations[identifier] %}
    {% set changes = dex.column_changes(before, now) %}
    {% for old in changes.dropped %}
      {% do found.extend(dex.dropped_column(survey, before, now, old, changes.added)) %}
    {% endfor %}
    {% for new in changes.added %}
      {% do found.append(dex.finding('column_added', 'low', identifier, 'A new column, ' ~ new.name ~ ' (' ~ new.type ~ ').', {'type_after': new.type}, column=new.name)) %}
    {% endfor %}
    {% for old, new, change in changes.retyped %}
      {% set severity = 'low' if change == 'widened' else 'high' if change == 'changed' and dex.readers_of(survey, identifier, new.name).named else 'medium' %}
      {% do found.append(dex.finding(
        'column_retyped', severity, identifier, new.name ~ ' ' ~ change ~ ' from ' ~ old.type ~ ' to ' ~ new.type ~ '.',
        {'type_before': old.type, 'type_after': new.type}, column=new.name, variant=new.type,
      )) %}
    {% endfor %}
    {% for new in changes.nullability if now.type == before.type %}
      {% do found.append(dex.finding(
        'nullability_changed', 'medium' if new.nullable else 'low', identifier, new.name ~ (' now accepts' if new.nullable else ' no longer accepts') ~ ' nulls.',
        {'nullable_before': not new.nullable, 'nullable_after': new.nullable}, column=new.name,
      )) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# {dropped, added, nullability: columns; retyped: [old, new, how]} between two states of a relation. #}
{% macro column_changes(before, now) %}
  {% set changes = {'dropped': [], 'added': [], 'retyped': [], 'nullability': []} %}
  {% for name, old in before.columns.items() if name not in now.columns %}
    {% do changes.dropped.append(old) %}
  {% endfor %}
  {% for name, new in now.columns.items() %}
    {% set old = before.columns.get(name) %}
    {% set change = dex.compare_types(old.type, new.type) if old and old.type != new.type else 'same' %}
    {% do changes.added.append(new) if not old %}
    {% do changes.retyped.append([old, new, change]) if change != 'same' %}
    {% do changes.nullability.append(new) if old and old.nullable != new.nullable %}
  {% endfor %}
  {{ return(changes) }}
{% endmacro %}


{% macro dropped_column(survey, before, now, old, added) %}
  {% set readers = dex.readers_of(survey, now.identifier, old.name) %}
  {% set severity = 'high' if readers.named else 'medium' if readers.possible else 'low' %}
  {% set use = ', and ' ~ dex.listed(readers.named) ~ (' reads' if readers.named | length == 1 else ' read') ~ ' it' if readers.named else '' %}
  {% set found = [dex.finding('column_dropped', severity, now.identifier, old.name ~ ' (' ~ old.type ~ ') is gone' ~ use ~ '.', {'type_before': old.type}, column=old.name)] %}
  {% for new in added if dex.same_column(before, old, now, new) %}
    {{ return(found + [dex.finding(
      'possible_rename', severity, now.identifier,
      old.name ~ ' seems to be ' ~ new.name ~ ' now (same position, type and statistics)' ~ use ~ (' by the old name' if use) ~ '.',
      {'renamed_from': old.name, 'renamed_to': new.name}, column=old.name, exact=false, symptom='column_renamed', columns=[old.name, new.name],
    )]) }}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Evidence of a rename: the same place among the columns, the same type, and statistics that differ
   by no more than the relation's growth explains. A column with no values proves nothing. #}
{% macro same_column(before, old, now, new) %}
  {% if not (before.rows and now.rows and new.nulls is number and old.nulls < before.rows) or dex.compare_types(old.type, new.type) != 'same' %}
    {{ return(false) }}
  {% endif %}
  {% set old_names, new_names = before.columns | list, now.columns | list %}
  {% set earlier, now_earlier = old_names[:old_names.index(old.name)], new_names[:new_names.index(new.name)] %}
  {% set placed = earlier | length == now_earlier | length or earlier | select('in', new_names) | list == now_earlier | select('in', old_names) | list %}
  {% set slack = 0.02 + (now.rows / before.rows - 1) | abs %}
  {% set agrees = [placed, (new.nulls / now.rows - old.nulls / before.rows) | abs <= slack] %}
  {% for statistic, margin in [['distinct', 2 * slack * old.get('distinct', 0)], ['length', slack * old.get('length', 0)], ['log_mean', slack], ['log_spread', slack]] %}
    {% do agrees.append((new[statistic] - old[statistic]) | abs <= margin) if old[statistic] is number and new[statistic] is number %}
  {% endfor %}
  {% if old.get('min') is not none and new.get('min') is not none and now.rows >= before.rows %}
    {% do agrees.append(new.min == old.min or (new.min is number and old.min is number and now.rows > before.rows and new.min < old.min)) %}
  {% endif %}
  {{ return(false not in agrees) }}
{% endmacro %}
