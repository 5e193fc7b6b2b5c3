{# What each measured join does to a model's rows. python/dex/sql/join_counts.py explains the counts. #}
{% macro model_join_findings(survey) %}
  {% set found = [] %}
  {% for join in survey.model_joins if join.rows.before is number %}
    {% set node = survey.nodes[join.node] %}
    {% set other = survey.owners.get(survey.spellings.get(join.relation)) %}
    {% do join.update({
      'model': node, 'other': other.name if other and join.relation != join.kept_relation else join.names | first or 'a subquery', 'parent': other.identifier if other else none,
      'paired': join.rows.get('paired', join.rows.matched),
    }) %}
    {% do join.update({'words': 'The ' ~ join.kind ~ ' join to ' ~ join.other ~ ' on ' ~ join.condition}) %}
    {% for rule in ['unmatched_rows', 'lost_rows', 'repeated_rows', 'inflated_aggregates', 'null_columns'] %}
      {% do found.extend(dex[rule](survey, join)) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro join_finding(survey, join, code, severity, detail, data, column=none) %}
  {% set node, parent = join.model, dex.driving_parent(survey, join.model) %}
  {{ return([dex.finding(
    code, severity, node.identifier or node.name, detail, dict(
      data,
      joins=[join.kind ~ " join to '" ~ join.other ~ "'"], join_keys=[join.condition],
      driving_parent=survey.owners[parent].name if parent in survey.owners else parent, driving_parent_relation=parent,
      row_count=survey.relations.get(node.identifier, {}).get('rows'), parent_row_count=survey.relations.get(parent, {}).get('rows'),
    ),
    column=column or join['keys'] | join(', ') or none, columns=[column] if column else join['keys'] + join.feeds,
    subject=node.id, node=node.id, parent=join.parent if code != 'fully_null_column' else none, variant=[join.other, join.condition, data.get('aggregate')],
  )]) }}
{% endmacro %}


{# Whether `meta.dex.<key>` is true, or names this join's other side. #}
{% macro is_allowed(join, key) %}
  {% set allowed = join.model.meta.get(key) %}
  {{ return(allowed is sameas true or dex.as_list(allowed) | map('lower') | select('in', ([join.other] + join.names) | map('lower') | list) | first is defined) }}
{% endmacro %}


{# A join that matches nothing, or a lookup that leaves orphans. A left join whose own key is unique
   looks for optional children, and one that mostly misses looks for an optional attribute. #}
{% macro unmatched_rows(survey, join) %}
  {% set rows = join.rows %}
  {% if join.seeks_unmatched or not rows.keyed or not rows.others or dex.is_allowed(join, 'allow_row_loss') %}
    {{ return([]) }}
  {% elif not rows.matched %}
    {{ return(dex.join_finding(
      survey, join, 'join_zero_overlap', 'high', join.words ~ ' matches none of ' ~ dex.counted(rows.keyed, 'row') ~ ', though the other side has ' ~ dex.counted(rows.others) ~ '.',
      {'rows_before': rows.before, 'other_rows': rows.others},
    )) }}
  {% elif rows.matched < rows.keyed and rows.get('keys', rows.keyed) < rows.keyed and rows.pairs == rows.matched %}
    {% set orphans = rows.keyed - rows.matched %}
    {% set severity = dex.orphan_severity(survey, join.model.identifier, orphans / rows.keyed) %}
    {{ return(dex.join_finding(
      survey, join, 'join_orphans', 'low' if severity == 'high' else severity,
      join.words ~ ' finds no match for ' ~ dex.counted(orphans) ~ ' of ' ~ dex.counted(rows.keyed, 'row') ~ ' (' ~ dex.percent(orphans / rows.keyed) ~ ').',
      {'rows_before': rows.keyed, 'orphans': orphans},
    )) }}
  {% endif %}
  {{ return([]) }}
{% endmacro %}


{% macro lost_rows(survey, join) %}
  {% set before, after, settings = join.rows.before, join.rows.matched, join.model.settings %}
  {% if join.kind != 'inner' or not join.on_spine or after == before or dex.is_allowed(join, 'allow_row_loss') %}
    {{ return([]) }}
  {% endif %}
  {% set share = 1 - after / before %}
  {{ return(dex.join_finding(
    survey, join, 'row_loss', 'low' if join.may_be_meant else 'high' if share >= settings.rows_fall_high else 'medium' if share >= settings.orphans_medium else 'low',
    join.words ~ ' keeps ' ~ dex.counted(after) ~ ' of ' ~ dex.counted(before, 'row') ~ ', and drops ' ~ dex.percent(share) ~ '.',
    {'rows_before': before, 'rows_after': after, 'change_fraction': -share | round(4)},
  )) }}
{% endmacro %}


{# A fanout is meant when the model's declared grain holds and comes from the join's other side. #}
{% macro repeated_rows(survey, join) %}
  {% set extra, node = join.rows.pairs - join.paired, join.model %}
  {% if extra <= 0 or not join.on_spine or (join.folded and not join.made_distinct) or dex.is_allowed(join, 'allow_fanout') %}
    {{ return([]) }}
  {% elif join.filtered_later or join.made_distinct %}
    {% do survey.suppressed.update({'fanout in ' ~ node.name: 'A later filter or `distinct` reads the joined side, and may undo the repeats.'}) %}
    {{ return([]) }}
  {% endif %}
  {% for grain in survey.relations.get(node.identifier, {}).get('grains', []) if dex.is_proven(grain)
    and grain.columns | map('lower') | select('in', join.feeds | map('lower') | list) | first %}
    {{ return([]) }}
  {% endfor %}
  {% set before = join.paired if join.kind == 'inner' else join.rows.before %}
  {% set factor = 1 + extra / before %}
  {{ return(dex.join_finding(
    survey, join, 'row_fanout', 'high' if factor >= node.settings.fanout_high else 'medium',
    join.words ~ ' turns ' ~ dex.counted(before, 'row') ~ ' into ' ~ dex.counted(before + extra) ~ ' (' ~ dex.times(factor) ~ ').',
    {'rows_before': before, 'rows_after': before + extra, 'factor': factor | round(4), 'change_fraction': (factor - 1) | round(4)},
  )) }}
{% endmacro %}


{# Summing a looked-up unit price over the rows that use it is how revenue is counted, so that is low.
   So is a row that counts once in each of several groups: only a total over the groups is wrong. #}
{% macro inflated_aggregates(survey, join) %}
  {% set found = [] %}
  {% for aggregate in join.aggregates if not dex.is_allowed(join, 'allow_fanout') %}
    {% set before, after = join.rows['once_' ~ loop.index0], join.rows['summed_' ~ loop.index0] %}
    {% set once_a_group = join.rows['grouped_' ~ loop.index0] == after %}
    {% if after > before and not (once_a_group and join.by_range) %}
      {% set per_unit = aggregate.side == 'other' and modules.re.search('(^|_)(price|unit|rate|weight)(_|$)', dex.name_words(aggregate.inputs | join('_'))) %}
      {% do found.extend(dex.join_finding(
        survey, join, 'aggregate_inflated', 'low' if per_unit or once_a_group else 'high',
        aggregate.sql ~ ' counts rows ' ~ dex.times(after / before) ~ ' over. ' ~ join.words ~ ' first turns the ' ~ dex.counted(before, 'row')
          ~ ' that it reads into ' ~ dex.counted(after) ~ '.',
        {'aggregate': aggregate.sql, 'rows_before': before, 'rows_after': after, 'factor': (after / before) | round(4)}, column=aggregate.column,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro null_columns(survey, join) %}
  {% set found, relation = [], survey.relations.get(join.model.identifier) %}
  {% for name in join.feeds if relation and relation.rows and join.kind != 'inner' and not join.seeks_unmatched and not dex.is_allowed(join, 'allow_row_loss') %}
    {% set column = dex.find_column(relation, name) %}
    {% if column and column.nulls == relation.rows %}
      {% do found.extend(dex.join_finding(
        survey, join, 'fully_null_column', 'low' if join.rows.matched else 'medium',
        column.name ~ ' is null in all ' ~ dex.counted(relation.rows, 'row') ~ '. ' ~ join.words ~ (' brings it no value.' if join.rows.matched else ' matches nothing.'),
        {}, column=column.name,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
