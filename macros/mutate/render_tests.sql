{# Without Python there is no compiled SQL. The operation reads the built model, and renders its tests here. #}
{% macro render_subject(job, subject) %}
  {% set survey = job.survey %}
  {% set node = survey.nodes[subject.id] %}
  {% if not node.identifier %}
    {% do survey.suppressed.update({subject.name: 'It is ephemeral, which needs the dex command.'}) %}
  {% elif node.identifier not in survey.relations %}
    {% do survey.suppressed.update({subject.name: 'It is not built. Run `dbt build` first.'}) %}
  {% else %}
    {% do subject.update({'select': 'select * from ' ~ node.raw.relation_name}) %}
    {% for test in subject.tests %}
      {% do dex.render_subject_test(survey, subject, test) %}
    {% endfor %}
  {% endif %}
{% endmacro %}


{# Gives the test its `sql`, or lists it as excluded. #}
{% macro render_subject_test(survey, subject, test) %}
  {% set raw = graph.nodes[test.id] %}
  {% set absent = [] %}
  {% for id in test.parents if id in survey.nodes %}
    {% set parent = survey.nodes[id] %}
    {% do absent.append(parent.name) if not parent.external and parent.identifier not in survey.relations %}
  {% endfor %}
  {% if absent %}
    {% do dex.exclude_test(subject, test, 'skipped', 'It reads ' ~ dex.listed(absent) ~ ', which has no relation.') %}
  {% elif modules.re.search('\\{[{%][^}]*\\bthis\\b', raw.raw_code) %}
    {% do dex.exclude_test(subject, test, 'skipped', 'It uses `this`, which needs the dex command.') %}
  {% else %}
    {% set guard = dex.begin_write_guard() %}
    {% set sql = dex.render_generic_test(raw) if raw.get('test_metadata') else render(raw.raw_code) %}
    {% do dex.end_write_guard(guard) %}
    {% if guard.has_skipped %}
      {% set reason = 'Its Jinja sends what may be a write, which dex skipped. Judging it needs the dex command.' %}
      {% do dex.exclude_test(subject, test, 'skipped', reason) %}
    {% else %}
      {% do test.update({'sql': sql}) %}
    {% endif %}
  {% endif %}
{% endmacro %}


{% macro render_generic_test(raw) %}
  {% set arguments = {} %}
  {% for key, value in raw.test_metadata.kwargs.items() %}
    {% do arguments.update({key: value if key == 'column_name' else dex.render_argument(value)}) %}
  {% endfor %}
  {% if raw.config.where %}
    {% set filtered = 'select * from ' ~ arguments.model ~ ' where ' ~ raw.config.where %}
    {% do arguments.update({'model': '(' ~ filtered ~ ') dbt_subquery'}) %}
  {% endif %}
  {% set name = 'test_' ~ raw.test_metadata.name %}
  {% for id in raw.depends_on.macros if id.endswith('.' ~ name) %}
    {{ return(context[id.split('.')[1]][name](**arguments) | string) }}
  {% endfor %}
{% endmacro %}


{# As dbt renders a test's argument: one expression gives its value, so that `ref('a')` is a relation. #}
{% macro render_argument(value) %}
  {% if value is string %}
    {% set bare_call = '\\s*((?:env_var|ref|var|source|doc)\\s*\\(.+\\))\\s*' %}
    {% set one_expression = '\\{\\{-?((?:(?!\\}\\}).)*?)-?\\}\\}' %}
    {% set found = modules.re.fullmatch(bare_call ~ '|' ~ one_expression, value) %}
    {% if not found %}
      {{ return(render(value)) }}
    {% endif %}
    {% set held = context.setdefault('dex_rendered', []) %}
    {% do render('{' ~ '% do dex_rendered.append(' ~ (found[1] or found[2]) ~ ') %' ~ '}') %}
    {{ return(held.pop()) }}
  {% elif value is not sequence %}
    {{ return(value) }}
  {% endif %}
  {% set items = [] %}
  {% for item in (value.values() if value is mapping else value) %}
    {% do items.append(dex.render_argument(item)) %}
  {% endfor %}
  {{ return(dict(zip(value, items)) if value is mapping else items) }}
{% endmacro %}
