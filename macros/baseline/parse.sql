{# Why this dex does not read the file, if another tool or a newer dex wrote it. #}
{% macro why_format_is_foreign(document, format) %}
  {% if document.format != format.name %}
    {% set writer = 'exmergo-dex-core' if 'schema_version' in document else 'another tool' %}
    {{ return(
      '.dex/snapshot.json was written by ' ~ writer ~ ', whose format dex does not read.'
      ~ ' Move the file away and take a new snapshot.'
    ) }}
  {% elif document.format_version is number and document.format_version > format.version %}
    {% set versions = 'format ' ~ document.format_version ~ '; this one reads ' ~ format.version %}
    {{ return('.dex/snapshot.json was written by a newer dex (' ~ versions ~ '). Upgrade dex.') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# What is wrong with the file, in words; none when it is whole. #}
{% macro baseline_damage(text, document, format) %}
  {% if document is not mapping %}
    {{ return(
      'it holds merge-conflict markers' if modules.re.search('(?m)^(<{7}|>{7})', text)
      else 'it is empty' if not text | trim
      else 'it is cut short, or is not valid JSON'
    ) }}
  {% endif %}
  {% for key, kind in format.header.items() if not [document[key]] | select(kind) | list %}
    {{ return('`' ~ key ~ '` is missing') }}
  {% endfor %}
  {% set has_date = modules.re.match('\\d{4}-\\d\\d-\\d\\d', document.created_at) %}
  {% set missing_target_keys = dex.current_target() | reject('in', document.target) | list %}
  {% if not has_date or missing_target_keys %}
    {{ return('its header is not as dex wrote it') }}
  {% endif %}
  {% for section, shape in format.sections.items() %}
    {% set records = document[section] %}
    {% if not dex.is_list(records) or records | reject('mapping') | list %}
      {{ return('`' ~ section ~ '` is not a list of records') }}
    {% endif %}
    {% for key, kind in shape.required.items() %}
      {% if records | rejectattr(key, 'defined') | list or records | rejectattr(key, kind) | list %}
        {{ return('a record under `' ~ section ~ '` lacks `' ~ key ~ '`') }}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% if set(document.columns | map(attribute='relation')) != set(document.relations | map(attribute='identifier')) %}
    {{ return('its relations and its columns do not match') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
