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
      {% do counted.update(dict.fromkeys([node.identifier, node.mirrors, dex.driving_parent(survey, node)] | select)) %}
      {% do survey.suppressed.update({'rows of ' ~ node.name: 'It is incremental, so its rows need not follow its parents.'})
        if node.raw.config.materialized == 'incremental' %}
    {% endif %}
  {% endfor %}
  {% for identifier in counted if dex.can_join(survey, {'child': identifier, 'parent': identifier}) %}
    {% do probes.extend(dex.statistics_probes(survey, survey.relations[identifier], [])) %}
  {% endfor %}
  {% for join in dex.declared_joins(survey).values() if dex.in_scope(survey, join.child) and dex.can_join(survey, join) %}
    {% do probes.append(dex.join_probe(survey, join)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# Each join that the dex command found in a model's SQL, and the nulls in the columns that it feeds. #}
{% macro list_model_joins(survey) %}
  {% set probes = [] %}
  {% for id, analysis in survey.get('analyses', {}).items() if id.startswith('model.') and id not in survey.unbuilt and dex.in_scope(survey, id) %}
    {% set node = survey.nodes[id] %}
    {% set relation = survey.relations.get(node.identifier) %}
    {% if analysis.unknown %}
      {% do survey.suppressed.update({'joins of ' ~ node.name: 'Unknown, because ' ~ analysis.unknown ~ '.'}) %}
    {% elif node.raw.config.materialized != 'incremental' and not (relation and relation.unreadable) %}
      {% set fed = {} %}
      {% for join in analysis.joins %}
        {% set measured, fields = dict(join, node=id, number=loop.index), [] %}
        {% for name in join.counts %}
          {% do fields.append([measured.setdefault('rows', {}), name, 'count', 'n_' ~ name]) %}
        {% endfor %}
        {% do survey.model_joins.append(measured) %}
        {% do probes.append(dict(dex.probe(survey, [], fields, '(' ~ join.sql ~ ') as t'), label='the join of ' ~ node.name ~ ' on ' ~ join.condition)) %}
        {% for name in join.feeds if relation and join.kind != 'inner' and dex.find_column(relation, name) %}
          {% do fed.update({name: [dex.find_column(relation, name), ['nulls']]}) %}
        {% endfor %}
      {% endfor %}
      {% do probes.extend(dex.statistics_probes(survey, relation, fed.values() | list)) if fed %}
    {% endif %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# The identifier of the relation whose rows a model's rows come from, where the SQL was read. #}
{% macro driving_parent(survey, node) %}
  {{ return(survey.spellings.get(survey.get('analyses', {}).get(node.id, {}).get('driving_parent'))) }}
{% endmacro %}
