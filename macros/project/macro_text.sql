{# The only file that reads macro text, which `graph` does not hold. #}

{# {macro id: hash} for every macro that `ids` reach. dbt's and dex's own are left out, so that an
   upgrade of either is not drift. `known` remembers macros between calls. #}
{% macro macro_hashes(ids, known) %}
  {% set hashes = {} %}
  {% set queue = ids | list %}
  {% for id in queue if id not in hashes %}
    {% if id not in known %}
      {% set package, name = id.split('.', 2)[1:] %}
      {% set callable = context.get(package, {}).get(name) if package not in ['dbt', 'dex'] else none %}
      {% do known.update({id: {
        'hash': dex.digest(dex.canonical_code(callable.macro.macro_sql)),
        'text': callable.macro.macro_sql,
        'calls': callable.macro.depends_on.macros,
      } if callable else none}) %}
    {% endif %}
    {% if known[id] %}
      {% do hashes.update({id: known[id].hash}) %}
      {% do queue.extend(known[id].calls) %}
    {% endif %}
  {% endfor %}
  {{ return(dict(hashes | dictsort)) }}
{% endmacro %}
