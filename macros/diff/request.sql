{# The parts of a name such as `db.schema."table"`, without their quotes. #}
{% macro name_parts(name) %}
  {% set parts = [] %}
  {% for part in modules.re.findall('"(?:[^"]|"")+"|`[^`]+`|[^.]+', name | string | trim) %}
    {% do parts.append(dex.bare_column(part) or part) %}
  {% endfor %}
  {{ return(parts) }}
{% endmacro %}


{# The databases of those `names` that are written as database.schema.table. #}
{% macro databases_named(names) %}
  {% set databases = [] %}
  {% for name in names %}
    {% set parts = dex.name_parts(name) %}
    {% do databases.append(parts[0]) if parts | length == 3 %}
  {% endfor %}
  {{ return(databases) }}
{% endmacro %}


{# {identifier: its node, or none} for all that `name` may mean. A name of the project hides a table's bare name. #}
{% macro meanings_of_name(survey, name) %}
  {% set wanted = dex.name_parts(name) | join('.') %}
  {% set found, by_bare_name = {}, {} %}
  {% for node in survey.nodes.values() if node.kind in ['model', 'seed', 'snapshot', 'source'] %}
    {% set is_source = node.kind == 'source' %}
    {% set names = [node.raw.source_name ~ '.' ~ node.raw.name] if is_source else [node.name, node.raw.name] %}
    {% do found.update({node.identifier or node.id: node}) if wanted | lower in names | map('lower') %}
  {% endfor %}
  {% for identifier, relation in survey.relations.items() %}
    {% if wanted | lower in [identifier | lower, (relation.schema ~ '.' ~ relation.name) | lower] %}
      {% do found.setdefault(identifier, none) %}
    {% elif wanted | lower == relation.name | lower %}
      {% do by_bare_name.setdefault(identifier, none) %}
    {% endif %}
  {% endfor %}

  {% set meanings = found or by_bare_name %}
  {% set in_same_case = {} %}
  {% for identifier, node in meanings.items() if ('.' ~ identifier).endswith('.' ~ wanted) %}
    {% do in_same_case.update({identifier: node}) %}
  {% endfor %}
  {% set differ_only_in_case = meanings | map('lower') | unique | list | length == 1 %}
  {{ return(in_same_case if in_same_case and differ_only_in_case else meanings) }}
{% endmacro %}


{# The one readable relation that `name` means. It refuses any other name. #}
{% macro relation_named(survey, name) %}
  {% set meanings = dex.meanings_of_name(survey, name) %}
  {% if not meanings %}
    {% do dex.refuse('request', 'No model, source, seed or relation is named `' ~ name ~ '`.') %}
  {% elif meanings | length > 1 %}
    {% set choices = dex.listed(meanings | sort) %}
    {% do dex.refuse('request', '`' ~ name ~ '` fits ' ~ choices ~ '. Give one of those in full.') %}
  {% endif %}

  {% set identifier, node = meanings.items() | first %}
  {% set relation = survey.relations.get(identifier) %}
  {% if node and (node.external or not node.identifier) %}
    {% do dex.refuse('request', '`' ~ name ~ '` is no table or view. Compare a model that reads it.') %}
  {% elif not relation %}
    {% set advice = '' if node.kind == 'source' else ' Run `dbt build --select ' ~ node.name ~ '`.' %}
    {% do dex.refuse('prerequisite', identifier ~ ' does not exist.' ~ advice) %}
  {% elif not dex.in_scope(survey, identifier) %}
    {% do dex.refuse('guard', identifier ~ ' is outside --scope, or is excluded by vars.dex.exclude.') %}
  {% endif %}
  {% do dex.require_readable(relation) %}
  {{ return(relation) }}
{% endmacro %}


{% macro require_readable(relation) %}
  {% if relation.unreadable %}
    {% do dex.refuse('execution_failure', relation.identifier ~ ' cannot be read: ' ~ relation.unreadable) %}
  {% endif %}
{% endmacro %}


{# The pairs of the key that a user gave. It refuses a name that is not a column of both relations. #}
{% macro given_key(comparison, names) %}
  {% for name in names %}
    {% for relation in [comparison.a, comparison.b] if not dex.find_column(relation, name) %}
      {% do dex.refuse('request', 'The key `' ~ name ~ '` is not a column of ' ~ relation.identifier ~ '.') %}
    {% endfor %}
  {% endfor %}
  {{ return(dex.pairs_named(comparison, names)) }}
{% endmacro %}


{# Refuses a key that repeats on either side. It scans. #}
{% macro require_unique_key(survey, comparison, key) %}
  {% set candidate = {'pairs': key} %}
  {% do dex.run_batch([dex.key_probe(survey, comparison, candidate)]) %}
  {% for side in ['a', 'b'] if candidate['duplicates_' ~ side] %}
    {% set names = key | map(attribute='name') | join(', ') %}
    {% do dex.refuse(
      'request',
      'The key (' ~ names ~ ') is not unique: ' ~ comparison[side].identifier ~ ' has '
      ~ dex.counted(candidate['duplicates_' ~ side], 'duplicate') ~ '. Add a column to it, or give no key.'
    ) %}
  {% endfor %}
{% endmacro %}
