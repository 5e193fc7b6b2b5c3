{# A profile's job, over every schema of the project's databases. `options.allowed` narrows that to some schemas. #}
{% macro open_profile(options) %}
  {% set survey = dex.open_survey(dict(options, whole_warehouse=true), {}) %}
  {% do survey.update({'profiling': true}) %}
  {% do survey.stages.extend(['list_view_columns', 'list_column_statistics', 'list_exact_counts', 'list_key_pairs', 'list_key_triples']) %}
  {% do dex.read_metadata(survey) if survey.relations %}
  {% do dex.rank_relations(survey) %}
  {{ return({
    'options': options,
    'surveys': [survey],
    'scans': dex.may_scan(survey, options),
    'offer': {'axes': ['profile'], 'estimate': none, 'hint': dex.how_to_scan(options)},
  }) }}
{% endmacro %}


{# The identifiers to profile, best first: those in scope, or past 50 of them only the `top` few. #}
{% macro choose_for_profile(survey, everything, top=25) %}
  {% set ranked = dex.readable_relations(survey) | sort(attribute='rank_score', reverse=true) | map(attribute='identifier') | list %}
  {% if everything or ranked | length <= [50, top] | max %}
    {{ return(ranked) }}
  {% endif %}
  {% do survey.warnings.append('Only the top ' ~ top ~ ' of ' ~ ranked | length ~ ' objects were profiled. Ask for `full` to profile them all.') %}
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
