{# Young rows may differ by nature: an order is first open and then shipped, and has no delivery date until then.
   That shows in the totals. If the new periods hold more of something than the whole table gained, then the rows
   that were young at the baseline have since lost it, as these will. #}
{% macro comes_with_age(before, relation, incident) %}
  {% set plan = relation.periods %}
  {% set then = dex.table_total(before.columns[incident.column], before.rows, incident) %}
  {% set now = dex.table_total(relation.columns[incident.column], relation.rows, incident) %}
  {% if then is none or now is none %}
    {{ return(false) }}
  {% endif %}

  {% set sum = namespace(rows=0, held=0, surplus=0) %}
  {% for point in incident.series if point.period >= plan.since %}
    {% set new_part = plan.new_part_of_first if point.period == plan.since else 1 %}
    {% set weight = point.total * new_part %}
    {% set observed = point.observed if incident.kind == 'scale' else dex.share_of(point.observed) %}
    {% set expected = point.usual + incident.trend %}
    {% set expected = expected if incident.kind == 'scale' else dex.share_of(expected) %}
    {% set sum.rows = sum.rows + weight %}
    {% set sum.held = sum.held + weight * observed %}
    {% if point.period >= incident.first and point.period <= incident.last %}
      {% set sum.surplus = sum.surplus + weight * (observed - expected) %}
    {% endif %}
  {% endfor %}
  {% set deleted = dex.held_by_deleted_rows(before, relation, incident, then, sum.rows) %}
  {% set lost_by_older_rows = sum.held - (now - then) - deleted.likely %}
  {% set surely_lost = lost_by_older_rows - (deleted.doubt if sum.surplus > 0 else -deleted.doubt) %}
  {% set lost_as_much = sum.surplus != 0 and surely_lost / sum.surplus >= 0.4 %}
  {{ return(lost_as_much or dex.was_outgrown(relation, incident, then, surely_lost)) }}
{% endmacro %}


{# Older rows that were deleted took their part of the total along, which is no sign of age. It is `likely` that they
   were average rows, and they may have differed by the `doubt`. Rows that were backfilled count as negative. #}
{% macro held_by_deleted_rows(before, relation, incident, total_then, new_rows) %}
  {# How far they may be from the average: in the logarithm of an amount, or as a part of a share. #}
  {% set leeway = 0.25 %}
  {% set rows_then = dex.rows_in_total(before.columns[incident.column], before.rows, incident) %}
  {% set rows_now = dex.rows_in_total(relation.columns[incident.column], relation.rows, incident) %}
  {% set deleted_rows = rows_then + new_rows - rows_now %}
  {% set average = total_then / [rows_then, 1] | max %}
  {% set doubt_a_row = leeway if incident.kind == 'scale' else leeway * average %}
  {{ return({'likely': deleted_rows * average, 'doubt': deleted_rows | abs * doubt_a_row}) }}
{% endmacro %}


{# The rows that `table_total` is taken over. #}
{% macro rows_in_total(column, rows, incident) %}
  {% if incident.kind == 'scale' %}
    {{ return(column.nonzero) }}
  {% endif %}
  {{ return(column.categories.values() | sum if incident.kind == 'value' else rows) }}
{% endmacro %}


{# How many rows are still young depends on the hour. So it is enough that nearly all which had a state at the
   baseline have left it, and that settled periods do not have it. #}
{% macro was_outgrown(relation, incident, rows_then, rows_that_left) %}
  {% set least_rows, nearly_all = 10, 0.8 %}
  {% set is_passing = incident.kind != 'scale' and incident.rose and dex.was_rare(incident) %}
  {% set have_left = rows_then >= least_rows and rows_that_left >= nearly_all * rows_then %}
  {{ return(is_passing and have_left and not relation.moves_with_time) }}
{% endmacro %}


{# A whole table's total of what an incident is about; none where it is not measured. #}
{% macro table_total(column, rows, incident) %}
  {% if incident.kind == 'value' and column.categories and incident.label %}
    {{ return(column.categories.get(incident.label, 0)) }}
  {% elif incident.kind == 'scale' and column.log_mean is number %}
    {{ return(column.log_mean * column.nonzero) }}
  {% elif incident.kind == 'presence' and incident.label == 'zero' and column.nonzero is number %}
    {{ return(rows - column.nulls - column.nonzero) }}
  {% elif incident.kind == 'presence' %}
    {{ return(column.get({'null': 'nulls', 'blank': 'blanks', 'negative': 'negatives'}.get(incident.label))) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
