{# Forks whose stamp no longer holds. The dex command gives `survey.forks`: what each stamp would be today. #}
{% macro fork_findings(survey) %}
  {% set found = [] %}
  {% for node in survey.nodes.values() if node.meta.fork is mapping %}
    {% set stamp, now, place = node.meta.fork, (survey.forks or {}).get(node.id), node.identifier or node.name %}
    {% set original, advice = stamp.package ~ '.' ~ node.name, ' then run `dex mart refresh-fork ' ~ node.name ~ '`.' %}
    {% if 'forks' not in survey %}
      {% do survey.suppressed.update({'forks': 'An operation cannot read a disabled model: run `dex maintain verify`.'}) %}
    {% elif not now %}
      {% do found.append(dex.finding(
        'fork_original_changed', 'high', place, 'The original, ' ~ original ~ ', is gone. Take `fork` out of meta.dex to keep the model as your own.',
        {'before': stamp, 'after': none}, node=node.id,
      )) %}
    {% else %}
      {% set parts, keys = [], [] %}
      {% for key, words in [['sql_hash', 'SQL or macros'], ['contract_hash', 'contract']] if stamp.get(key) | string != now[key] %}
        {% do parts.append(words) %}
      {% endfor %}
      {% do found.append(dex.finding(
        'fork_original_changed', 'high', place,
        'The ' ~ parts | join(' and the ') ~ ' of ' ~ original ~ ' changed since the fork (version ' ~ stamp.version ~ ', now ' ~ now.version ~ '). Carry the change over,' ~ advice,
        {'before': stamp, 'after': now}, variant=[now.sql_hash, now.contract_hash], node=node.id,
      )) if parts %}
      {% for key in dict(stamp.identity or {}, **now.identity) if (stamp.identity or {}).get(key) != now.identity.get(key) %}
        {% do keys.append(key) %}
      {% endfor %}
      {% do found.append(dex.finding(
        'fork_identity_changed', 'high', place, 'The fork of ' ~ original ~ ' differs from its stamp in: ' ~ keys | join(', ') ~ '. If that is meant,' ~ advice,
        {'before': stamp.identity, 'after': now.identity}, variant=now.identity, node=node.id,
      )) if keys %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
