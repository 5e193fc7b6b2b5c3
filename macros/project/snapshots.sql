{# dbt's snapshots keep a row for each version of a key. So does a model that passes their validity columns on. #}

{# {node id: the ids of the snapshots that it is, or is built from}. #}
{% macro snapshots_above(nodes) %}
  {% set above = {} %}
  {% for snapshot in nodes.values() if snapshot.kind == 'snapshot' %}
    {% for id in dex.reachable(nodes, [snapshot.id], 'children') %}
      {% do above.setdefault(id, []).append(snapshot.id) %}
    {% endfor %}
  {% endfor %}
  {{ return(above) }}
{% endmacro %}


{# How a relation tells versions apart, or none if it holds no history: the columns `valid_from`, `valid_to`,
   `version_id` and `is_deleted` (the last two may be none), and `open_end`, the SQL that stands for "still valid". #}
{% macro validity_of(survey, relation) %}
  {% set owner = survey.owners.get(relation.identifier, {}) %}
  {% set snapshots = survey.declared.get('snapshots', {}).get(owner.id, []) %}
  {% for id in ([owner.id] if owner.kind == 'snapshot' else snapshots) %}
    {% set config = survey.nodes[id].raw.config %}
    {% set own_names = config.get('snapshot_meta_column_names') or {} %}
    {% set staged_names = dict(own_names, dbt_valid_from='valid_from', dbt_valid_to='valid_to') %}
    {% set open_end = config.get('dbt_valid_to_current') %}
    {% set validity = dex.validity_columns(relation, own_names, open_end)
      or dex.validity_columns(relation, staged_names, open_end) %}
    {% if validity %}
      {{ return(validity) }}
    {% endif %}
  {% endfor %}
  {# Another project's snapshot is known by dbt's default names alone. #}
  {% if 'dbt_valid_to' in relation.columns or 'DBT_VALID_TO' in relation.columns %}
    {{ return(dex.validity_columns(relation, {}, none)) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# `names` has the relation's own name for each of dbt's columns that it spells otherwise. #}
{% macro validity_columns(relation, names, open_end) %}
  {% set default_names = {
    'valid_from': 'dbt_valid_from',
    'valid_to': 'dbt_valid_to',
    'version_id': 'dbt_scd_id',
    'is_deleted': 'dbt_is_deleted',
  } %}
  {% set validity = {'open_end': open_end} %}
  {% for role, name in default_names.items() %}
    {% do validity.update({role: dex.find_column(relation, names.get(name) or name)}) %}
  {% endfor %}
  {{ return(validity if validity.valid_from and validity.valid_to else none) }}
{% endmacro %}


{# Whether these columns may repeat from one version to the next. Those that name a version may not. #}
{% macro repeats_in_versions(validity, names) %}
  {% if not validity %}
    {{ return(false) }}
  {% endif %}
  {% set version_names = [validity.valid_from, validity.version_id] | select | map(attribute='name') | list %}
  {{ return(not names | select('in', version_names) | list) }}
{% endmacro %}


{# The condition that a row is the current version of its key. #}
{% macro is_current_sql(survey, validity) %}
  {# Models often put a far date in place of the null. No version really ends in this year or later. #}
  {% set far_year = "'2100'" %}
  {% set valid_to = validity.valid_to %}
  {% set conditions = [valid_to.sql ~ ' is null'] %}
  {% if valid_to.family in ['date', 'timestamp', 'instant'] %}
    {% do conditions.append(survey.dialect.text % valid_to.sql ~ ' >= ' ~ far_year) %}
    {% do conditions.append(valid_to.sql ~ ' = (' ~ validity.open_end ~ ')') if validity.open_end %}
  {% endif %}
  {{ return('(' ~ conditions | join(' or ') ~ ')') }}
{% endmacro %}
