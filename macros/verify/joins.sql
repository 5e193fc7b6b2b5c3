{% macro joins_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['model_join_findings'],
    'stages': ['list_closer_looks', 'list_empty_inputs'],
    'findings': {
      'row_loss': {
        'example': 'An inner join keeps 80 of 100 rows',
        'severity': 'High from half, unless the other side is filtered. Low under `orphans_medium`, or if it looks '
          ~ 'meant',
        'advice': 'Use a left join, or declare it with `meta.dex.allow_row_loss`.',
      },
      'row_fanout': {
        'example': 'A join turns 100 rows into 200',
        'severity': 'High from `fanout_high`, else medium. Low for a one-to-many join whose rows can be told apart',
        'advice': 'Aggregate the other side first, or declare it with `meta.dex.allow_fanout`.',
      },
      'aggregate_inflated': {
        'example': '`sum(orders.total)` after a join to items counts each order twice',
        'severity': 'High: the row count looks right and the total is wrong. Low if it may be right, as a sum of '
          ~ 'looked-up prices may',
        'advice': 'Aggregate before joining.',
        'about_column': true,
      },
      'fully_null_column': {
        'example': 'A left join\'s key is always null, or its condition never true',
        'severity': 'Low. Medium as an effect of `join_zero_overlap`',
        'advice': 'Check the key and the condition.',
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
    {{ return([
      'unmatched_rows', 'lost_rows', 'repeated_rows', 'inflated_aggregates', 'inflated_row_count', 'null_columns',
    ]) }}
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
  {% set finding = dex.finding(
    code, severity, node.identifier or node.name, detail, dict(data, **context),
    column=column or join['keys'] | join(', ') or none,
    columns=[column] if column else join['keys'] + join.feeds,
    subject=node.id,
    node=node.id,
    parent=join.parent if code != 'fully_null_column' else none,
    variant=[join.other, join.condition, data.get('aggregate')],
  ) %}
  {{ return(dict(finding, join=dex.join_facts(join, code))) }}
{% endmacro %}


{# What tells whether one finding about a join follows from another. #}
{% macro join_facts(join, code) %}
  {{ return({
    'number': join.number,
    'identity': dex.join_identity(join),
    'parent': join.parent,
    'is_inner': join.kind == 'inner',
    'matches_nothing': join.rows.matched == 0,
    'filtered_later': join.filtered_later,
    'harmed': join.fills if code != 'fully_null_column' else none,
    'key_origins': join.kept_origins + join.other_origins,
    'null_bounds': dex.null_bounds(join),
    'key_from': join.key_from,
    'other_from': join.other_from,
  }) }}
{% endmacro %}


{# The same for a join of an ephemeral model and for its copy in each reader. #}
{% macro join_identity(join) %}
  {{ return([join.kind, join.condition, join.kept_origins, join.other_origins]) }}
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


{# A row or two may be a fixture or a stray, and is too little to rest a high finding on. #}
{% macro is_thin(rows) %}
  {{ return(rows <= 2) }}
{% endmacro %}
