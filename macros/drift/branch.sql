{% macro branch_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': [],
    'findings': {
      'needs_full_refresh': {
        'example': 'A branch gives an incremental model other columns. Only `dex review` finds it',
        'severity': 'High if its next run fails; low if that run only leaves a new column out',
        'advice': 'Build it with `--full-refresh` after the merge, or set `on_schema_change`.',
      },
      'relation_moved': {
        'example': 'A branch changes a model\'s alias or schema, or makes it ephemeral. Only `dex review` finds it',
        'severity': 'Medium if an exposure reads it, else low',
        'advice': 'Point its readers outside dbt to the new name. The old relation stays, and goes stale.',
      },
    },
  }) }}
{% endmacro %}


{# What a branch does besides changing rows. `edits.reshaped` counts each model's `added` and `removed` columns, and
   `edits.removed_tests` has the `name` of each test that is gone, and the id of its `subject`. #}
{% macro branch_findings(before, after, edits) %}
  {% set found = dex.moved_relations(before, after) %}
  {% for id, columns in edits.reshaped.items() %}
    {% set materializations = [before.nodes[id], after.nodes[id]] | map(attribute='raw.config.materialized') | list %}
    {% do found.extend(dex.stuck_increment(after.nodes[id], columns)) if materializations == ['incremental'] * 2 %}
  {% endfor %}
  {% for test in edits.removed_tests %}
    {% set node = after.nodes.get(test.subject) %}
    {% do found.extend(dex.removed_tests({'tests': [test.name]}, dict(node, tests=[]))) if node %}
  {% endfor %}
  {% for finding in found %}
    {% do finding.update({'axis': dex.kind_of(after, finding).axis}) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro moved_relations(before, after) %}
  {% set found = [] %}
  {% for id, node in after.nodes.items() if node.kind in ['model', 'seed', 'snapshot'] %}
    {% set earlier = before.nodes.get(id, {}).get('identifier') %}
    {% if earlier and earlier | lower != (node.identifier or '') | lower %}
      {% set has_exposure = node.children | select('in', graph.exposures) | list %}
      {% set where = 'is built as ' ~ node.identifier if node.identifier else 'has no relation' %}
      {% set detail = node.name ~ ' ' ~ where ~ ' now, so ' ~ earlier ~ ' is no longer built.' %}
      {% do found.append(dex.finding(
        'relation_moved', 'medium' if has_exposure else 'low', earlier, detail,
        {'before': earlier, 'after': node.identifier}, subject=id, node=id,
      )) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# What dbt does with other columns: https://docs.getdbt.com/docs/build/incremental-models #}
{% macro stuck_increment(node, columns) %}
  {% set setting = node.raw.config.on_schema_change or 'ignore' %}
  {% if setting == 'fail' or (setting == 'ignore' and columns.removed) %}
    {% set severity, outcome = 'high', 'fails' %}
  {% elif setting == 'ignore' and columns.added %}
    {% set severity, outcome = 'low', 'leaves the new ones out' %}
  {% else %}
    {{ return([]) }}
  {% endif %}
  {% set detail = node.name ~ ' is incremental, and gets other columns. With on_schema_change: ' ~ setting
    ~ ', its next run ' ~ outcome ~ '.' %}
  {{ return([dex.finding('needs_full_refresh', severity, node.identifier, detail, columns, node=node.id)]) }}
{% endmacro %}
