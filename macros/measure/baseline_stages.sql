{# The stages that measure a warehouse from nothing. Each reads what the one before it found, and
   returns its own probes. #}

{% macro list_column_statistics(survey) %}
  {% do dex.adopt_view_columns(survey) %}
  {% set probes, relations = [], dex.readable_relations(survey) %}
  {% do dex.flag_by_name(survey, relations) %}
  {% for relation in relations %}
    {% set wanted = [] %}
    {% for column in relation.columns.values() %}
      {% if survey.profiling %}
        {% do wanted.append([column, dex.profile_statistics(survey, relation, column)]) %}
      {% else %}
        {% do wanted.append([column, dex.statistics_for(column)]) %}
      {% endif %}
    {% endfor %}
    {% do probes.extend(dex.statistics_probes(survey, relation, wanted)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro list_keys_and_categories(survey) %}
  {% set probes, dimensions = [], dex.dimension_columns(survey) %}
  {% for relation in dex.readable_relations(survey) %}
    {% set settings = dex.settings_of(survey, relation.identifier) %}
    {% for column in relation.columns.values() %}
      {% do dex.flag_by_shape(relation, column) %}
      {% set is_dimension = column.name in dimensions.get(relation.identifier, {}) %}
      {% if dex.is_category(relation, column, settings, is_dimension) %}
        {% do probes.append(dex.category_probe(survey, relation, column, settings.max_categories + 1)) %}
      {% endif %}
      {% do probes.append(dex.cardinality_probe(survey, relation, column)) if is_dimension %}
    {% endfor %}

    {% set declared = dex.declared_grains(survey, relation) | map(attribute='columns') | list %}
    {% for names in declared + dex.candidate_keys(relation) | reject('in', declared) | list %}
      {% do probes.append(dex.grain_probe(survey, relation, names)) %}
    {% endfor %}
    {% do relation.update({'clock': dex.choose_clock(survey, relation) if relation.rows else none}) %}
    {% do probes.append(dex.first_clock_probe(survey, relation)) if relation.clock %}
  {% endfor %}

  {% for join in dex.watched_joins(survey).values() if dex.in_scope(survey, join.child) %}
    {% do probes.append(dex.join_probe(survey, join)) if dex.can_join(survey, join) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro list_history_and_newest(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) if relation.rows %}
    {% if not relation.grains | selectattr('duplicates', 'eq', 0) | list %}
      {% set tried = relation.grains | map(attribute='columns') | list %}
      {% for names in dex.candidate_pairs(relation) if names not in tried %}
        {% do probes.append(dex.grain_probe(survey, relation, names)) %}
      {% endfor %}
    {% endif %}

    {% do dex.settle_clock(relation) if relation.clock %}
    {% do probes.extend(dex.settled_past_probes(survey, relation)) %}
    {% do probes.extend(dex.newest_row_probes(survey, relation)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{% macro settled_past_probes(survey, relation) %}
  {% set clock = relation.clock %}
  {% if not (clock and clock.last) or clock.moves %}
    {{ return([]) }}
  {% endif %}
  {% do relation.update({'history': dex.settled_span(clock, dex.settings_of(survey, relation.identifier))}) %}
  {% if not relation.history %}
    {{ return([]) }}
  {% endif %}
  {{ return([dex.history_probe(survey, relation)] + dex.first_totals_probes(survey, relation)) }}
{% endmacro %}


{% macro newest_row_probes(survey, relation) %}
  {% do relation.update({'cursor': dex.choose_cursor(relation)}) %}
  {% if not relation.cursor %}
    {{ return([]) }}
  {% endif %}
  {% set wanted = [] %}
  {% for column in relation.columns.values() %}
    {% do wanted.append([column, dex.statistics_like(column, column)]) %}
  {% endfor %}
  {{ return(dex.statistics_probes(survey, relation, wanted, dex.newest_window(survey, relation, relation.cursor))) }}
{% endmacro %}


{# After the last stage: forgets the candidates that failed, and the categories that were too many. #}
{% macro settle_measurements(survey) %}
  {% for relation in dex.readable_relations(survey) if relation.rows is number %}
    {% set declared = dex.declared_grains(survey, relation) | map(attribute='columns') | list %}
    {% set kept = [] %}
    {% for grain in relation.grains %}
      {% set is_key = dex.is_proven(grain) and not dex.unique_by_chance(relation, grain) %}
      {% do kept.append(grain) if is_key or grain.columns in declared %}
    {% endfor %}
    {% do relation.update({'grains': kept | sort(attribute='columns')}) %}
    {% set most = dex.settings_of(survey, relation.identifier).max_categories %}
    {% for column in relation.columns.values() if column.get('categories', {}) | length > most %}
      {% do column.pop('categories') %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
