{# A finding as a rule makes it. Besides what is published:
   `symptom`  a finer code, for telling causes from effects
   `variant`  what else sets its id, so that accepting one change does not accept every later one
   `subject`  what a selector must match, and `node`, the dbt node, when `identifier` does not tell
   `columns`  the columns concerned, `parent` the other side of a join, `also` other relations concerned
   `metrics`  the metrics reached, where the rule knows better than the graph
   A finding about some periods also has `span`, their start and end, and `incident`, which series alarmed. One about a
   join inside a model has `join`, and may have `faults`: texts that it shares with the same fault in other models. #}
{% macro finding(
  code, severity, identifier, detail, data, column=none, exact=true,
  symptom=none, variant=none, subject=none, node=none, columns=none, parent=none, also=none, metrics=none
) %}
  {{ return({
    'code': code,
    'severity': severity,
    'identifier': identifier,
    'column': column,
    'detail': detail,
    'exact': exact,
    'data': data,
    'symptom': symptom or code,
    'variant': variant,
    'subject': subject or identifier,
    'node': node,
    'columns': columns or ([column] if column else []),
    'parent': parent,
    'also': also or [],
    'metrics': metrics,
  }) }}
{% endmacro %}


{# {findings, accepted}: findings as published, each effect under its cause, worst and widest first. `behind` has the
   rule's own finding for each id among `findings`, and `matched` each id and fingerprint that an entry could have. #}
{% macro report_findings(survey, found) %}
  {% set reasons = {} %}
  {% for entry in survey.settings.accepted if not entry.fingerprint %}
    {% do reasons.update({entry.id: entry.reason}) %}
  {% endfor %}
  {% for finding in found %}
    {% set node = survey.nodes.get(finding.node) or survey.owners.get(finding.identifier) %}
    {% do finding.update({'id': dex.finding_id(finding, finding.severity)}) %}
    {% do finding.update({'node': node.id}) if node %}
  {% endfor %}

  {# What a fingerprint covers is no cause, so that a new fault never hides among its effects. #}
  {% set split = dex.split_by_fingerprint(survey, found) %}
  {% set ranked, accepted, starts, behind = [], [], {}, {} %}
  {% set matched = dict.fromkeys(found | map(attribute='id')) %}
  {% for finding, entry in split.covered %}
    {% do accepted.append(dict(dex.publish_finding(survey, finding), id=entry.id, reason=entry.reason)) %}
    {% do matched.update({entry.fingerprint | string: none}) %}
  {% endfor %}
  {% for cause, effects in dex.group_findings(survey, split.standing) if split.standing %}
    {% set group = dex.publish_group(survey, cause, effects, reasons, accepted) %}
    {% do matched.update({group.id: none}) %}
    {% if group.id in reasons %}
      {% do accepted.append(dict(group, reason=reasons[group.id])) %}
    {% else %}
      {% set level = dex.severities().index(group.severity) %}
      {% set reach = (group.impacted_models + group.impacted_metrics + group.impacted_exposures) | length %}
      {% do behind.update(dict(zip(effects | map(attribute='id'), effects))) %}
      {% do behind.update({group.id: cause}) %}
      {% do starts.update({group.id: dex.starting_nodes(survey, cause)}) %}
      {% do ranked.append([level, -reach, group.identifier, group.id, loop.index, group]) %}
    {% endif %}
  {% endfor %}

  {% set findings = ranked | sort | map('last') | list %}
  {% set report = {'findings': findings, 'accepted': accepted, 'behind': behind, 'matched': matched} %}
  {% do report.update({'graph': dex.graph_below(survey, starts)}) if survey.illustrate %}
  {{ return(report) }}
{% endmacro %}


{# A cause with its effects, as severe as the worst of them. An effect that has a reason goes to `accepted`. #}
{% macro publish_group(survey, cause, effects, reasons, accepted) %}
  {% set standing = effects | rejectattr('id', 'in', reasons) | list %}
  {% set present = ([cause] + standing) | map(attribute='severity') | list %}
  {% set worst = dex.severities() | select('in', present) | first %}
  {% set group = dex.publish_finding(survey, dict(cause, severity=worst, id=dex.finding_id(cause, worst))) %}
  {% for effect in effects %}
    {% set published = dex.publish_finding(survey, effect) %}
    {% if effect.id in reasons %}
      {% do accepted.append(dict(published, reason=reasons[effect.id])) %}
    {% else %}
      {% do group.effects.append(published) %}
    {% endif %}
  {% endfor %}
  {{ return(group) }}
{% endmacro %}


{# Severity is part of an id, so that an accepted finding comes back when it does more harm. #}
{% macro finding_id(finding, severity) %}
  {% set identity = dex.canonical_json([finding.identifier, finding.column, finding.variant, severity]) %}
  {{ return(finding.code ~ '-' ~ dex.digest(identity)[:8]) }}
{% endmacro %}


{% macro severities() %}
  {{ return(['high', 'medium', 'low']) }}
{% endmacro %}


{% macro publish_finding(survey, finding) %}
  {% set kind, published = dex.kind_of(survey, finding), {} %}
  {% for key in ['id', 'axis', 'code', 'severity', 'identifier', 'column', 'detail', 'exact', 'data'] %}
    {% do published.update({key: finding[key]}) %}
  {% endfor %}
  {% if survey.values_free and dex.shows_values(survey, finding) %}
    {% do published.update({'detail': dex.detail_without_values(finding), 'data': {}}) %}
  {% endif %}
  {% set advice = finding.get('advice') or kind.get('advice') %}
  {% do published.update(dex.impact_of(survey, finding)) %}
  {% set owners = dex.owners_of(survey, finding, published.impacted_exposures) %}
  {% set fingerprint = dex.finding_fingerprint(survey, finding) %}
  {{ return(dict(published, advice=advice, effects=[], owners=owners, fingerprint=fingerprint)) }}
{% endmacro %}


{% macro shows_values(survey, finding) %}
  {{ return(dex.kind_of(survey, finding).shows_values or finding.span) }}
{% endmacro %}


{% macro detail_without_values(finding) %}
  {{ return('The details for ' ~ finding.column ~ ' hold values, and are withheld.') }}
{% endmacro %}


{# The part of `data` that every command with findings shares. #}
{% macro findings_data(report, fail_on) %}
  {% set data = {'findings': report.findings, 'finding_count': report.findings | length, 'accepted': report.accepted} %}
  {% do data.update({'graph': report.graph}) if report.graph %}
  {% if fail_on %}
    {% set levels = dex.severities() %}
    {% set failing = report.findings | selectattr('severity', 'in', levels[:levels.index(fail_on) + 1]) | list %}
    {% do data.update({'fail_on': {'severity': fail_on, 'met': failing | length > 0}}) %}
  {% endif %}
  {{ return(data) }}
{% endmacro %}
