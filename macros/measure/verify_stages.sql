{# The stages that measure a project with no baseline. #}

{# Row counts, declared grains and declared relationships. #}
{% macro list_row_checks(survey) %}
  {% do dex.adopt_view_columns(survey) %}
  {% set probes, counted, known_macros = [], {}, {} %}
  {% for relation in dex.readable_relations(survey) if relation.identifier in survey.owners %}
    {% set node = survey.owners[relation.identifier] %}
    {% for grain in dex.declared_grains(survey, relation) %}
      {% do probes.append(dex.grain_probe(survey, relation, grain.columns)) %}
    {% endfor %}
    {% if node.kind == 'model' %}
      {% do node.update({'mirrors': dex.mirrored_parent(survey, node, known_macros)}) %}
      {% set compared = [node.identifier, node.mirrors, dex.driving_parent(survey, node)] %}
      {% do counted.update(dict.fromkeys(compared | select)) %}
    {% endif %}
  {% endfor %}
  {% for identifier in counted if dex.can_join(survey, {'child': identifier, 'parent': identifier}) %}
    {% do probes.extend(dex.statistics_probes(survey, survey.relations[identifier], [])) %}
  {% endfor %}
  {% for join in dex.declared_joins(survey).values() if dex.in_scope(survey, join.child) %}
    {% do probes.append(dex.join_probe(survey, join)) if dex.can_join(survey, join) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# Each join that the dex command found in a model's SQL goes into `survey.model_joins`, and gets a probe unless
   it has a reason to stay `unmeasured`. #}
{% macro list_model_joins(survey) %}
  {% set probes = [] %}
  {% set built_from_sql = survey.nodes.values() | selectattr('kind', 'in', ['model', 'snapshot']) %}
  {% set names = built_from_sql | map(attribute='name') | list %}
  {% for id, analysis in survey.get('analyses', {}).items() if dex.in_scope(survey, id) %}
    {% set node = survey.nodes[id] %}
    {# Two packages may each have a model of one name. #}
    {% set name = node.name if names.count(node.name) == 1 else node.id %}
    {% if analysis.unknown %}
      {% do dex.list_unknown_joins(survey, name, analysis) %}
    {% else %}
      {% set joins = dex.joins_in(survey, node, name, analysis) %}
      {% set measurable = joins | rejectattr('unmeasured') | list %}
      {% do survey.model_joins.extend(joins) %}
      {% for join in measurable %}
        {% do probes.append(dex.model_join_probe(survey, join)) %}
      {% endfor %}
      {% do probes.extend(dex.fed_column_probes(survey, node, measurable)) %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro list_unknown_joins(survey, name, analysis) %}
  {% set what = 'joins of ' ~ name %}
  {% set why = 'Unknown, because ' ~ analysis.unknown ~ '.' %}
  {% if analysis.unfinished %}
    {% do dex.leave_unfinished(survey, what, why) %}
  {% else %}
    {% do survey.suppressed.update({what: why}) %}
  {% endif %}
{% endmacro %}


{# A node's joins in the order of its SQL. `label` is a join's key in `survey.suppressed`, and `rows` its counts. #}
{% macro joins_in(survey, node, name, analysis) %}
  {% set joins = [] %}
  {% set unmeasured = dex.why_joins_go_unmeasured(survey, node) %}
  {% for join in (analysis.joins + analysis.other_joins) | sort(attribute='number') %}
    {% set label = 'join ' ~ join.number ~ ' of ' ~ name ~ (' (to ' ~ join.names[0] ~ ')' if join.names else '') %}
    {% set reason = unmeasured or join.get('unmeasured') %}
    {% do joins.append(dict(join, node=node.id, label=label, rows={}, unmeasured=reason)) %}
  {% endfor %}
  {{ return(joins) }}
{% endmacro %}


{# The reason that holds for all of a node's joins, or none. #}
{% macro why_joins_go_unmeasured(survey, node) %}
  {% if node.id in survey.unbuilt %}
    {{ return('It was not measured, because ' ~ survey.unbuilt[node.id][1] ~ '.') }}
  {% elif survey.relations.get(node.identifier, {}).get('unreadable') %}
    {{ return('It was not measured, because ' ~ node.name ~ ' was not read.') }}
  {% elif node.raw.config.materialized == 'incremental' %}
    {{ return('The model is incremental, so a run joins only some of its rows.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro model_join_probe(survey, join) %}
  {% set fields = [] %}
  {% for name in join.counts %}
    {% do fields.append([join.rows, name, 'count', 'n_' ~ name]) %}
  {% endfor %}
  {{ return(dict(dex.probe(survey, [], fields, '(' ~ join.sql ~ ') as t'), label=join.label)) }}
{% endmacro %}


{# The probes for the nulls in the columns that a node's outer joins feed. #}
{% macro fed_column_probes(survey, node, joins) %}
  {% set relation = survey.relations.get(node.identifier) %}
  {% set fed = {} %}
  {% for join in joins if relation and join.shape == 'match' and join.kind != 'inner' %}
    {% for name in join.feeds if dex.find_column(relation, name) %}
      {% do fed.update({name: [dex.find_column(relation, name), ['nulls']]}) %}
    {% endfor %}
  {% endfor %}
  {{ return(dex.statistics_probes(survey, relation, fed.values() | list) if fed else []) }}
{% endmacro %}


{# The identifier of the relation whose rows a model's rows come from, where the SQL was read. #}
{% macro driving_parent(survey, node) %}
  {{ return(survey.spellings.get(survey.get('analyses', {}).get(node.id, {}).get('driving_parent'))) }}
{% endmacro %}
