{# The vars and environment variables that a model's code reads, as {name: hash of its value}. One that is not set
   is left out, since its default is part of the code. `codes` are the model's, and its macros'. #}
{% macro variable_hashes(package, codes, known_vars) %}
  {% set text = codes | select('string') | join(' ') %}
  {% if 'var' not in text %}
    {{ return({}) }}
  {% endif %}
  {% set code = modules.re.sub('(?s)\\{#.*?#\\}', '', text) | replace('"', "'") %}
  {% set values = dex.vars_of_package(package, code, known_vars) %}

  {% set hashes = {} %}
  {% for name in dex.vars_read(code, values) | sort %}
    {% do hashes.update({name: dex.digest(toyaml(values[name], sort_keys=true))}) %}
  {% endfor %}
  {% for name in dex.environment_read(code) | sort if env_var(name, '') %}
    {% do hashes.update({'$' ~ name: dex.digest(env_var(name))}) %}
  {% endfor %}
  {{ return(hashes) }}
{% endmacro %}


{# The names among `values` that the code passes to `var`. A name may reach that call as an argument of a macro, or
   be put together from a prefix. #}
{% macro vars_read(code, values) %}
  {% set re = modules.re %}
  {% set names = re.findall("\\bvar\\s*\\(\\s*'([^']*)'\\s*[,)]", code) | list %}
  {% if re.search("\\bvar\\s*\\(\\s*\\w", code) %}
    {% do names.extend(re.findall("(?<=')[\\w.-]+(?=')", code)) %}
  {% endif %}
  {% for prefix in re.findall("\\bvar\\s*\\(\\s*'([^']+)'\\s*[~+]", code) %}
    {% for name in values if name.startswith(prefix) %}
      {% do names.append(name) %}
    {% endfor %}
  {% endfor %}
  {{ return(names | select('in', values) | unique(case_sensitive=true) | list) }}
{% endmacro %}


{# Variables that differ on every run, such as a job's id, stamp a row and are no change to a model. #}
{% macro environment_read(code) %}
  {% set per_run = '(?i)secret|(^|_)(run|job|build|invocation|pr|sha|commit|user|username|date|time|timestamp)(_|$)' %}
  {% set names = [] %}
  {% for name in modules.re.findall("\\benv_var\\s*\\(\\s*'([^']*)'\\s*[,)]", code) %}
    {% do names.append(name) if not modules.re.search(per_run, name) %}
  {% endfor %}
  {{ return(names | unique(case_sensitive=true) | list) }}
{% endmacro %}
