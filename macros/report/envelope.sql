{# A run is complete unless work that was asked for did not run. `unfinished` names that work in `suppressed`. #}
{% macro envelope(survey, data, status='ok') %}
  {% set unfinished = survey.get('unfinished', []) %}
  {{ return({
    'status': status,
    'data': dict({'complete': status == 'ok' and not unfinished, 'unfinished': unfinished}, **data),
    'connection': {'connector': adapter.type(), 'target': dex.current_target(), 'source': 'profiles.yml'},
    'cost': {
      'paradigm': 'unpriced' if survey.dialect.metered else 'free_local',
      'estimate': none, 'ceiling': none, 'estimate_quality': none, 'unit': none,
    },
    'warnings': survey.warnings,
    'errors': [],
    'diffs': [],
    'reason': none,
  }) }}
{% endmacro %}


{% macro empty_envelope() %}
  {{ return(dex.envelope({'dialect': dex.dialect(), 'warnings': []}, {})) }}
{% endmacro %}


{# Ends the operation with one message. `reason` is the envelope's, and the dex command reads it back. #}
{% macro refuse(reason, message) %}
  {% if dex.was_asked_for_json() %}
    {% do print(tojson(dict(dex.empty_envelope(), status='error', data={}, errors=[message], reason=reason))) %}
  {% endif %}
  {% do exceptions.raise_compiler_error('dex (' ~ reason ~ '): ' ~ message) %}
{% endmacro %}


{# Prints an operation's envelope, as JSON or through `as_text`. With `fail_on`, it then fails on a finding that
   severe, or on a run that is incomplete. #}
{% macro print_envelope(envelope, format, as_text, allow_incomplete=false) %}
  {% set data = envelope.data %}
  {% do data.fail_on.update({'allow_incomplete': true if allow_incomplete else false}) if data.fail_on %}
  {% if format == 'json' %}
    {% do print(dex.envelope_json(envelope)) %}
  {% else %}
    {% do print((dex.incomplete_text(data) + as_text(data) + dex.notes_text(envelope)) | join('\n')) %}
  {% endif %}

  {% if data.fail_on and data.fail_on.met %}
    {% do exceptions.raise_compiler_error(
      'dex: a finding is ' ~ data.fail_on.severity ~ ' or worse, and `fail_on` is set.'
    ) %}
  {% elif data.fail_on and not data.complete and not allow_incomplete %}
    {% do exceptions.raise_compiler_error(
      'dex: the run is incomplete, and `fail_on` is set. To pass all the same, set `allow_incomplete: true`.'
    ) %}
  {% endif %}
{% endmacro %}


{# An envelope on one line. Most JSON readers round an integer past 2^53, so such a one is written as text.
   The dex command writes JSON without dbt, so python/dex/envelope.py draws the same line. #}
{% macro envelope_json(envelope) %}
  {% set string_or_long_integer = '("(?:[^"\\\\]|\\\\.)*"|(?<![\\d.-])-?\\d{16,}(?![\\d.eE]))' %}
  {% set parts = [] %}
  {% for part in modules.re.split(string_or_long_integer, tojson(envelope)) %}
    {% set is_rounded = part and part.lstrip('-').isdigit() and part | int | abs > 2 ** 53 %}
    {% do parts.append('"' ~ part ~ '"' if is_rounded else part) %}
  {% endfor %}
  {{ return(parts | join) }}
{% endmacro %}
