{# The columns that an outer join leaves null in every row: one low finding for the join, unless its key matches
   nothing. Then each column is an effect of that finding. #}
{% macro null_columns(survey, join) %}
  {% set relation = survey.relations.get(survey.nodes[join.node].identifier, {}) %}
  {% set names = dex.names_left_null(survey, join) %}
  {% if names and join.rows.matched %}
    {% set names = names | reject('in', dex.null_on_arrival(survey, join)) | list %}
  {% endif %}
  {% if not names %}
    {{ return([]) }}
  {% elif not dex.has_zero_overlap(join) %}
    {{ return([dex.nulls_of_join(survey, join, names, relation.rows)]) }}
  {% endif %}

  {% set found = [] %}
  {% set severity = 'low' if dex.zero_overlap_severity(join) == 'low' else 'medium' %}
  {% for name in names %}
    {% set detail = dex.null_in_all([name], relation.rows) ~ join.words ~ ' matches nothing.' %}
    {% do found.append(dex.join_finding(survey, join, 'fully_null_column', severity, detail, {}, name)) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro names_left_null(survey, join) %}
  {% set relation = survey.relations.get(survey.nodes[join.node].identifier, {}) %}
  {% set may_miss = join.seeks_unmatched or dex.is_allowed(survey, join, 'allow_row_loss') %}
  {% set names = [] %}
  {% for name in join.fills if relation.rows and join.rows.before and join.kind != 'inner' and not may_miss %}
    {% set column = dex.find_column(relation, name) %}
    {% do names.append(column.name) if column and column.nulls == relation.rows %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{# The null columns that a join inside this one's other side already answers for. #}
{% macro null_on_arrival(survey, join) %}
  {% set names = [] %}
  {% for inside in survey.model_joins if inside.node == join.node and inside.number in join.other_from %}
    {% if inside.shape == 'match' and inside.rows.before %}
      {% do dex.name_join(survey, inside) %}
      {% do names.extend(dex.names_left_null(survey, inside)) %}
    {% endif %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}


{% macro nulls_of_join(survey, join, names, rows) %}
  {% set key, null_key = dex.key_counts(join), dex.null_key(join) %}
  {% if join.rows.matched %}
    {% set why = ' brings ' ~ ('it' if names | length == 1 else 'them') ~ ' no value.' %}
  {% elif not key.other_rows %}
    {% set why = ' matches nothing, as the other side has no rows.' %}
  {% elif null_key %}
    {% set why = ' matches nothing, as ' ~ null_key.sql ~ ' is always null.' %}
  {% else %}
    {% set why = ' matches nothing.' %}
  {% endif %}
  {% set detail = dex.null_in_all(names, rows) ~ join.words ~ why %}
  {% set data = {'null_columns': names, 'null_key': null_key.sql if null_key else none} %}
  {% set column = null_key.name if null_key else names | join(', ') %}
  {% set finding = dex.join_finding(survey, join, 'fully_null_column', 'low', detail, data, column) %}
  {% set roots = dex.root_columns(survey, null_key.origins) if null_key else [] %}
  {{ return(dict(finding, columns=names, faults=['null in ' ~ roots] if roots else [])) }}
{% endmacro %}


{# The first part of a join's key, on either side, that is null in every row; or none. #}
{% macro null_key(join) %}
  {% for part in join.key if join.misses.other_rows %}
    {% if join.misses['filled_' ~ loop.index0] == 0 %}
      {{ return(dict(part.kept, origins=join.kept_origins)) }}
    {% elif join.misses['other_filled_' ~ loop.index0] == 0 %}
      {{ return(dict(part.other, origins=join.other_origins)) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The stored columns behind each bound of a join's range that is always null, unless a missing key loses rows too. #}
{% macro null_bounds(join) %}
  {% set columns = [] %}
  {% if dex.is_all_filter(join) or dex.key_counts(join).found == join.rows.before %}
    {% for origins in join.bound_origins if join.rows.others %}
      {% do columns.extend(origins) if join.misses['bound_' ~ loop.index0] == 0 %}
    {% endfor %}
  {% endif %}
  {{ return(columns) }}
{% endmacro %}


{% macro null_in_all(names, rows) %}
  {% set verb = ' is' if names | length == 1 else ' are' %}
  {{ return(dex.listed(names) ~ verb ~ ' null in all ' ~ dex.counted(rows, 'row') ~ '. ') }}
{% endmacro %}
