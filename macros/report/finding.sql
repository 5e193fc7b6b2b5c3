{# A finding as a rule makes it. Besides what is published:
   `symptom`  a finer code, for telling causes from effects
   `variant`  what else sets its id, so that accepting one change does not accept every later one
   `subject`  what a selector must match, and `node`, the dbt node, when `identifier` does not tell
   `columns`  the columns concerned, `parent` the other side of a join, `also` other relations concerned
   `metrics`  the metrics reached, where the rule knows better than the graph #}
{% macro finding(
  code, severity, identifier, detail, data, column=none, exact=true,
  symptom=none, variant=none, subject=none, node=none, columns=none, parent=none, also=none, metrics=none
) %}
  {{ return({
    'code': code, 'severity': severity, 'identifier': identifier, 'column': column, 'detail': detail, 'exact': exact, 'data': data,
    'symptom': symptom or code, 'variant': variant, 'subject': subject or identifier, 'node': node,
    'columns': columns or ([column] if column else []), 'parent': parent, 'also': also or [], 'metrics': metrics,
  }) }}
{% endmacro %}


{# {findings, accepted}: findings as published, each effect under its cause, worst first. #}
{% macro report_findings(survey, found) %}
  {% set reasons, report = {}, {'findings': [], 'accepted': []} %}
  {% for entry in survey.settings.accepted %}
    {% do reasons.update({entry.id: entry.reason}) %}
  {% endfor %}
  {% for finding in found %}
    {% set node = survey.nodes.get(finding.node) or survey.owners.get(finding.identifier) %}
    {% do finding.update({'id': dex.finding_id(finding, finding.severity), 'node': node.id if node else finding.node}) %}
  {% endfor %}

  {% set ranked, levels, starts = [], dex.severities(), {} %}
  {% for cause, effects in dex.group_findings(survey, found) if found %}
    {# A cause is as severe as the worst thing that it caused. #}
    {% set worst = levels | select('in', [cause.severity] + effects | rejectattr('id', 'in', reasons) | map(attribute='severity') | list) | first %}
    {% set group = dex.publish_finding(survey, dict(cause, severity=worst, id=dex.finding_id(cause, worst))) %}
    {% for effect in effects %}
      {% set published = dex.publish_finding(survey, effect) %}
      {% do report.accepted.append(dict(published, reason=reasons[effect.id])) if effect.id in reasons else group.effects.append(published) %}
    {% endfor %}
    {% if group.id in reasons %}
      {% do report.accepted.append(dict(group, reason=reasons[group.id])) %}
    {% else %}
      {% set reach = (group.impacted_models + group.impacted_metrics + group.impacted_exposures) | length %}
      {% do starts.update({group.id: dex.starting_nodes(survey, cause)}) %}
      {% do ranked.append([levels.index(worst), -reach, group.identifier, group.id, loop.index, group]) %}
    {% endif %}
  {% endfor %}
  {% do report.findings.extend(ranked | sort | map('last')) %}
  {% do report.update({'graph': dex.graph_below(survey, starts)}) if survey.illustrate %}
  {{ return(report) }}
{% endmacro %}


{# Severity is part of an id, so that an accepted finding comes back when it does more harm. #}
{% macro finding_id(finding, severity) %}
  {{ return(finding.code ~ '-' ~ dex.digest(tojson([finding.identifier, finding.column, finding.variant, severity], sort_keys=true))[:8]) }}
{% endmacro %}


{% macro severities() %}
  {{ return(['high', 'medium', 'low']) }}
{% endmacro %}


{% macro publish_finding(survey, finding) %}
  {% set published = {} %}
  {% for key in ['id', 'axis', 'code', 'severity', 'identifier', 'column', 'detail', 'exact', 'data'] %}
    {% do published.update({key: finding[key]}) %}
  {% endfor %}
  {% if survey.values_free and finding.code in ['stale_data', 'history_changed', 'value_scale_changed'] %}
    {% do published.update({'detail': 'The details for ' ~ finding.column ~ ' hold values, and are withheld.', 'data': {}}) %}
  {% endif %}
  {{ return(dict(published, effects=[], **dex.impact_of(survey, finding))) }}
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
