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
      {% do found.append(dex.added_column_finding(identifier, new)) %}
    {% endfor %}
    {% for old, new, change in changes.retyped %}
      {% do found.append(dex.retyped_column_finding(survey, identifier, old, new, change)) %}
    {% endfor %}
    {% for new in changes.nullability if now.type == before.type %}
      {% do found.append(dex.nullability_finding(identifier, new)) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro added_column_finding(identifier, column) %}
  {% set detail = 'A new column, ' ~ column.name ~ ' (' ~ column.type ~ ').' %}
  {{ return(dex.finding('column_added', 'low', identifier, detail, {'type_after': column.type}, column=column.name)) }}
{% endmacro %}


{% macro retyped_column_finding(survey, identifier, old, new, change) %}
  {% if change == 'widened' %}
    {% set severity = 'low' %}
  {% elif change == 'changed' and dex.readers_of(survey, identifier, new.name).named %}
    {% set severity = 'high' %}
  {% else %}
    {% set severity = 'medium' %}
  {% endif %}
  {% set detail = new.name ~ ' ' ~ change ~ ' from ' ~ old.type ~ ' to ' ~ new.type ~ '.' %}
  {% set data = {'type_before': old.type, 'type_after': new.type} %}
  {{ return(dex.finding('column_retyped', severity, identifier, detail, data, column=new.name, variant=new.type)) }}
{% endmacro %}


{% macro nullability_finding(identifier, column) %}
  {% set severity = 'medium' if column.nullable else 'low' %}
  {% set detail = column.name ~ (' now accepts' if column.nullable else ' no longer accepts') ~ ' nulls.' %}
  {% set data = {'nullable_before': not column.nullable, 'nullable_after': column.nullable} %}
  {{ return(dex.finding('nullability_changed', severity, identifier, detail, data, column=column.name)) }}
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


{# The finding for a column that is gone, and another if one of those `added` seems to be it. #}
{% macro dropped_column(survey, before, now, old, added) %}
  {% set readers = dex.readers_of(survey, now.identifier, old.name) %}
  {% if readers.named %}
    {% set severity = 'high' %}
    {% set verb = ' reads' if readers.named | length == 1 else ' read' %}
    {% set use = ', and ' ~ dex.listed(readers.named) ~ verb ~ ' it' %}
  {% else %}
    {% set severity = 'medium' if readers.possible else 'low' %}
    {% set use = '' %}
  {% endif %}
  {% set detail = old.name ~ ' (' ~ old.type ~ ') is gone' ~ use ~ '.' %}
  {% set data = {'type_before': old.type} %}
  {% set dropped = dex.finding('column_dropped', severity, now.identifier, detail, data, column=old.name) %}

  {% for new in added if dex.same_column(before, old, now, new) %}
    {% set detail = old.name ~ ' seems to be ' ~ new.name ~ ' now (same position, type and statistics)'
      ~ use ~ (' by the old name' if use) ~ '.' %}
    {% set renamed = dex.finding(
      'possible_rename', severity, now.identifier, detail, {'renamed_from': old.name, 'renamed_to': new.name},
      column=old.name, exact=false, symptom='column_renamed', columns=[old.name, new.name],
    ) %}
    {{ return([dropped, renamed]) }}
  {% endfor %}
  {{ return([dropped]) }}
{% endmacro %}
