{# What a published difference comes to, in a sentence. `a` and `b` are the names to call its sides by. #}
{% macro diff_summary(difference, a, b, is_complete) %}
  {% set clauses = [] %}
  {% for rows, words in [
    [difference.changed, 'changed'], [difference.only_a, 'only in ' ~ a], [difference.only_b, 'only in ' ~ b],
  ] if rows %}
    {% do clauses.append(dex.counted(rows, 'row') ~ ' ' ~ words) %}
  {% endfor %}
  {% for kind, changes in difference.schema_changes | groupby('kind') %}
    {% do clauses.append(dex.counted(changes | length, 'column') ~ ' ' ~ kind) %}
  {% endfor %}

  {% set both = a ~ ' and ' ~ b %}
  {% set has_shared_columns = difference.key or difference.columns %}
  {% set same_rows = ' have the same ' ~ dex.counted(difference.rows_a, 'row') %}
  {% set tolerance = difference.tolerance %}
  {% set within = ', within ' ~ dex.significant_text(100 * tolerance, 6) ~ '%' if tolerance else '' %}
  {% if not has_shared_columns %}
    {{ return(both ~ ' have no column in common that dex can compare.') }}
  {% elif not difference.same_rows %}
    {{ return(both ~ ' differ: ' ~ clauses | join(', ') ~ '.') }}
  {% elif clauses %}
    {{ return(both ~ same_rows ~ within ~ ', in the columns that they share: ' ~ clauses | join(', ') ~ '.') }}
  {% endif %}
  {{ return(both ~ same_rows ~ within ~ ('.' if is_complete else ', in the columns that were compared.')) }}
{% endmacro %}


{# How rows were matched, in a sentence or two. #}
{% macro diff_method(difference, b) %}
  {% set lost = difference.lost_key %}
  {% set sentences = [] %}
  {% if lost %}
    {% set duplicates = dex.counted(lost.duplicates, 'duplicate') %}
    {% do sentences.append('The key (' ~ lost.columns | join(', ') ~ ') has ' ~ duplicates ~ ' in ' ~ b ~ '.') %}
  {% endif %}
  {% if difference.key %}
    {% do sentences.append('Rows were matched on ' ~ difference.key | join(', ') ~ '.') %}
  {% else %}
    {% do sentences.append('No key was found, so whole rows were matched: a changed row counts once on each side.') %}
  {% endif %}
  {{ return(sentences | join(' ')) }}
{% endmacro %}


{# The lines that `dex_diff` prints. #}
{% macro diff_text(data) %}
  {% if data.offer %}
    {{ return(['', 'Nothing was compared. ' ~ data.offer.hint]) }}
  {% endif %}
  {% set lines = [data.summary, data.method, ''] %}
  {% for side in ['a', 'b'] %}
    {% do lines.append(side | upper ~ ': ' ~ data[side] ~ ', ' ~ dex.counted(data['rows_' ~ side], 'row')) %}
  {% endfor %}
  {% for column in data.columns if column.changed_rows or column.sum_a != column.sum_b %}
    {% set facts = [dex.counted(column.changed_rows, 'row') ~ ' changed'] if column.changed_rows else [] %}
    {% if column.sum_a != column.sum_b %}
      {% do facts.append('sum from ' ~ dex.shown_sum(column.sum_a) ~ ' to ' ~ dex.shown_sum(column.sum_b)) %}
    {% endif %}
    {% do lines.append('  ' ~ column.name ~ ': ' ~ facts | join(', ')) %}
  {% endfor %}
  {% for change in data.schema_changes %}
    {% set types = [change.type_a, change.type_b] | select | join(' to ') %}
    {% do lines.append('  ' ~ change.column ~ ': ' ~ change.kind ~ ' (' ~ types ~ ')') %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{% macro shown_sum(total) %}
  {{ return(dex.with_commas(dex.significant_text(total, 15) if total is float else total or 0)) }}
{% endmacro %}
