{# A profile's job, over every schema of the project's databases. `options.allowed` narrows that to some schemas.
   With `options.choose`, which is {everything, top}, the job also says which relations are `chosen` for a map. #}
{% macro open_profile(options) %}
  {% set survey = dex.open_survey(dict(options, whole_warehouse=true), {}) %}
  {% do survey.update({'profiling': true}) %}
  {% do survey.stages.extend([
    'list_view_columns', 'list_column_statistics', 'list_exact_counts', 'list_key_pairs', 'list_key_triples',
  ]) %}
  {% do dex.read_metadata(survey) if survey.relations %}
  {% do dex.rank_relations(survey) %}
  {% set job = {
    'options': options,
    'surveys': [survey],
    'scans': dex.may_scan(survey, options),
    'offer': dex.scan_offer(['profile'], options),
  } %}
  {% if options.choose %}
    {% do job.update({'chosen': dex.choose_for_profile(survey, options.choose.everything, options.choose.top)}) %}
  {% endif %}
  {{ return(job) }}
{% endmacro %}


{# Lists those of the relations that were asked for which the catalog says dex may not read. #}
{% macro leave_unprofiled(survey, identifiers) %}
  {% for identifier in identifiers if survey.relations[identifier].unreadable is string %}
    {% set reason = survey.relations[identifier].unreadable %}
    {% do dex.leave_unreadable_relation(survey, identifier, reason) if identifier not in survey.unfinished %}
  {% endfor %}
{% endmacro %}


{# The profile of each relation in scope that was measured. #}
{% macro publish_profiles(survey) %}
  {% set datasets = [] %}
  {% set now = dex.utc_now().isoformat() ~ 'Z' %}
  {% for relation in dex.readable_relations(survey) if relation.rows is number %}
    {% set keys = dex.profile_keys(relation) | map('last') | list %}
    {% set declared = dex.declared_grains(survey, relation) | map(attribute='columns') | select('in', keys) | list %}
    {% set columns = [] %}
    {% for column in relation.columns.values() %}
      {% do columns.append(dex.publish_column(relation, column)) %}
    {% endfor %}
    {% do datasets.append({
      'identifier': relation.identifier,
      'object_type': relation.type,
      'row_count': relation.rows,
      'rank_score': relation.rank_score,
      'profiled_at': now,
      'grain': (declared + keys) | first or none,
      'candidate_keys': keys,
      'data_quality': dex.quality_notes(survey, relation, keys),
      'columns': columns,
    }) %}
  {% endfor %}
  {{ return(datasets) }}
{% endmacro %}


{# What the names of `relations` and of their columns say, for a command that writes or guards them.
   A relation needs only a `name`, and `columns` that have a `name` and a `family`. #}
{% macro read_names(relations) %}
  {% set found = [] %}
  {% for relation in relations %}
    {% set columns = {} %}
    {% for name, column in relation.columns.items() %}
      {% do columns.update({name: {
        'words': dex.name_words(name),
        'pii': dex.personal_by_name(relation, column),
        'could_be_personal': dex.could_be_personal(column),
      }}) %}
    {% endfor %}
    {% do found.append({
      'words': dex.name_words(relation.name),
      'schema_words': dex.name_words(relation.schema or ''),
      'entity': dex.entity_of(relation.name),
      'columns': columns,
    }) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# {name: column} for a SELECT that is not built yet, from its [name, type] pairs. `kinds` is what is declared of
   personal data, as {column name: kind}. #}
{% macro planned_columns(survey, described, kinds) %}
  {% set rows = [] %}
  {% for name, type in described %}
    {% do rows.append([name, type, true]) %}
  {% endfor %}
  {% set relation = {'columns': dex.build_columns(survey.dialect, rows)} %}
  {% do dex.flag_as_declared(relation, kinds) %}
  {{ return(relation.columns) }}
{% endmacro %}


{# The relationships among profiled `datasets`, declared and then inferred. `copies` holds the
   [identifier, column] pairs that lineage shows to be copies of another column; only originals are matched. #}
{% macro find_relationships(survey, datasets, copies, by_overlap) %}
  {% set edges = {} %}
  {% for id, join in dex.declared_joins(survey).items() %}
    {% do edges.update({id: dict(join, kind='declared', confidence=1.0)}) %}
  {% endfor %}
  {% do dex.infer_relationships(edges, survey, datasets, copies, by_overlap) %}
  {{ return(edges.values() | list) }}
{% endmacro %}


{# `survey.edges` as published. Measuring verifies an edge, or drops an inferred one that mostly misses. #}
{% macro publish_relationships(survey) %}
  {% set most_orphans_of_a_named_edge = 0.5 %}
  {% set published, explained = [], {} %}
  {% for edge in survey.edges %}
    {% set measured = survey.joins.get(edge.id, {}) %}
    {% set orphans = measured.orphans / measured.rows if measured.rows else none %}
    {% set record = dex.publish_edge(edge, orphans) %}
    {% set column = (edge.child, edge.columns[0]) %}
    {% set holds_by_name = edge.confidence and (orphans or 0) <= most_orphans_of_a_named_edge %}
    {% set holds_by_values = record.verified and column not in explained %}
    {% if edge.kind == 'declared' or holds_by_name or holds_by_values %}
      {% do explained.setdefault(column, none) %}
      {% do published.append(record) %}
    {% endif %}
  {% endfor %}
  {{ return(published) }}
{% endmacro %}


{# The envelope of a command that explores. `covered` is {checked, total}, in relations, where it profiles them. #}
{% macro explore_envelope(survey, data, covered=none, status='ok') %}
  {% set data = dict(data, suppressed=survey.suppressed) %}
  {% do data.update({'coverage': dex.coverage([['relation', covered]])}) if covered %}
  {{ return(dex.envelope(survey, data, status)) }}
{% endmacro %}


{# The survey's relations, each view with its definition. Given [database, schema], those of that schema instead. #}
{% macro read_view_definitions(survey, place=none) %}
  {% if place %}
    {{ return(dex.read_other_schema(survey, place[0], place[1])) }}
  {% endif %}
  {% do dex.read_metadata(survey) %}
  {{ return(survey.relations) }}
{% endmacro %}


{# What the definitions of `options.layers` read that does not exist. #}
{% macro missing_in_layers(options) %}
  {% set survey = dex.open_survey(options, {}) %}
  {% set found = [] %}
  {% for definition in survey.definitions.values() if definition.get('layer') %}
    {% set path = survey.nodes[definition.node].raw.original_file_path %}
    {% for missing in dex.missing_references(survey, definition) %}
      {% do found.append(dict(missing, path=path, kind=definition.kind, name=definition.name)) %}
    {% endfor %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
