{# What the operations print for a person. Each macro returns lines. #}

{% macro incomplete_text(data) %}
  {% if data.complete %}
    {{ return([]) }}
  {% elif not data.unfinished %}
    {{ return(['Incomplete: nothing was scanned.']) }}
  {% endif %}
  {% set first = data.unfinished[0] %}
  {% set reasons = data.suppressed.items() | selectattr('0', 'in', data.unfinished) | map('last') | unique | list %}
  {% set why = ('For ' ~ first ~ ': ' if reasons | length > 1 else '') ~ data.suppressed[first] %}
  {{ return(['Incomplete: dex did not check ' ~ dex.listed(data.unfinished) ~ '. ' ~ why]) }}
{% endmacro %}


{% macro coverage_text(data) %}
  {{ return(['Covered ' ~ data.coverage.summary ~ '.']) }}
{% endmacro %}


{% macro check_text(data) %}
  {% set taken = data.baseline.snapshot_created_at[:16] | replace('T', ' ') %}
  {% set outcome = dex.tally(data.findings) if data.findings else dex.all_clear('No drift', data) %}
  {% set outcome = outcome ~ (' in recent rows' if data.recent and data.recent.since else '') %}
  {% set headline = outcome ~ ' since the baseline of ' ~ taken ~ ' UTC (' ~ data.axes_run | join(', ') ~ ').' %}
  {% set opening = ['', headline if data.axes_run else 'Nothing was checked.'] %}
  {{ return(opening + dex.coverage_text(data) + dex.findings_text(data.findings)) }}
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
  {% set held = [
    dex.counted(data.baseline.dataset_count, 'relation'),
    dex.counted(data.baseline.relationship_count, 'join'),
    dex.counted(data.transform_layer.model_count, 'model'),
  ] %}
  {% do held.append(dex.counted(data.semantic_layer.metric_count, 'metric')) if data.semantic_layer %}
  {% set advice = '' if dex.stores_in_table() else ' Commit .dex/, and review snapshot.txt there.' %}
  {% set lines = ['', 'Wrote ' ~ data.snapshot_path ~ ': ' ~ held | join(', ') ~ '.' ~ advice] %}
  {% do lines.extend(dex.coverage_text(data)) %}
  {% if data.accepted_drift %}
    {% do lines.extend(['', 'It accepts ' ~ dex.tally(data.accepted_drift) ~ '.']) %}
    {% do lines.extend(dex.findings_text(data.accepted_drift)) %}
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
  {% set most_listed, margin = 5, ' ' * 8 %}
  {% set lines = [] %}
  {% for finding in findings %}
    {% set effects = [] %}
    {% for effect in finding.effects %}
      {% do effects.append(effect.code ~ ' on ' ~ effect.identifier ~ (' (' ~ effect.column ~ ')' if effect.column)) %}
    {% endfor %}
    {% set hidden = effects[most_listed:] | length %}
    {% set facts = {
      'models': dex.listed(finding.impacted_models, most_listed),
      'metrics': dex.listed(finding.impacted_metrics, most_listed),
      'exposures': dex.listed(finding.impacted_exposures, most_listed),
      'effects': (effects[:most_listed] + (['and ' ~ hidden ~ ' more'] if hidden else [])) | join('\n'),
      'to do': finding.advice,
      'id': finding.id,
    } %}

    {% do lines.extend(['', (finding.severity | upper).ljust(8) ~ finding.code ~ '  ' ~ finding.identifier]) %}
    {% do lines.append(margin ~ dex.wrapped(finding.detail, 92) | join('\n' ~ margin)) %}
    {% for label, text in facts.items() if text %}
      {% do lines.append(margin ~ (label ~ ':').ljust(11) ~ text | indent(margin | length + 11)) %}
    {% endfor %}
  {% endfor %}
  {{ return(lines) }}
{% endmacro %}


{% macro notes_text(envelope) %}
  {% set by_reason = {} %}
  {% for what, why in envelope.data.suppressed.items() %}
    {% do by_reason.setdefault(why, []).append(what) %}
  {% endfor %}

  {% set lines = ['', 'Not checked:'] if by_reason else [] %}
  {% for why, names in by_reason.items() %}
    {% do lines.append('  ' ~ dex.listed(names) ~ ': ' ~ why) %}
  {% endfor %}
  {% do lines.extend(['', 'Accepted:']) if envelope.data.accepted %}
  {% set accepted = {} %}
  {% for finding in envelope.data.accepted %}
    {% do accepted.setdefault(finding.reason | string, []).append(finding.code ~ ' on ' ~ finding.identifier) %}
  {% endfor %}
  {% for reason, names in accepted.items() %}
    {% do lines.append('  ' ~ dex.listed(names) ~ ': ' ~ reason) %}
  {% endfor %}
  {% do lines.append('') if envelope.warnings %}
  {% for warning in envelope.warnings %}
    {% do lines.append('Warning: ' ~ warning) %}
  {% endfor %}
  {{ return(lines + ['']) }}
{% endmacro %}
