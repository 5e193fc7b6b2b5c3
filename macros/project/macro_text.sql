{# {macro id: hash} for every macro that `ids` reach. dbt's and dex's own are left out, so that an
   upgrade of either is not drift. `known` remembers macros between calls. #}
{% macro macro_hashes(ids, known) %}
  {% set hashes = {} %}
  {% set queue = ids | list %}
  {% for position in dex.positions() %}
    {% if position == queue | length %}{% break %}{% endif %}
    {% set id = queue[position] %}
    {% if id not in known %}
      {% set package, name = id.split('.', 2)[1:] %}
      {% set record = dex.macro_record(package, name) if package not in ['dbt', 'dex'] else none %}
      {% do known.update({id: {
        'hash': dex.digest(dex.canonical_code(record.macro_sql)),
        'text': record.macro_sql,
        'calls': record.depends_on.macros,
      } if record else none}) %}
    {% endif %}
    {% if known[id] and id not in hashes %}
      {% do hashes.update({id: known[id].hash}) %}
      {% do queue.extend(known[id].calls) %}
    {% endif %}
  {% endfor %}
  {{ return(dict(hashes | dictsort)) }}
{% endmacro %}
