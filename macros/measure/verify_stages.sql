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
        {% do probes.append(dex.model_join_probe(survey, join, join, join.rows)) %}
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


{# A node's joins in the order of its SQL. `label` is a join's key in `survey.suppressed`, and `rows` its counts.
   `misses` and `repeats` are the counts of a closer look, where one is taken. #}
{% macro joins_in(survey, node, name, analysis) %}
  {% set joins = [] %}
  {% set unmeasured = dex.why_joins_go_unmeasured(survey, node) %}
  {% for join in (analysis.joins + analysis.other_joins) | sort(attribute='number') %}
    {% set label = 'join ' ~ join.number ~ ' of ' ~ name ~ (' (to ' ~ join.names[0] ~ ')' if join.names else '') %}
    {% set reason = unmeasured or join.get('unmeasured') %}
    {% do joins.append(dict(join, node=node.id, label=label, rows={}, misses={}, repeats={}, unmeasured=reason)) %}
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
  {% elif node.raw.config.materialized == 'table_function' and node.raw.config.parameters %}
    {{ return('The model takes parameters, so it has no rows of its own.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# The probe that puts the `counts` of a `query` of the join's into a dict. #}
{% macro model_join_probe(survey, join, query, into) %}
  {% set fields = [] %}
  {% for name in query.counts %}
    {% do fields.append([into, name, 'count', 'n_' ~ name]) %}
  {% endfor %}
  {{ return(dict(dex.probe(survey, [], fields, '(' ~ query.sql ~ ') as t'), label=join.label)) }}
{% endmacro %}


{# Only a join that misses or repeats rows is asked why. #}
{% macro list_closer_looks(survey) %}
  {% set probes = [] %}
  {% for join in survey.model_joins if join.rows.before and join.shape == 'match' %}
    {% do dex.name_join(survey, join) %}
    {% set needs = {'misses': dex.has_misses_to_judge(join), 'repeats': dex.has_repeats_to_judge(survey, join)} %}
    {% for name, query in join.closer_looks.items() if needs[name] %}
      {% do join.setdefault('looks', []).append(name) %}
      {% do probes.append(dex.model_join_probe(survey, join, query, join[name])) %}
    {% endfor %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro looks_are_complete(join) %}
  {% for name in join.get('looks', []) if not join[name] %}
    {{ return(false) }}
  {% endfor %}
  {{ return(true) }}
{% endmacro %}


{# The row counts of the sources and seeds under a model that is empty, or that joins to nothing. #}
{% macro list_empty_inputs(survey) %}
  {% set inputs, probes = {}, [] %}
  {% for id in dex.starved_models(survey) %}
    {% for parent in survey.nodes[id].parents if survey.nodes[parent].kind in ['source', 'seed'] %}
      {% do inputs.setdefault(survey.nodes[parent].identifier, none) %}
    {% endfor %}
  {% endfor %}
  {% for identifier in inputs if dex.can_join(survey, {'child': identifier, 'parent': identifier}) %}
    {% set relation = survey.relations[identifier] %}
    {% do probes.extend(dex.statistics_probes(survey, relation, [])) if relation.rows is not number %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# The probes for the nulls in the columns that a node's outer joins feed. #}
{% macro fed_column_probes(survey, node, joins) %}
  {% set relation = survey.relations.get(node.identifier) %}
  {% set fed = {} %}
  {% for join in joins if relation and join.shape == 'match' and join.kind != 'inner' %}
    {% for name in join.fills if dex.find_column(relation, name) %}
      {% do fed.update({name: [dex.find_column(relation, name), ['nulls']]}) %}
    {% endfor %}
  {% endfor %}
  {{ return(dex.statistics_probes(survey, relation, fed.values() | list) if fed else []) }}
{% endmacro %}


{# The identifier of the relation whose rows a model's rows come from, where the SQL was read. #}
{% macro driving_parent(survey, node) %}
  {{ return(survey.spellings.get(survey.get('analyses', {}).get(node.id, {}).get('driving_parent'))) }}
{% endmacro %}
