{# Where a key's values come from, by `survey.analyses`. A column is a pair: its relation's identifier and its name,
   both in lower case. #}

{# These columns and all that they are computed from, as {column: whether nothing is known above it}. #}
{% macro columns_above(survey, columns) %}
  {% set seen, queue = {}, columns | list %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set relation, name = queue[position] %}
    {% if (relation, name) in seen %}{% continue %}{% endif %}
    {% set owner = survey.owners.get(survey.spellings.get(relation), {}) %}
    {% set outputs = survey.get('analyses', {}).get(owner.id, {}).get('columns', {}) %}
    {% set output = name if name in outputs else dex.spelt_among(outputs, name) %}
    {% do seen.update({(relation, name): not output}) %}
    {% do queue.extend(outputs[output]) if output %}
  {% endfor %}
  {{ return(seen) }}
{% endmacro %}


{% macro spelt_among(names, name) %}
  {% for candidate in names if candidate | lower == name %}
    {{ return(candidate) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The furthest known columns above these, as one text. It is empty for a constant. #}
{% macro root_columns(survey, columns) %}
  {% set roots = [] %}
  {% for column, is_root in dex.columns_above(survey, columns).items() if is_root %}
    {% do roots.append(column | join('.')) %}
  {% endfor %}
  {{ return(roots | sort | join(', ')) }}
{% endmacro %}


{# The root columns of the two sides of a join's key. #}
{% macro key_roots(survey, join) %}
  {% if 'roots' not in join %}
    {% set sides = [dex.root_columns(survey, join.kept_origins), dex.root_columns(survey, join.other_origins)] %}
    {% do join.update({'roots': sides | select | unique | sort}) %}
  {% endif %}
  {{ return(join.roots) }}
{% endmacro %}


{# The `faults` of a join that matches nothing: its pair of source keys, and the one that it looks up if no join matches
   that. The kept side's key is none: the relations that it fails to match may each be wrong in their own way. #}
{% macro unmatched_sources(survey, join) %}
  {% set roots, matching = dex.key_roots(survey, join), [] %}
  {% if roots | length < 2 %}
    {{ return([]) }}
  {% endif %}
  {% for other in survey.model_joins if other.rows.matched and dex.key_roots(survey, other) | length == 2 %}
    {% do matching.extend(other.roots) %}
  {% endfor %}
  {% set looked_up = dex.root_columns(survey, join.other_origins) %}
  {{ return([roots | join(' = ')] + ([] if looked_up in matching else [looked_up])) }}
{% endmacro %}
