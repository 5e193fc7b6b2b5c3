{# The baseline that a snapshot replaces without starting from it, as {baseline, warnings}. It is read for its flags
   of personal data, and is empty where dex cannot tell that there is one. #}
{% macro read_replaced_baseline() %}
  {% set text = dex.visible_baseline_text() %}
  {% if text is none %}
    {{ return({'baseline': {}, 'warnings': []}) }}
  {% endif %}
  {% set document = dex.parse_json(text) %}
  {% set is_foreign = document is mapping and dex.why_format_is_foreign(document, dex.baseline_format()) %}
  {% set baseline = {} if is_foreign else dex.parse_baseline(text, if_damaged={}) %}
  {% if is_foreign %}
    {% set problem = 'was written by another tool or a newer dex' %}
  {% elif not baseline %}
    {% set problem = 'was damaged' %}
  {% elif baseline.target != dex.current_target() %}
    {% set problem = 'was of another target' %}
  {% else %}
    {{ return({'baseline': baseline, 'warnings': []}) }}
  {% endif %}
  {% set warning = 'The baseline that this replaces ' ~ problem ~ ', so its flags of personal data may be lost.'
    ~ ' If the dex command wrote it, run `dex maintain snapshot` before you commit.' %}
  {{ return({'baseline': baseline, 'warnings': [warning]}) }}
{% endmacro %}


{% macro visible_baseline_text() %}
  {% set path = dex.project_root() ~ dex.baseline_path() %}
  {% if dex.stores_in_table() %}
    {{ return(dex.read_baseline_table()) }}
  {% elif dex.file_is_known_to_exist(path) %}
    {{ return(dex.read_file(path, dex.baseline_path() ~ ' cannot be read. Move it away, and run again.')) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}
