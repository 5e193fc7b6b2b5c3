{# How an incremental model is compared with its full refresh, or {skipped: why it is not}.
     position      the time column or integer key that bounds the window, and `width`, the window's size
     identity      the columns that match rows: the `unique_key`, or else the row's own id and its position
     values        the columns compared under a `unique_key`, and `left_out`, the names of those that cannot be
     keeps_states  whether a row that changes is kept beside its earlier states
     version       with no key, a time column that tells one state of a row from another, or none
   The probes fill `bounds` and `counts`. #}
{% macro plan_increment(survey, node, relation, increment) %}
  {# A key says nothing of time, so its window is a number of values that is cheap to compare. #}
  {% set key_window = 100000 %}
  {% set config = node.raw.config %}
  {% set obstacle = dex.increment_obstacle(config, increment) %}
  {% if obstacle %}
    {{ return({'skipped': obstacle}) }}
  {% endif %}

  {% set stable, stamps = {}, [] %}
  {% for name, column in relation.columns.items() if name | lower in increment.columns %}
    {% if name | lower not in increment.unstable %}
      {% do stable.update({name: column}) %}
    {% elif column.family in ['date', 'timestamp', 'instant'] %}
      {% do stamps.append(name) %}
    {% endif %}
  {% endfor %}

  {% set key = [] %}
  {% for name in dex.unique_key_parts(config) %}
    {% set column = dex.find_column(relation, name) %}
    {% if not column %}
      {{ return({'skipped': 'its unique_key is not a list of its columns'}) }}
    {% elif column.name not in stable %}
      {{ return({'skipped': 'its unique_key has ' ~ column.name ~ ', which each run stamps anew, as in a log'}) }}
    {% endif %}
    {% do key.append(column) %}
  {% endfor %}
  {% if stamps and not key and not increment.filters_rows %}
    {{ return({'skipped': 'each run adds its rows under a new ' ~ stamps[0] ~ ', as in a log of states'}) }}
  {% endif %}

  {% set row_id = key or dex.own_id_columns(relation, stable) %}
  {% set time = dex.increment_time(survey, relation, stable) %}
  {% set position = time or row_id | selectattr('family', 'eq', 'integer') | first %}
  {% if not position %}
    {{ return({'skipped': 'it has no time column or integer key to bound a window. Set `meta.dex.time_column`'}) }}
  {% endif %}

  {% set identity = key or row_id + [position] %}
  {% set moves = dex.is_moving_time(position.name) if time else false %}
  {% set is_matched_by_position = position.name in identity | map(attribute='name') %}
  {% set values, left_out = dex.increment_values(config, relation, increment, key) %}
  {{ return({
    'label': 'rows of ' ~ node.name,
    'table': relation.sql,
    'position': position,
    'is_timed': time is not none,
    'width': node.settings.incremental_window_days if time else key_window,
    'identity': identity,
    'values': values,
    'left_out': left_out,
    'keeps_states': moves and is_matched_by_position,
    'version': none if key else dex.version_column(relation, increment),
    'rows_move': moves and not is_matched_by_position,
    'replaces_keys': key | length > 0 and config.incremental_strategy != 'append',
    'replaces_periods': config.incremental_strategy == 'insert_overwrite',
    'bounds': {},
    'counts': {},
  }) }}
{% endmacro %}


{# Why a full refresh says nothing of what the table should hold, or none. #}
{% macro increment_obstacle(config, increment) %}
  {% set hooks = (config['post-hook'] or []) | map(attribute='sql') | join('\n') %}
  {% if increment.unknown %}
    {{ return(increment.unknown) }}
  {% elif config.incremental_strategy == 'microbatch' %}
    {{ return('it is a microbatch model, which dbt builds one batch at a time') }}
  {% elif increment.reads_itself %}
    {{ return('it reads `this` outside `is_incremental()`') }}
  {% elif modules.re.search('(?is)\\b(delete\\s+from|update\\s.+\\sset|(merge|insert)\\s+into)\\b', hooks) %}
    {{ return('a post-hook changes rows') }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{% macro unique_key_parts(config) %}
  {% set key = config.unique_key or [] %}
  {{ return((key.split(',') if key is string else key) | map('trim') | list) }}
{% endmacro %}


{% macro own_id_columns(relation, columns) %}
  {% set found = [] %}
  {% for column in columns.values() if dex.is_identifier(column) and dex.names_own_rows(relation, column.name) %}
    {% do found.append(column) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}


{# A time by which a model may keep several states of one row: when the row changed, the day of the run, or a stamp
   that the next run looks at. #}
{% macro version_column(relation, increment) %}
  {% for column in relation.columns.values() if column.family in ['date', 'timestamp', 'instant'] %}
    {% set name = column.name | lower %}
    {% if name in increment.unstable %}
      {% set is_version = column.family == 'date' or name in increment.watermarks %}
    {% else %}
      {% set is_version = name in increment.columns and dex.is_moving_time(name) %}
    {% endif %}
    {% if is_version %}
      {{ return(column) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}


{# The model's time column among its `stable` ones, or none. #}
{% macro increment_time(survey, relation, stable) %}
  {% set declared = dex.declared_clock(survey, relation) %}
  {% if declared and declared.name in stable %}
    {{ return(declared) }}
  {% endif %}
  {# The choice is made before any scan, so that it can be priced: no column is known to have nulls. #}
  {% set candidates = {} %}
  {% for name, column in stable.items() %}
    {% do candidates.update({name: dict(column, nulls=0)}) %}
  {% endfor %}
  {% set clock = dex.choose_clock(survey, {'identifier': none, 'rows': 0, 'columns': candidates}) %}
  {{ return(stable[clock.column] if clock else none) }}
{% endmacro %}


{# [the columns whose values are compared under a key, the names of those that cannot be]. A column that the config
   keeps out of a merge is meant to stay as it was. #}
{% macro increment_values(config, relation, increment, key) %}
  {% set updated = dex.as_list(config.merge_update_columns or none) | map('lower') | list %}
  {% set frozen = dex.as_list(config.merge_exclude_columns or none) | map('lower') | list %}
  {% set values, left_out = [], [] %}
  {% for column in relation.columns.values() if key and column not in key %}
    {% set name = column.name | lower %}
    {% set is_repeatable = name in increment.columns and name not in increment.unstable + increment.carried %}
    {% set is_merged = name not in frozen and (name in updated or not updated) %}
    {% if is_repeatable and is_merged and column.family not in ['json', 'nested'] %}
      {% do values.append(dict(column)) %}
    {% else %}
      {% do left_out.append(column.name) %}
    {% endif %}
  {% endfor %}
  {{ return([values, left_out]) }}
{% endmacro %}
