{# What the operations print for a person. Each macro returns lines. #}

{% macro incomplete_text(data) %}
  {% if data.complete %}
    {{ return([]) }}
  {% elif not data.unfinished %}
    {{ return(['Incomplete: nothing was scanned.']) }}
  {% endif %}
  {% set why = data.suppressed[data.unfinished[0]] %}
  {{ return(['Incomplete: dex did not check ' ~ dex.listed(data.unfinished) ~ '. ' ~ why]) }}
{% endmacro %}


{% macro coverage_text(data) %}
  {{ return(['Covered ' ~ data.coverage.summary ~ '.']) }}
{% endmacro %}


{% macro check_text(data) %}
  {% set scope = ' since the baseline of ' ~ data.baseline.snapshot_created_at[:16] | replace('T', ' ') ~ ' UTC (' ~ data.axes_run | join(', ') ~ ')' %}
  {% set headline = 'Nothing was checked' if not data.axes_run else (dex.tally(data.findings) if data.findings else dex.all_clear('No drift', data)) ~ scope %}
  {{ return(['', headline ~ '.'] + dex.coverage_text(data) + dex.findings_text(data.findings)) }}
{% endmacro %}


{% macro verify_text(data) %}
  {% set outcome = dex.tally(data.findings) if data.findings else dex.all_clear('No findings', data) %}
  {% set headline = outcome ~ ' in ' ~ dex.counted(data.model_count, 'model') ~ '.' %}
  {{ return(['', headline] + dex.coverage_text(data) + dex.findings_text(data.findings)) }}
{% endmacro %}


{% macro all_clear(words, data) %}
  {{ return(words if data.complete else words ~ ' so far') }}
{% endmacro %}


{% macro snapshot_text(data) %}
  {% if not data.snapshot_path %}
    {{ return(['', 'No baseline was written. ' ~ data.offer.hint]) }}
  {% endif %}
  {% set lines = ['', 'Wrote ' ~ data.snapshot_path ~ ': ' ~ [
    dex.counted(data.baseline.dataset_count, 'relation'), dex.counted(data.baseline.relationship_count, 'join'),
    dex.counted(data.transform_layer.model_count, 'model'), dex.counted(data.semantic_layer.metric_count, 'metric') if data.semantic_layer,
  ] | select | join(', ') ~ '. Commit it like a lockfile.'] + dex.coverage_text(data) %}
  {% if data.accepted_drift %}
    {% do lines.extend(['', 'It accepts ' ~ dex.tally(data.accepted_drift) ~ '.'] + dex.findings_text(data.accepted_drift)) %}
  {% endif %}
  {{ return(lines) }}
{% endmacro %}


{# "3 findings (1 high, 2 low)" #}
{% macro tally(findings) %}
  {% set severities, parts = findings | map(attribute='severity') | list, [] %}
  {% for level in dex.severities() if level in severities %}
    {% do parts.append(severities.count(level) ~ ' ' ~ level) %}
  {% endfor %}
  {{ return(dex.counted(findings | length, 'finding') ~ ' (' ~ parts | join(', ') ~ ')') }}
{% endmacro %}


{% macro findings_text(findings) %}
  {% set lines, margin = [], ' ' * 8 %}
  {% for finding in findings %}
    {% do lines.extend(['', (finding.severity | upper).ljust(8) ~ finding.code ~ '  ' ~ finding.identifier]) %}
    {% do lines.append(margin ~ finding.detail | wordwrap(92, false, '\n' ~ margin, false)) %}
    {% for kind in ['models', 'metrics', 'exposures'] if finding['impacted_' ~ kind] %}
      {% do lines.append(margin ~ (kind ~ ':').ljust(11) ~ dex.listed(finding['impacted_' ~ kind], 5)) %}
    {% endfor %}
    {% for effect in finding.effects[:5] %}
      {% do lines.append(margin ~ ('effects:' if loop.first else '').ljust(11) ~ effect.code ~ ' on ' ~ effect.identifier ~ (' (' ~ effect.column ~ ')' if effect.column)) %}
    {% endfor %}
    {% do lines.append(margin ~ ' ' * 11 ~ 'and ' ~ (finding.effects | length - 5) ~ ' more') if finding.effects | length > 5 %}
    {% do lines.append(margin ~ 'id:'.ljust(11) ~ finding.id) %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{% macro notes_text(envelope) %}
  {% set lines, by_reason = [], {} %}
  {% for what, why in envelope.data.suppressed.items() %}
    {% do by_reason.setdefault(why, []).append(what) %}
  {% endfor %}
  {% for why, names in by_reason.items() %}
    {% do lines.extend((['', 'Not checked:'] if loop.first else []) + ['  ' ~ dex.listed(names) ~ ': ' ~ why]) %}
  {% endfor %}
  {% for finding in envelope.data.accepted %}
    {% do lines.extend((['', 'Accepted:'] if loop.first else []) + ['  ' ~ finding.code ~ ' on ' ~ finding.identifier ~ ': ' ~ finding.reason]) %}
  {% endfor %}
  {% for warning in envelope.warnings %}
    {% do lines.extend(([''] if loop.first else []) + ['Warning: ' ~ warning]) %}
  {% endfor %}
  {{ return(lines + ['']) }}
{% endmacro %}
