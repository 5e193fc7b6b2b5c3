{# Whom to tell of a finding: the owners of the node where it stands, and then those of the `exposures` that it reaches.
   Each is {name, email, slack_id, owns}, where `owns` has the names of those nodes. #}
{% macro owners_of(survey, finding, exposures) %}
  {% set nodes = [] %}
  {% for id in dex.starting_nodes(survey, finding) | unique %}
    {% do nodes.append(survey.nodes[id]) %}
  {% endfor %}
  {% if exposures %}
    {% set every_exposure = survey.nodes.values() | selectattr('kind', 'eq', 'exposure') %}
    {% do nodes.extend(every_exposure | selectattr('name', 'in', exposures)) %}
  {% endif %}

  {% set owners = {} %}
  {% for node in nodes %}
    {% for person in dex.declared_owners(node.raw) %}
      {% set owner = owners.setdefault(person.values() | select | first, dict(person, owns=[])) %}
      {% do owner.update({'email': owner.email or person.email, 'slack_id': owner.slack_id or person.slack_id}) %}
      {% do owner.owns.append(node.name) if node.name not in owner.owns %}
    {% endfor %}
  {% endfor %}
  {{ return(owners.values() | list) }}
{% endmacro %}


{# A node's owners from its meta, from an exposure's own `owner`, and from its group. #}
{% macro declared_owners(raw) %}
  {% set meta = dex.meta_of(raw) %}
  {% set given = [meta.get('owner'), meta.get('owners'), raw.get('owner')] %}
  {% set group_name = (raw.config or {}).get('group') or raw.get('group') %}
  {% for group in graph.get('groups', {}).values() if group.name == group_name %}
    {% do given.append(group.owner) %}
  {% endfor %}
  {{ return(dex.people_in(given)) }}
{% endmacro %}


{# [{name, email, slack_id}] from a text, a mapping, or a list of either. #}
{% macro people_in(given) %}
  {% set people = [] %}
  {% if given is mapping %}
    {% set emails = given.get('email') | join(', ') if dex.is_list(given.get('email')) else given.get('email') %}
    {% set name = given.get('name') or given.get('team') or given.get('slack') %}
    {% set person = {} %}
    {% for key, value in [('name', name), ('email', emails), ('slack_id', given.get('slack_id'))] %}
      {% do person.update({key: value | string if value else none}) %}
    {% endfor %}
    {% do people.append(person) if person.values() | select | list %}
  {% elif given is string %}
    {% do people.append({'name': given | trim, 'email': none, 'slack_id': none}) if given | trim %}
  {% elif given is sequence %}
    {% for one in given %}
      {% do people.extend(dex.people_in(one)) %}
    {% endfor %}
  {% endif %}
  {{ return(people) }}
{% endmacro %}
