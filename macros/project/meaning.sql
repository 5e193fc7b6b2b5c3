{# {column name: its `meta.dex`}. #}
{% macro column_meanings(node) %}
  {% set found = {} %}
  {% for name, column in node.raw.get('columns', {}).items() %}
    {% set own = (column.get('config') or {}).get('meta', {}).get('dex') or (column.get('meta') or {}).get('dex') %}
    {% do found.update({name: own}) if own is mapping %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A node's declaration as {field: hash}, for the baseline. Descriptions and the population's wording are left out. #}
{% macro declaration_hashes(node) %}
  {% set fields = {} %}
  {% if node.meta %}
    {% do fields.update({
      'grain': dex.as_list(node.meta.grain) | sort,
      'population': (node.meta.population or {}).get('filters'),
    }) %}
  {% endif %}
  {% for assumption in node.meta.assumptions or [] %}
    {% do fields.update({'assumption on ' ~ assumption.decision: assumption.get('chosen') | string}) %}
  {% endfor %}
  {% for name, meaning in dex.column_meanings(node).items() %}
    {% for key in ['role', 'references', 'null_rule', 'aggregation', 'additivity', 'unit'] %}
      {% do fields.update({name ~ '.' ~ key: meaning.get(key)}) %}
    {% endfor %}
  {% endfor %}
  {% set hashes = {} %}
  {% for key, value in fields | dictsort if value %}
    {% do hashes.update({key: dex.digest(value | string)}) %}
  {% endfor %}
  {{ return(hashes) }}
{% endmacro %}
