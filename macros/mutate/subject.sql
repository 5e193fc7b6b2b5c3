{# A model to mutate, with the `readers` below it to rebuild and the `tests` that read any of them.
   The caller fills in each one's SQL, and may add `units` and `sql_mutants`. #}
{% macro open_subject(job, node) %}
  {% set below = dex.rebuilt_below(job, node) if job.downstream.enabled else [] %}
  {% set subject = dex.stand_in(job, node, []) %}
  {% do subject.update({
    'path': node.raw.original_file_path | replace('\\', '/'),
    'source': node.raw.raw_code,
    'readers': [],
    'tests': [],
    'units': [],
    'sql_mutants': [],
    'mutants': [],
    'excluded': [],
  }) %}
  {% for id in below if job.survey.nodes[id].identifier %}
    {% do subject.readers.append(dex.stand_in(job, job.survey.nodes[id], [subject] + subject.readers)) %}
  {% endfor %}
  {% for id, test in graph.nodes | dictsort if test.resource_type == 'test' %}
    {% set parents = test.depends_on.nodes %}
    {% set downstream = parents | select('in', below) | first is defined %}
    {% if downstream or node.id in parents %}
      {% set entry = {'id': id, 'name': test.name, 'config': test.config, 'parents': parents} %}
      {% do subject.tests.append(dict(entry, downstream=downstream)) %}
    {% endif %}
  {% endfor %}
  {{ return(subject) }}
{% endmacro %}


{# A model and the scratch relation that stands in for it. That has the model's own name where it can,
   since SQL may use the name as an alias. #}
{% macro stand_in(job, node, others) %}
  {% set is_shared = node.raw.alias | lower in others | map(attribute='alias') | map('lower') %}
  {% set taken = is_shared or dex.would_hide_a_relation(job, node) %}
  {% set alias = node.raw.alias ~ ('_' ~ others | length if taken else '') %}
  {% set dialect = job.survey.dialect %}
  {% set is_read_in_capitals = dialect.upper_cases_names and (node.raw.relation_name or '')[-1:] != dialect.quote %}
  {% set name = dex.quote_name(dialect, alias | upper if is_read_in_capitals else alias) %}
  {% set scratch = job.scratch.schema ~ '.' ~ name %}
  {{ return({
    'id': node.id,
    'name': node.name,
    'alias': alias,
    'scratch': scratch,
    'swap': [node.raw.relation_name, scratch],
    'kind': 'view' if node.raw.config.materialized == 'view' else 'table',
    'contract': dex.read_contract(job, node.raw),
  }) }}
{% endmacro %}


{# Whether a scratch relation of this model's name would hide another relation from the views that read it. #}
{% macro would_hide_a_relation(job, node) %}
  {% for relation in job.survey.relations.values() if relation.schema | lower == job.scratch.hides %}
    {% if relation.name | lower == node.raw.alias | lower and relation.identifier != node.identifier %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}


{# The ids of the models below `node` that a SELECT can rebuild, parents first. #}
{% macro rebuilt_below(job, node) %}
  {% set nodes, queue, depths = job.survey.nodes, [node.id], [] %}
  {% for id in queue %}
    {% for child in nodes[id].children if child not in queue and nodes[child].kind in ['model', 'snapshot'] %}
      {% if nodes[child].kind == 'model' and nodes[child].raw.language == 'sql' %}
        {% do queue.append(child) %}
        {% do depths.append([dex.reachable(nodes, [child], 'parents') | length, child]) %}
      {% else %}
        {% set reason = 'A snapshot or a Python model is not rebuilt from a mutant.' %}
        {% do job.survey.suppressed.update({'tests below ' ~ nodes[child].name: reason}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(depths | sort | map('last') | list) }}
{% endmacro %}


{# `sql` reading the scratch relations in place of the subject and its readers. #}
{% macro redirected(subject, sql) %}
  {% set text = namespace(sql=sql) %}
  {% for name, scratch in ([subject] + subject.readers) | map(attribute='swap') if name in text.sql %}
    {% set whole_name = '(?<![\\w."`])' ~ modules.re.escape(name) ~ '(?!\\w)' %}
    {% set text.sql = modules.re.sub(whole_name, scratch.replace('\\', '\\\\'), text.sql) %}
  {% endfor %}
  {{ return(text.sql) }}
{% endmacro %}


{% macro exclude_test(subject, test, status, reason) %}
  {% do subject.excluded.append({'name': test.name, 'status': status, 'reason': reason}) %}
{% endmacro %}
