{# A config that reads the clock or the run's id has another value at each parse. It is known by what the user wrote,
   and by its value with the parts that move left out. #}

{# {key: a hash that holds from parse to parse}, for those of a node's config `keys` that may read the clock.
   `codes` are the node's code, and its macros'. #}
{% macro clock_config_hashes(raw, keys, codes) %}
  {% set re = modules.re %}
  {% set clock = '\\b(run_started_at|invocation_id|thread_id)\\b|\\.\\s*(now|utcnow|today)\\s*\\(' %}
  {% set names_of_days = '\\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\\b' %}
  {% set names_of_months = '\\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\b' %}
  {% set moving_parts = '(?i)[0-9a-f]{8}([-_]?[0-9a-f]{4}){4}[0-9a-f]{8}|\\d+(\\.\\d+)?|'
    ~ names_of_days ~ '|' ~ names_of_months %}
  {% set hashes = {} %}
  {# `materialized` is the only key that most nodes have, so passing it by keeps this quick. #}
  {% for key in keys if key != 'materialized' %}
    {% set value = tojson(raw.config[key], sort_keys=true) %}
    {% set still_parts = re.sub(moving_parts, '0', value) %}
    {% if still_parts != value %}
      {% set written = dex.config_sources(raw, key, value) %}
      {% set readable = (written + codes) | select('string') | join(' ') %}
      {% if written and re.search(clock, readable) %}
        {% do hashes.update({key: dex.digest(still_parts ~ written | join(' '))}) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(hashes) }}
{% endmacro %}


{# What the user wrote for a config, in each place where that is Jinja which a parse evaluates. #}
{% macro config_sources(raw, key, value) %}
  {% set sources = dex.computed_arguments(raw.raw_code, key) %}
  {# dbt renders a hook from YAML only when it runs. #}
  {% if not key.endswith('hook') %}
    {% for setting in [raw.get('unrendered_config', {}).get(key), dex.property_config(raw, key, value)] %}
      {# In a list, dbt 1.12 puts what it rendered after what was written. #}
      {% for item in (setting if dex.is_list(setting) else [setting]) %}
        {% set text = tojson(item, sort_keys=true) %}
        {% do sources.append(text) if '{{' in text or '{%' in text %}
      {% endfor %}
    {% endfor %}
  {% endif %}
  {{ return(sources) }}
{% endmacro %}


{# The expressions that `config(...)` calls give for a key, without their layout. Plain literals are left out. #}
{% macro computed_arguments(code, key) %}
  {% set re = modules.re %}
  {% set literal = "'(?:[^'\\\\]|\\\\.)*'|\"(?:[^\"\\\\]|\\\\.)*\"" %}
  {% set name = re.sub('[-_](?=hook)', '[-_]', key) %}
  {% set opening = '[(,{]\\s*(?:' ~ name ~ '\\s*=|[\'"]' ~ name ~ '[\'"]\\s*[:,])' %}
  {% set code = re.sub('(?s)\\{#.*?#\\}', '', code) %}
  {% set found = [] %}
  {% for rest in dex.texts_after(opening, code) %}
    {% set tokens = dex.first_argument(re.findall('(?s)' ~ literal ~ '|\\w+|\\S', rest)) %}
    {% set expression = tokens | join(' ') %}
    {% set is_computed = re.search('[^\\W\\d]', re.sub('(?s)' ~ literal, '', expression)) %}
    {% do found.append(expression | replace('"', "'")) if is_computed %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# The tokens before the comma or the bracket that ends an argument. #}
{% macro first_argument(tokens) %}
  {% set brackets = namespace(depth=0) %}
  {% for token in tokens %}
    {% if brackets.depth == 0 and token in [',', ')', '}'] %}
      {{ return(tokens[:loop.index0]) }}
    {% elif token in ['(', '[', '{'] %}
      {% set brackets.depth = brackets.depth + 1 %}
    {% elif token in [')', ']', '}'] %}
      {% set brackets.depth = brackets.depth - 1 %}
    {% endif %}
  {% endfor %}
  {{ return(tokens) }}
{% endmacro %}


{# A config as the node's properties file has it, or none. dbt keeps only what it rendered from there, so the file
   is read, but only for a value that looks like a time or an id. #}
{% macro property_config(raw, key, value) %}
  {% set is_suspect = modules.re.search('\\d{4}|[0-9a-f]{8}-', value) %}
  {% set is_rendered = raw.get('unrendered_config', {}).get(key) == raw.config[key] %}
  {% if not (is_suspect and is_rendered and raw.patch_path and raw.package_name == project_name) %}
    {{ return(none) }}
  {% endif %}
  {% set path = raw.patch_path.split('://')[-1] %}
  {% set properties = fromyaml(dex.read_file(dex.project_root() ~ path, path ~ ' cannot be read.') or '{}') or {} %}
  {% for entry in properties.get(raw.resource_type ~ 's') or [] if entry.name == raw.name %}
    {{ return((entry.config or {}).get(key)) }}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
