{# The flag that a declared `pii` stands for: a kind of personal data, or `true`. None for `none` and `false`. #}
{% macro declared_flag(kind) %}
  {% set category = kind | string | trim | lower %}
  {% if not kind or category in ['none', 'false', 'no', ''] %}
    {{ return(none) }}
  {% endif %}
  {% set is_named = kind is string and category not in ['true', 'yes'] %}
  {{ return({'category': category if is_named else 'personal', 'confidence': 1.0}) }}
{% endmacro %}


{# {column name: its declared kind} for dbt's record of a node, from `dex.pii` or `pii` in either place for `meta`. #}
{% macro declared_kinds(raw) %}
  {% set kinds = {} %}
  {% for name, column in (raw.get('columns') or {}).items() %}
    {% for meta in [(column.get('config') or {}).get('meta'), column.get('meta')] if meta %}
      {% for holder in [meta.get('dex'), meta] if holder is mapping and dex.declared_flag(holder.get('pii')) %}
        {% do kinds.setdefault(name, holder.pii) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return(kinds) }}
{% endmacro %}


{% macro flag_as_declared(relation, kinds) %}
  {% for name, kind in kinds.items() %}
    {% set column, flag = dex.find_column(relation, name), dex.declared_flag(kind) %}
    {% do column.update({'pii': flag}) if column and flag %}
  {% endfor %}
{% endmacro %}


{# Flags what the project declares. An operation has no lineage, so there a declaration also covers the columns
   of the same name downstream. The dex command, which has set `cleared`, follows the SQL instead. #}
{% macro flag_declared(survey, relations) %}
  {% if 'declared_personal' not in survey %}
    {% do survey.update({'declared_personal': dex.declared_personal(survey.nodes)}) %}
  {% endif %}
  {% set declared = survey.declared_personal %}
  {% for relation in relations %}
    {% set key = relation.identifier | lower %}
    {% for name, (kind, origin) in declared.below.get(key, {}).items() %}
      {% set column = dex.find_column(relation, name) %}
      {% if column and 'cleared' not in column %}
        {% do column.update({'pii': dict(dex.declared_flag(kind), **{'from': origin})}) %}
      {% endif %}
    {% endfor %}
    {% do dex.flag_as_declared(relation, declared.own[key]) if key in declared.own %}
  {% endfor %}
{% endmacro %}


{# By lower-cased identifier: a relation's `own` {column: kind}, and for one `below` it {column: [kind, origin]}. #}
{% macro declared_personal(nodes) %}
  {% set own, below = {}, {} %}
  {% for node in nodes.values() if node.raw.get('columns') %}
    {% set kinds = dex.declared_kinds(node.raw) %}
    {% do own.setdefault(node.identifier | lower, {}).update(kinds) if kinds and node.identifier %}
    {% set reached = dex.reachable(nodes, [node.id], 'children') if kinds else [] %}
    {% for id in reached if id != node.id and nodes[id].identifier %}
      {% for name, kind in kinds.items() %}
        {% set origin = ((node.identifier or node.name) ~ '.' ~ name) | lower %}
        {% do below.setdefault(nodes[id].identifier | lower, {}).update({name: [kind, origin]}) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {{ return({'own': own, 'below': below}) }}
{% endmacro %}
