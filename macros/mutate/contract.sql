{# An enforced contract as {columns, violations}; else none. A violation is the end of a SELECT
   that gives rows where the warehouse would refuse to build it. #}
{% macro read_contract(job, raw) %}
  {% if not raw.config.contract.enforced or raw.config.materialized == 'ephemeral' %}
    {{ return(none) }}
  {% endif %}
  {% set constraints, violations = raw.constraints | list, [] %}
  {% for column in raw.columns.values() %}
    {% for constraint in column.constraints %}
      {% do constraints.append(dict(constraint, columns=[adapter.quote(column.name) if column.quote else column.name])) %}
    {% endfor %}
  {% endfor %}
  {% for constraint in constraints if constraint.type in job.scratch.enforces and raw.config.materialized != 'view' %}
    {% do violations.extend(dex.constraint_violations(constraint)) %}
  {% endfor %}
  {{ return({'columns': raw.columns, 'violations': violations}) }}
{% endmacro %}


{% macro constraint_violations(constraint) %}
  {% set type, columns, tails = constraint.type, constraint.columns or [], [] %}
  {% set keys, filled = columns | join(', '), columns | join(' is not null and ') ~ ' is not null' %}
  {% do tails.append('where not (' ~ filled ~ ')') if type in ['not_null', 'primary_key'] and columns %}
  {% do tails.append('where ' ~ filled ~ ' group by ' ~ keys ~ ' having count(*) > 1') if type in ['unique', 'primary_key'] and columns %}
  {% do tails.append('where not (' ~ constraint.expression ~ ')') if type == 'check' and constraint.expression %}
  {% if type == 'foreign_key' %}
    {% set spelt = modules.re.fullmatch('(?s)(.*)\\((.*)\\)\\s*', constraint.expression or '') %}
    {% set parent, parent_keys = [dex.render_argument(constraint.to), constraint.to_columns | join(', ')] if constraint.to else spelt.groups() if spelt else ['', ''] %}
    {% do tails.append('where ' ~ filled ~ ' and (' ~ keys ~ ') not in (select ' ~ parent_keys ~ ' from ' ~ parent ~ ')') if parent_keys %}
  {% endif %}
  {{ return(tails) }}
{% endmacro %}


{# A SELECT that gives rows when a stand-in breaks its model's contract. Types are compared as dbt compares them. #}
{% macro contract_sql(owner) %}
  {% set contract, selects = owner.contract, [] %}
  {% if 'declared' not in contract %}
    {% set is_typed = contract.columns and not contract.columns.values() | rejectattr('data_type') | list %}
    {% do contract.update({'declared': dex.contract_types(dbt.get_empty_schema_sql(contract.columns)) if is_typed else none}) %}
  {% endif %}
  {% set matches = dex.contract_types('select * from ' ~ owner.scratch) == contract.declared %}
  {% for tail in (contract.violations if matches else []) %}
    {% do selects.append('select 1 as broken from ' ~ owner.scratch ~ ' ' ~ tail) %}
  {% endfor %}
  {{ return((selects + ['select 1 as broken' ~ (' where 1 = 0' if matches else '')]) | join('\nunion all\n')) }}
{% endmacro %}


{% macro contract_types(sql) %}
  {{ return(dbt.format_columns(dbt.get_column_schema_from_query(sql)) | map(attribute='formatted') | sort) }}
{% endmacro %}
