{# An enforced contract as {columns, violations}; else none. A violation is the end of a SELECT
   that gives rows where the warehouse would refuse to build it. #}
{% macro read_contract(job, raw) %}
  {% if not raw.config.contract.enforced or raw.config.materialized == 'ephemeral' %}
    {{ return(none) }}
  {% endif %}
  {% set constraints = raw.constraints | list %}
  {% for column in raw.columns.values() %}
    {% set name = adapter.quote(column.name) if column.quote else column.name %}
    {% for constraint in column.constraints %}
      {% do constraints.append(dict(constraint, columns=[name])) %}
    {% endfor %}
  {% endfor %}
  {% set violations = [] %}
  {% for constraint in constraints if constraint.type in job.scratch.enforces and raw.config.materialized != 'view' %}
    {% do violations.extend(dex.constraint_violations(constraint)) %}
  {% endfor %}
  {{ return({'columns': raw.columns, 'violations': violations}) }}
{% endmacro %}


{% macro constraint_violations(constraint) %}
  {% set columns = constraint.columns or [] %}
  {% set keys = columns | join(', ') %}
  {% set filled = columns | join(' is not null and ') ~ ' is not null' %}
  {% set tails = [] %}
  {% if columns and constraint.type in ['not_null', 'primary_key'] %}
    {% do tails.append('where not (' ~ filled ~ ')') %}
  {% endif %}
  {% if columns and constraint.type in ['unique', 'primary_key'] %}
    {% do tails.append('where ' ~ filled ~ ' group by ' ~ keys ~ ' having count(*) > 1') %}
  {% endif %}
  {% if constraint.type == 'check' and constraint.expression %}
    {% do tails.append('where not (' ~ constraint.expression ~ ')') %}
  {% endif %}
  {% if constraint.type == 'foreign_key' %}
    {% set parent, parent_keys = dex.foreign_key_target(constraint) %}
    {% if parent_keys %}
      {% set known = 'select ' ~ parent_keys ~ ' from ' ~ parent %}
      {% do tails.append('where ' ~ filled ~ ' and (' ~ keys ~ ') not in (' ~ known ~ ')') %}
    {% endif %}
  {% endif %}
  {{ return(tails) }}
{% endmacro %}


{# [relation, columns] as SQL, from `to` and `to_columns`, or from an expression such as `orders (id)`. #}
{% macro foreign_key_target(constraint) %}
  {% if constraint.to %}
    {{ return([dex.render_argument(constraint.to), constraint.to_columns | join(', ')]) }}
  {% endif %}
  {% set found = modules.re.fullmatch('(?s)(.*)\\((.*)\\)\\s*', constraint.expression or '') %}
  {{ return(found.groups() if found else ['', '']) }}
{% endmacro %}


{# A SELECT that gives rows when a stand-in breaks its model's contract. Types are compared as dbt compares them. #}
{% macro contract_sql(owner) %}
  {% set contract = owner.contract %}
  {% if 'declared' not in contract %}
    {% set is_typed = contract.columns and not contract.columns.values() | rejectattr('data_type') | list %}
    {% set declared = dex.contract_types(dbt.get_empty_schema_sql(contract.columns)) if is_typed else none %}
    {% do contract.update({'declared': declared}) %}
  {% endif %}
  {% if dex.contract_types('select * from ' ~ owner.scratch) != contract.declared %}
    {{ return('select 1 as broken') }}
  {% endif %}
  {% set selects = [] %}
  {% for tail in contract.violations %}
    {% do selects.append('select 1 as broken from ' ~ owner.scratch ~ ' ' ~ tail) %}
  {% endfor %}
  {{ return(selects | join('\nunion all\n') or 'select 1 as broken from ' ~ owner.scratch ~ ' where 1 = 0') }}
{% endmacro %}


{% macro contract_types(sql) %}
  {{ return(dbt.format_columns(dbt.get_column_schema_from_query(sql)) | map(attribute='formatted') | sort) }}
{% endmacro %}
