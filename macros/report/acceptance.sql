{# The entries of vars.dex.accepted. One that `dex maintain accept` wrote has a `fingerprint`, and covers that one
   finding on any target, up to its `severity`. One with only an `id` covers that finding with all of its effects. #}

{# What a finding is, whatever its severity, and wherever the target builds its relation. #}
{% macro finding_fingerprint(survey, finding) %}
  {% set variants = finding.variant if dex.is_list(finding.variant) else [finding.variant] %}
  {% set parts = [finding.code, finding.column] %}
  {% for part in [finding.identifier] + variants %}
    {% do parts.append(survey.owners[part].id if part is string and part in survey.owners else part) %}
  {% endfor %}
  {{ return(dex.digest(dex.canonical_json(parts))[:10]) }}
{% endmacro %}


{# {standing, covered}: the findings that no fingerprint covers, and [finding, entry] for the rest. #}
{% macro split_by_fingerprint(survey, found) %}
  {% set entries = {} %}
  {% for entry in survey.settings.accepted if entry.fingerprint %}
    {% do entries.setdefault(entry.fingerprint | string, []).append(entry) %}
  {% endfor %}

  {% set levels = dex.severities() %}
  {% set standing, covered = [], [] %}
  {% for finding in found %}
    {% set alike = entries.get(dex.finding_fingerprint(survey, finding), []) if entries else [] %}
    {% set as_severe = levels[:levels.index(finding.severity) + 1] %}
    {% set entry = alike | selectattr('severity', 'in', as_severe) | first %}
    {% do covered.append([finding, entry]) if entry else standing.append(finding) %}
  {% endfor %}
  {{ return({'standing': standing, 'covered': covered}) }}
{% endmacro %}


{# What a check, a verification or a lint adds to its `data`, once all that it skipped is listed.
   `codes` are those that it looked for. For `dex maintain accept`, `acceptable` has each finding's entry, by its id. #}
{% macro acceptance_data(survey, report, options, command, codes) %}
  {% set stale = dex.stale_acceptances(survey, report, command, codes) %}
  {% if stale and not options.accepting %}
    {% do survey.warnings.append(
      'vars.dex.accepted has ' ~ dex.counted(stale | length, 'stale acceptance') ~ ', which no finding of '
      ~ command ~ ' matches: ' ~ dex.listed(stale | map(attribute='id') | list)
      ~ '. Run `dex maintain accept --prune`.'
    ) %}
  {% endif %}
  {% set data = {'stale_acceptances': stale} %}
  {% if options.accepting %}
    {% set acceptable = {} %}
    {% for id, finding in report.behind.items() %}
      {% do acceptable.update({id: dex.acceptance_entry(survey, id, finding, command)}) %}
    {% endfor %}
    {% do data.update({'acceptable': acceptable}) %}
  {% endif %}
  {{ return(data) }}
{% endmacro %}


{# An entry, but for its reason. It is committed, so it quotes no value. A lint's holds whatever the rows are. #}
{% macro acceptance_entry(survey, id, finding, command) %}
  {% set entry = {
    'id': id,
    'about': survey.nodes[finding.node].name if finding.node in survey.nodes else finding.identifier,
    'detail': dex.detail_without_values(finding) if dex.shows_values(survey, finding) else finding.detail,
    'severity': finding.severity,
    'found_by': command,
    'fingerprint': dex.finding_fingerprint(survey, finding),
  } %}
  {% do entry.update({'target': target.name}) if command != 'lint' %}
  {{ return(entry) }}
{% endmacro %}


{# The entries that this run would have matched if their finding were still there, each with its `position`. #}
{% macro stale_acceptances(survey, report, command, codes) %}
  {% if not survey.settings.accepted or survey.narrowed or survey.unfinished %}
    {{ return([]) }}
  {% endif %}
  {% set skipped = (survey.suppressed | list + survey.excluded | list) | join(' ') | lower %}
  {% set stale = [] %}
  {% for entry in survey.settings.accepted %}
    {% set is_used = (entry.fingerprint or entry.id) | string in report.matched %}
    {% set was_sought = entry.id.rpartition('-')[0] in codes and entry.get('found_by', command) == command %}
    {% set is_same_target = entry.get('target', target.name) == target.name %}
    {% if was_sought and is_same_target and not is_used and not dex.may_be_skipped(survey, entry, skipped) %}
      {% do stale.append({
        'id': entry.id,
        'about': entry.about | string if entry.about else none,
        'reason': entry.reason | string,
        'position': loop.index0,
      }) %}
    {% endif %}
  {% endfor %}
  {{ return(stale) }}
{% endmacro %}


{# Whether the text `skipped` may name what an entry is about. If the entry does not say, any node may be. #}
{% macro may_be_skipped(survey, entry, skipped) %}
  {% set words = dict.fromkeys(modules.re.findall('\\w+', skipped)) %}
  {% for node in survey.nodes.values() if not entry.about or node.name == entry.about %}
    {% for name in [node.name, (node.identifier or node.name).rpartition('.')[2]] %}
      {% if name | lower in words or (not modules.re.fullmatch('\\w+', name) and name | lower in skipped) %}
        {{ return(true) }}
      {% endif %}
    {% endfor %}
  {% else %}
    {{ return(entry.about is string and entry.about | lower in skipped) }}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# The codes that a check looked for everywhere. An operation reads no semantic layer but dbt's. #}
{% macro codes_sought_by_check(survey, options) %}
  {% if not survey.settings.accepted or not survey.scans or survey.is_recent or dex.as_list(options.axes) %}
    {{ return([]) }}
  {% endif %}
  {% set codes = [] %}
  {% for rule in dex.rules_on(survey.axes) if options.called_from_python or rule.axis != 'semantic' %}
    {% do codes.extend(rule.findings) %}
  {% endfor %}
  {{ return(codes) }}
{% endmacro %}


{# The codes that a verification looked for everywhere. An operation reads no SQL, so it vouches for none.
   A failure is known to be over only from a run of every test. #}
{% macro codes_sought_by_verify(survey, options) %}
  {% if not survey.settings.accepted or not survey.scans or not options.called_from_python %}
    {{ return([]) }}
  {% endif %}
  {% set tests = graph.nodes.values() | selectattr('resource_type', 'eq', 'test') | map(attribute='unique_id') %}
  {% set has_whole_run = survey.results and not tests | reject('in', survey.results) | list %}
  {% set from_results = [] if has_whole_run else dex.results_rule().findings %}
  {% set codes = ['relation_unreadable'] %}
  {% for rule in dex.rules_on(['verify']) %}
    {% do codes.extend(rule.findings | reject('in', from_results)) %}
  {% endfor %}
  {{ return(codes) }}
{% endmacro %}
