{% macro envelope(survey, data, status='ok') %}
  {{ return({
    'status': status,
    'data': data,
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
  {% set arguments = invocation_args_dict.get('args') %}
  {% if arguments is mapping and arguments.get('format') == 'json' %}
    {% do print(tojson(dict(dex.empty_envelope(), status='error', errors=[message], reason=reason))) %}
  {% endif %}
  {% do exceptions.raise_compiler_error('dex (' ~ reason ~ '): ' ~ message) %}
{% endmacro %}


{# Prints an operation's envelope, as JSON or through `as_text`, and then fails if `fail_on` is met. #}
{% macro print_envelope(envelope, format, as_text) %}
  {% do print(tojson(envelope) if format == 'json' else (as_text(envelope.data) + dex.notes_text(envelope)) | join('\n')) %}
  {% if envelope.data.fail_on and envelope.data.fail_on.met %}
    {% do exceptions.raise_compiler_error('dex: a finding is ' ~ envelope.data.fail_on.severity ~ ' or worse, and `fail_on` is set.') %}
  {% endif %}
{% endmacro %}
