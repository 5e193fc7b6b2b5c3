{# Names schemas by the `schema_naming` setting. dbt applies it only once the root project's own
   generate_schema_name calls it. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
  {%- set style = (var('dex', none) or {}).get('schema_naming', 'layered') -%}
  {%- set custom = (custom_schema_name or '') | trim -%}
  {%- if style not in ['layered', 'prod_only'] -%}
    {%- do exceptions.raise_compiler_error('vars.dex.schema_naming must be `layered` or `prod_only`.') -%}
  {%- elif not custom -%}
    {{ target.schema }}
  {%- elif style == 'layered' -%}
    {{ custom }}_{{ target.name }}
  {%- elif node.resource_type == 'seed' -%}
    {{ custom }}
  {%- elif target.name == 'prod' -%}
    {{ target.schema }}_{{ custom }}
  {%- else -%}
    {{ target.schema }}
  {%- endif -%}
{%- endmacro %}
