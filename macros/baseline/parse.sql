{# The baseline in `text`. A file of another tool or of a newer dex is refused. So is a damaged one,
   unless `if_damaged` gives something to return in its place. #}
{% macro parse_baseline(text, if_damaged=none) %}
  {% set format, document = dex.baseline_format(), fromjson(text) %}
  {% if document is mapping and document.format != format.name %}
    {% do dex.refuse('configuration', '.dex/snapshot.json was written by ' ~ ('exmergo-dex-core' if 'schema_version' in document else 'another tool')
      ~ ', whose format dex does not read. Move the file away and take a new snapshot.') %}
  {% elif document is mapping and document.format_version is number and document.format_version > format.version %}
    {% do dex.refuse('configuration', '.dex/snapshot.json was written by a newer dex (format ' ~ document.format_version
      ~ '; this one reads ' ~ format.version ~ '). Upgrade dex.') %}
  {% endif %}

  {% set damage = dex.baseline_damage(text, document, format) %}
  {% if damage and if_damaged is not none %}
    {{ return(if_damaged) }}
  {% elif damage %}
    {% do dex.refuse('prerequisite', '.dex/snapshot.json is damaged: ' ~ damage ~ '. Restore it from git, or take a new snapshot after a good build.') %}
  {% endif %}

  {% set baseline = dict(document, relations={}, joins={}, nodes={}, definitions={}) %}
  {% for relation in document.relations %}
    {% do baseline.relations.update({relation.identifier: dict(relation, database=relation.get('database'), rows=relation.get('rows'), columns={})}) %}
  {% endfor %}
  {% for column in baseline.pop('columns') %}
    {% do baseline.relations[column.relation].columns.update({column.name: column}) %}
  {% endfor %}
  {% for section in ['joins', 'nodes', 'definitions'] %}
    {% do baseline[section].update(zip(document[section] | map(attribute='id'), document[section])) %}
  {% endfor %}
  {{ return(baseline) }}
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
  {% if not modules.re.match('\\d{4}-\\d\\d-\\d\\d', document.created_at) or dex.current_target() | reject('in', document.target) | list %}
    {{ return('its header is not as dex wrote it') }}
  {% endif %}
  {% for section, shape in format.sections.items() %}
    {% set records = document[section] %}
    {% if records.append is not defined or records | reject('mapping') | list %}
      {{ return('`' ~ section ~ '` is not a list of records') }}
    {% endif %}
    {% for key, kind in shape.required.items() if records | rejectattr(key, 'defined') | list or records | rejectattr(key, kind) | list %}
      {{ return('a record under `' ~ section ~ '` lacks `' ~ key ~ '`') }}
    {% endfor %}
  {% endfor %}
  {% if set(document.columns | map(attribute='relation')) != set(document.relations | map(attribute='identifier')) %}
    {{ return('its relations and its columns do not match') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
