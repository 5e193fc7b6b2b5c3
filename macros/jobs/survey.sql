{# Gives the survey its `relations`: from the catalog, unless the options keep the job away from the warehouse. #}
{% macro read_relations(survey, options) %}
  {% if options.project_only %}
    {% do survey.update({'relations': survey.baseline.relations}) %}
  {% elif options.no_warehouse %}
    {% do survey.update({'relations': {}}) %}
  {% else %}
    {% set schemas = options.only_schemas or dex.watched_schemas(survey, options) %}
    {% do survey.update({'relations': dex.read_catalog(survey.dialect, schemas)}) %}
    {% do dex.amend_catalog(survey, schemas) %}
  {% endif %}
{% endmacro %}


{# [database, schema] of everything that the project uses now, or used at the baseline.
   For the whole warehouse, every allowed schema of those databases, and of any in the relations `options.named`. #}
{% macro watched_schemas(survey, options) %}
  {% set schemas = {} %}
  {% set used_now = survey.nodes.values() | selectattr('identifier') | map(attribute='raw') | list %}
  {% set used_before = survey.baseline.get('relations', {}).values() | list %}
  {% for place in used_now + used_before %}
    {% do schemas.setdefault((place.database, place.schema), none) %}
  {% endfor %}
  {% if not options.whole_warehouse %}
    {{ return(schemas | list) }}
  {% endif %}
  {% set everywhere = [] %}
  {% set named = dex.databases_named(options.named or []) %}
  {% for database in ([target.get('database')] + schemas | map('first') | list + named) | unique %}
    {% for schema in options.allowed or [none] %}
      {% do everywhere.append([database, schema]) %}
    {% endfor %}
  {% endfor %}
  {{ return(everywhere) }}
{% endmacro %}


{# Respells each node's identifier as the catalog does, and indexes nodes and declared grains by it.
   `claims` has every node that names a relation; `owners` has the one that builds it, if any does. #}
{% macro match_relations(survey) %}
  {% set spellings = {} %}
  {% for identifier in survey.baseline.get('relations', {}) | list + survey.relations | list %}
    {% do spellings.update({identifier | lower: identifier}) %}
  {% endfor %}
  {% set claims, owners, grains = {}, {}, {} %}
  {% for node in survey.nodes.values() if node.identifier %}
    {% if node.identifier not in survey.relations %}
      {% do node.update({'identifier': spellings.get(node.identifier | lower, node.identifier)}) %}
    {% endif %}
    {% do claims.setdefault(node.identifier, []).append(node) %}
    {% do owners.update({node.identifier: node}) if node.kind != 'source' or node.identifier not in owners %}
  {% endfor %}
  {% for grain in survey.declared.grains if grain.node in survey.nodes %}
    {% do grains.setdefault(survey.nodes[grain.node].identifier, []).append(grain) %}
  {% endfor %}
  {% do survey.update({'claims': claims, 'owners': owners, 'declared_grains': grains, 'spellings': spellings}) %}
{% endmacro %}


{# Gives the survey `selected` (none for everything) and `excluded`, and lists what is left out. #}
{% macro set_scope(survey, options) %}
  {% set selected = dex.selected_objects(survey, options) %}
  {% set exclude = dex.as_list(options.exclude) %}
  {% set excluded = dex.select_objects(survey, exclude) if exclude else {} %}
  {% set never_watched = dex.as_list(survey.settings.exclude) %}
  {% set unwatched = dex.select_objects(survey, never_watched, must_match=false) if never_watched else {} %}

  {% for identifier in survey.relations if identifier in excluded or identifier in unwatched %}
    {% set why = 'It is excluded by vars.dex.exclude.' if identifier in unwatched else 'It is excluded.' %}
    {% do survey.suppressed.update({identifier: why}) %}
  {% endfor %}
  {% do excluded.update(unwatched) %}
  {% do survey.update({
    'selected': selected,
    'excluded': excluded,
    'unwatched': unwatched,
    'narrowed': selected is not none or exclude | length > 0,
  }) %}
{% endmacro %}


{# What the options select, or what a build has just built, within their schemas. None stands for everything. #}
{% macro selected_objects(survey, options) %}
  {% set select = dex.as_list(options.select) %}
  {% set selected = none %}
  {% if select %}
    {% set selected = dex.select_objects(survey, select) %}
  {% elif options.built is defined %}
    {% set selected = dex.with_relations(survey, dict.fromkeys(options.built)) %}
  {% endif %}
  {% if not options.schemas %}
    {{ return(selected) }}
  {% endif %}

  {% set selectors = [] %}
  {% for schema in options.schemas %}
    {% do selectors.append('schema:' ~ schema.split('.')[-1]) %}
  {% endfor %}
  {% set within = dex.select_objects(survey, selectors) %}
  {{ return(within if selected is none else dict.fromkeys(selected | select('in', within))) }}
{% endmacro %}


{# The relations in scope that nothing speaks against reading. #}
{% macro readable_relations(survey) %}
  {% set found = [] %}
  {% for identifier, relation in survey.relations.items() if not relation.unreadable and not relation.skipped %}
    {% set is_selected = survey.selected is none or identifier in survey.selected %}
    {% do found.append(relation) if is_selected and identifier not in survey.excluded %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro can_join(survey, join) %}
  {% for identifier in [join.child, join.parent] %}
    {% set relation = survey.relations.get(identifier) %}
    {% if not relation or relation.unreadable or relation.skipped or identifier in survey.excluded %}
      {{ return(false) }}
    {% endif %}
  {% endfor %}
  {{ return(true) }}
{% endmacro %}


{# The settings for one relation: the project's, under its node's `meta.dex`. #}
{% macro settings_of(survey, identifier) %}
  {{ return(survey.owners.get(identifier, survey).settings) }}
{% endmacro %}
