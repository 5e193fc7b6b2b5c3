{# What a snapshot's envelope says of the new `baseline`. #}
{% macro snapshot_data(survey, baseline, options) %}
  {% set measured = baseline.relations.values() | selectattr('rows', 'number') | list %}
  {% set kinds = baseline.nodes.values() | map(attribute='kind') | list %}
  {% set transform_layer = {'model_count': kinds.count('model'), 'source_count': kinds.count('source')} %}
  {{ return({
    'snapshot_path': dex.baseline_path(),
    'baseline': {
      'dataset_count': baseline.relations | length,
      'column_detail_count': measured | length,
      'grain_baseline_count': measured | selectattr('grains') | list | length,
      'relationship_count': baseline.joins | length,
      'carried_forward': true if options.project_only else false,
    },
    'transform_layer': none if options.no_dbt_project else transform_layer,
    'semantic_layer': dex.semantic_summary(survey, baseline.definitions, options),
    'suppressed': survey.suppressed,
    'coverage': dex.snapshot_coverage(survey, baseline),
  }) }}
{% endmacro %}


{# The findings that the new baseline makes disappear. A standing fault outlives it. #}
{% macro accepted_drift(review) %}
  {% set standing = ['declared_grain_not_unique', 'dangling_source', 'dangling_reference', 'orphan_relation'] %}
  {% set found = [] %}
  {% for finding in dex.judge_drift(review).findings %}
    {% set passing = ([finding] + finding.effects) | rejectattr('code', 'in', standing) | list %}
    {% do found.append(finding) if passing %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A baseline keeps a key that has duplicates only if it is declared, so no later check counts the others. #}
{% macro unwatched_key_warnings(baseline, accepted) %}
  {% set warnings = [] %}
  {% for finding in accepted if finding.code == 'key_lost_uniqueness' %}
    {% set grains = baseline.relations.get(finding.identifier, {}).get('grains', []) %}
    {% if finding.data.columns not in grains | map(attribute='columns') | list %}
      {% do warnings.append(
        finding.column ~ ' has duplicates, so it is no longer watched as a key of ' ~ finding.identifier
        ~ '. Give it a `unique` test to keep it watched.'
      ) %}
    {% endif %}
  {% endfor %}
  {{ return(warnings) }}
{% endmacro %}
