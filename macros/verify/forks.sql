{% macro forks_rule() %}
  {{ return({
    'axis': 'verify',
    'judges': ['fork_findings'],
    'findings': {
      'fork_original_changed': {
        'example': 'The package fixed the SQL of a model that you [forked](marts.md#forks)',
        'severity': 'High: the fix has not reached you',
        'advice': 'Carry it over, then `dex mart refresh-fork`.',
      },
      'fork_identity_changed': {
        'example': 'A fork became a view, or got another parent',
        'severity': 'High: the package\'s other models rely on it',
        'advice': 'Undo it, or `dex mart refresh-fork`.',
      },
    },
  }) }}
{% endmacro %}


{# Forks whose stamp no longer holds. The dex command gives `survey.forks`: what each stamp would be today. #}
{% macro fork_findings(survey) %}
  {% set found = [] %}
  {% for node in survey.nodes.values() if node.meta.fork is mapping %}
    {% if 'forks' not in survey %}
      {% do survey.suppressed.update({
        'forks': 'An operation cannot read a disabled model: run `dex maintain verify`.',
      }) %}
    {% elif not survey.forks.get(node.id) %}
      {% do found.append(dex.lost_original(node)) %}
    {% else %}
      {% do found.extend(dex.changed_original(node, survey.forks[node.id])) %}
      {% do found.extend(dex.changed_fork_identity(node, survey.forks[node.id])) %}
    {% endif %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{% macro lost_original(node) %}
  {% set detail = 'The original, ' ~ dex.original_name(node) ~ ', is gone.'
    ~ ' Take `fork` out of meta.dex to keep the model as your own.' %}
  {% set data = {'before': node.meta.fork, 'after': none} %}
  {{ return(dex.finding('fork_original_changed', 'high', node.identifier or node.name, detail, data, node=node.id)) }}
{% endmacro %}


{% macro changed_original(node, now) %}
  {% set stamp, parts = node.meta.fork, [] %}
  {% do parts.append('SQL or macros') if stamp.get('sql_hash') | string != now.sql_hash %}
  {% do parts.append('contract') if stamp.get('contract_hash') | string != now.contract_hash %}
  {% if not parts %}
    {{ return([]) }}
  {% endif %}
  {% set detail = 'The ' ~ parts | join(' and the ') ~ ' of ' ~ dex.original_name(node) ~ ' changed since the fork'
    ~ ' (version ' ~ stamp.version ~ ', now ' ~ now.version ~ ').'
    ~ ' Carry the change over, then run `dex mart refresh-fork ' ~ node.name ~ '`.' %}
  {{ return([dex.finding(
    'fork_original_changed', 'high', node.identifier or node.name, detail, {'before': stamp, 'after': now},
    variant=[now.sql_hash, now.contract_hash], node=node.id,
  )]) }}
{% endmacro %}


{% macro changed_fork_identity(node, now) %}
  {% set stamped = node.meta.fork.identity %}
  {% set keys = dex.changed_keys(stamped or {}, now.identity) %}
  {% if not keys %}
    {{ return([]) }}
  {% endif %}
  {% set detail = 'The fork of ' ~ dex.original_name(node) ~ ' differs from its stamp in: ' ~ keys | join(', ') ~ '.'
    ~ ' If that is meant, then run `dex mart refresh-fork ' ~ node.name ~ '`.' %}
  {{ return([dex.finding(
    'fork_identity_changed', 'high', node.identifier or node.name, detail, {'before': stamped, 'after': now.identity},
    variant=now.identity, node=node.id,
  )]) }}
{% endmacro %}


{% macro original_name(node) %}
  {{ return(node.meta.fork.package ~ '.' ~ node.name) }}
{% endmacro %}
