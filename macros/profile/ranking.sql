{# Gives each relation a `rank_score` from 0 to 1, from metadata: its size, how many others share its
   identifier columns, whether the project uses it, and its name. #}
{% macro rank_relations(survey) %}
  {% set holders = {} %}
  {% for relation in survey.relations.values() %}
    {% for name in relation.columns if name.lower().endswith(('_id', '_key', 'sku')) %}
      {% do holders.update({name | lower: holders.get(name | lower, 0) + 1}) %}
    {% endfor %}
  {% endfor %}
  {% for identifier, relation in survey.relations.items() %}
    {% set shared = [] %}
    {% for name in relation.columns if holders.get(name | lower, 0) > 1 %}
      {% do shared.append(name) %}
    {% endfor %}
    {% set rows, words = relation.get('row_estimate'), dex.name_words(relation.name) %}
    {% set size = 0.4 if rows is none else [(rows | string | length) / 8, 1] | min if rows else 0 %}
    {% set naming = 0 if modules.re.search('(^|_)(tmp|temp|scratch|test|old|bak|backup|copy)(_|\\d|$)', words)
      else 1 if modules.re.match('(fct|fact|dim|mart)_', words) else 0.6 %}
    {% set sharing = [shared | length / 3, 1] | min %}
    {% set score = 0.35 * size + 0.2 * sharing + 0.15 * (identifier in survey.owners) + 0.3 * naming %}
    {% do relation.update({'rank_score': dex.to_places(score * (1 if naming else 0.5), 4)}) %}
  {% endfor %}
{% endmacro %}
