{% macro joins_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['model_join_findings'],
    'findings': {
      'row_loss': {
        'example': 'An inner join keeps 80 of 100 rows',
        'severity': 'High from half, low under `orphans_medium`',
        'advice': 'Use a left join, or declare it with `meta.dex.allow_row_loss`.',
      },
      'row_fanout': {
        'example': 'A join turns 100 rows into 200',
        'severity': 'High from `fanout_high`, else medium',
        'advice': 'Aggregate the other side first, or declare it with `meta.dex.allow_fanout`.',
      },
      'aggregate_inflated': {
        'example': '`sum(orders.total)` after a join to items counts each order twice',
        'severity': 'High: the row count looks right and the total is wrong. Low for a looked-up price, rate or weight',
        'advice': 'Aggregate before joining.',
        'about_column': true,
      },
      'fully_null_column': {
        'example': 'A left join\'s condition is never true',
        'severity': 'Medium',
        'advice': 'Check the condition.',
        'about_column': true,
      },
    },
  }) }}
{% endmacro %}


{# What each join does to a model's rows. python/dex/sql/join_counts.py explains the counts.
   A join that was not measured, or not wholly judged, is listed under its label. #}
{% macro model_join_findings(survey) %}
  {% set found = [] %}
  {% for join in survey.model_joins %}
    {% if join.rows.before is number %}
      {% do dex.name_join(survey, join) %}
      {% for rule in dex.join_rules(join) %}
        {% do found.extend(dex[rule](survey, join)) %}
      {% endfor %}
    {% endif %}
    {% set reason = dex.why_join_is_unchecked(survey, join) %}
    {# A probe that failed, or went unpaid, has already said so. #}
    {% do survey.suppressed.setdefault(join.label, reason) if reason %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# Only a join that matches rows on a condition is expected to keep their number. #}
{% macro join_rules(join) %}
  {% if join.shape == 'match' %}
    {{ return(['unmatched_rows', 'lost_rows', 'repeated_rows', 'inflated_aggregates', 'null_columns']) }}
  {% endif %}
  {{ return(['inflated_aggregates']) }}
{% endmacro %}


{# Adds what a finding says of a join: its `other` side, that side's relation as `parent`, its `title` and `words`. #}
{% macro name_join(survey, join) %}
  {% set owner = survey.owners.get(survey.spellings.get(join.relation)) %}
  {% set unnamed = 'a list' if join.shape == 'unnest' else 'a subquery' %}
  {% set other = owner.name if owner and join.relation != join.kept_relation else join.names | first or unnamed %}
  {% set kind = join.kind if join.shape == 'match' else join.shape %}
  {% set title = ('as-of ' if join.as_of else '') ~ kind ~ ' join' %}
  {% do join.update({
    'other': other,
    'parent': owner.identifier if owner else none,
    'title': title,
    'words': 'The ' ~ title ~ ' to ' ~ other ~ (' on ' ~ join.condition if join.condition else ''),
  }) %}
{% endmacro %}


{% macro join_finding(survey, join, code, severity, detail, data, column=none) %}
  {% set node = survey.nodes[join.node] %}
  {% set parent = dex.driving_parent(survey, node) %}
  {% set context = {
    'joins': [join.title ~ " to '" ~ join.other ~ "'"],
    'join_keys': [join.condition],
    'driving_parent': survey.owners[parent].name if parent in survey.owners else parent,
    'driving_parent_relation': parent,
    'row_count': survey.relations.get(node.identifier, {}).get('rows'),
    'parent_row_count': survey.relations.get(parent, {}).get('rows'),
  } %}
  {{ return([dex.finding(
    code, severity, node.identifier or node.name, detail, dict(data, **context),
    column=column or join['keys'] | join(', ') or none,
    columns=[column] if column else join['keys'] + join.feeds,
    subject=node.id,
    node=node.id,
    parent=join.parent if code != 'fully_null_column' else none,
    variant=[join.other, join.condition, data.get('aggregate')],
  )]) }}
{% endmacro %}


{# Whether `meta.dex.<key>` is true, or names this join's other side. #}
{% macro is_allowed(survey, join, key) %}
  {% set allowed = survey.nodes[join.node].meta.get(key) %}
  {% if allowed is sameas true %}
    {{ return(true) }}
  {% endif %}
  {% set names = ([join.other] + join.names) | map('lower') | list %}
  {{ return(dex.as_list(allowed) | map('lower') | select('in', names) | first is defined) }}
{% endmacro %}


{# A join that matches nothing, or a lookup that leaves orphans. A left join whose own key is unique
   looks for optional children, and one that mostly misses looks for an optional attribute. #}
{% macro unmatched_rows(survey, join) %}
  {% set rows = join.rows %}
  {% if join.seeks_unmatched or not rows.keyed or not rows.others or dex.is_allowed(survey, join, 'allow_row_loss') %}
    {{ return([]) }}
  {% elif not rows.matched %}
    {% set detail = join.words ~ ' matches none of ' ~ dex.counted(rows.keyed, 'row')
      ~ ', though the other side has ' ~ dex.counted(rows.others) ~ '.' %}
    {% set data = {'rows_before': rows.before, 'other_rows': rows.others} %}
    {{ return(dex.join_finding(survey, join, 'join_zero_overlap', 'high', detail, data)) }}
  {% endif %}

  {% set orphans = rows.keyed - rows.matched %}
  {% set is_lookup = rows.get('keys', rows.keyed) < rows.keyed and rows.pairs == rows.matched %}
  {% if orphans <= 0 or not is_lookup %}
    {{ return([]) }}
  {% endif %}
  {% set share = orphans / rows.keyed %}
  {% set severity = dex.orphan_severity(survey, survey.nodes[join.node].identifier, share) %}
  {% set detail = join.words ~ ' finds no match for ' ~ dex.counted(orphans) ~ ' of ' ~ dex.counted(rows.keyed, 'row')
    ~ ' (' ~ dex.percent(share) ~ ').' %}
  {% set data = {'rows_before': rows.keyed, 'orphans': orphans} %}
  {{ return(dex.join_finding(survey, join, 'join_orphans', 'low' if severity == 'high' else severity, detail, data)) }}
{% endmacro %}


{% macro lost_rows(survey, join) %}
  {% set before, after, settings = join.rows.before, join.rows.matched, survey.nodes[join.node].settings %}
  {% set drops_rows = join.kind == 'inner' and after != before %}
  {% if not drops_rows or dex.why_loss_is_unjudged(join) or dex.is_allowed(survey, join, 'allow_row_loss') %}
    {{ return([]) }}
  {% endif %}
  {% set share = 1 - after / before %}
  {% if join.may_be_meant %}
    {% set severity = 'low' %}
  {% elif share >= settings.rows_fall_high %}
    {% set severity = 'high' %}
  {% else %}
    {% set severity = 'medium' if share >= settings.orphans_medium else 'low' %}
  {% endif %}
  {% set detail = join.words ~ ' keeps ' ~ dex.counted(after) ~ ' of ' ~ dex.counted(before, 'row')
    ~ ', and drops ' ~ dex.percent(share) ~ '.' %}
  {% set data = {'rows_before': before, 'rows_after': after, 'change_fraction': -share | round(4)} %}
  {{ return(dex.join_finding(survey, join, 'row_loss', severity, detail, data)) }}
{% endmacro %}


{# The rows that a join adds by pairing a kept row more than once. #}
{% macro extra_rows(join) %}
  {{ return(join.rows.pairs - join.rows.get('paired', join.rows.matched)) }}
{% endmacro %}


{# Repeats do no harm to a model's rows when a later step folds them, when they are allowed, or when the
   model's declared grain holds and comes from the join's other side. #}
{% macro repeats_are_meant(survey, join) %}
  {% if (join.folded and not join.made_distinct) or dex.is_allowed(survey, join, 'allow_fanout') %}
    {{ return(true) }}
  {% endif %}
  {% set relation = survey.relations.get(survey.nodes[join.node].identifier, {}) %}
  {% set fed = join.feeds | map('lower') | list %}
  {% for grain in relation.get('grains', []) if dex.is_proven(grain) %}
    {% if grain.columns | map('lower') | select('in', fed) | first %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{% macro repeated_rows(survey, join) %}
  {% set extra, node = dex.extra_rows(join), survey.nodes[join.node] %}
  {% if extra <= 0 or dex.repeats_are_meant(survey, join) or dex.why_repeats_are_unjudged(join) %}
    {{ return([]) }}
  {% endif %}
  {% set before = join.rows.pairs - extra if join.kind == 'inner' else join.rows.before %}
  {% set factor = 1 + extra / before %}
  {% set severity = 'high' if factor >= node.settings.fanout_high else 'medium' %}
  {% set detail = join.words ~ ' turns ' ~ dex.counted(before, 'row') ~ ' into ' ~ dex.counted(before + extra)
    ~ ' (' ~ dex.times(factor) ~ ').' %}
  {% set data = {
    'rows_before': before,
    'rows_after': before + extra,
    'factor': factor | round(4),
    'change_fraction': (factor - 1) | round(4),
  } %}
  {{ return(dex.join_finding(survey, join, 'row_fanout', severity, detail, data)) }}
{% endmacro %}


{# Whether a join's nth aggregate counts a row of its own side more than once. Over a range, once a group is meant. #}
{% macro counts_rows_twice(join, number) %}
  {% set summed = join.rows['summed_' ~ number] %}
  {% set once_a_group = join.rows['grouped_' ~ number] == summed %}
  {{ return(summed > join.rows['once_' ~ number] and not (once_a_group and join.by_range)) }}
{% endmacro %}


{# Summing a looked-up unit price over the rows that use it is how revenue is counted, so that is low.
   So is a row that counts once in each of several groups: only a total over the groups is wrong. #}
{% macro inflated_aggregates(survey, join) %}
  {% set found = [] %}
  {% for aggregate in join.aggregates if not dex.is_allowed(survey, join, 'allow_fanout') %}
    {% set before, after = join.rows['once_' ~ loop.index0], join.rows['summed_' ~ loop.index0] %}
    {% set once_a_group = join.rows['grouped_' ~ loop.index0] == after %}
    {% if aggregate.additive and dex.counts_rows_twice(join, loop.index0) %}
      {% set words = dex.name_words(aggregate.inputs | join('_')) %}
      {% set per_unit = aggregate.side == 'other' and modules.re.search('(^|_)(price|unit|rate|weight)(_|$)', words) %}
      {% set severity = 'low' if per_unit or once_a_group else 'high' %}
      {% set detail = aggregate.sql ~ ' counts rows ' ~ dex.times(after / before) ~ ' over. ' ~ join.words
        ~ ' first turns the ' ~ dex.counted(before, 'row') ~ ' that it reads into ' ~ dex.counted(after) ~ '.' %}
      {% set data = {
        'aggregate': aggregate.sql,
        'rows_before': before,
        'rows_after': after,
        'factor': (after / before) | round(4),
      } %}
      {% do found.extend(dex.join_finding(
        survey, join, 'aggregate_inflated', severity, detail, data, column=aggregate.column,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro null_columns(survey, join) %}
  {% set found, relation = [], survey.relations.get(survey.nodes[join.node].identifier) %}
  {% set may_miss = join.seeks_unmatched or dex.is_allowed(survey, join, 'allow_row_loss') %}
  {% for name in join.feeds if relation and relation.rows and join.kind != 'inner' and not may_miss %}
    {% set column = dex.find_column(relation, name) %}
    {% if column and column.nulls == relation.rows %}
      {% set severity = 'low' if join.rows.matched else 'medium' %}
      {% set detail = column.name ~ ' is null in all ' ~ dex.counted(relation.rows, 'row') ~ '. '
        ~ join.words ~ (' brings it no value.' if join.rows.matched else ' matches nothing.') %}
      {% do found.extend(dex.join_finding(survey, join, 'fully_null_column', severity, detail, {}, column.name)) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
