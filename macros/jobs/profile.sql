{# The identifiers to profile, best first: those in scope, or past 50 of them only the `top` few. #}
{% macro choose_for_profile(survey, everything, top=25) %}
  {% set by_rank = dex.highest_first(dex.readable_relations(survey), 'rank_score') %}
  {% set ranked = by_rank | map(attribute='identifier') | list %}
  {% if everything or ranked | length <= [50, top] | max %}
    {{ return(ranked) }}
  {% endif %}
  {% set shortfall = 'Only the top ' ~ top ~ ' of ' ~ ranked | length ~ ' objects were profiled.' %}
  {% do survey.warnings.append(shortfall ~ ' Ask for `full` to profile them all.') %}
  {% do survey.suppressed.update(dict.fromkeys(ranked[top:], 'It ranks below the top ' ~ top ~ '.')) %}
  {{ return(ranked[:top]) }}
{% endmacro %}


{# Row counts alone, which tell whether a stored profile still fits. #}
{% macro list_row_counts(survey) %}
  {% set probes = [] %}
  {% for relation in dex.readable_relations(survey) %}
    {% do probes.extend(dex.statistics_probes(survey, relation, [])) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}
