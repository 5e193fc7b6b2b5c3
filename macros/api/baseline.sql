{# Where the baseline is kept, and the lines of the `.gitignore` and the `.gitattributes` that belong in `.dex/`. #}
{% macro baseline_store() %}
  {{ return({
    'in_table': dex.stores_in_table(),
    'place': dex.baseline_path(),
    'gitignore': dex.gitignore_lines(),
    'gitattributes': dex.gitattributes_lines(),
  }) }}
{% endmacro %}


{# The baseline in `text`. A file of another tool or of a newer dex is refused. So is a damaged one,
   unless `if_damaged` gives something to return in its place. #}
{% macro parse_baseline(text, if_damaged=none) %}
  {% set format, document = dex.baseline_format(), dex.parse_json(text) %}
  {% set why_foreign = dex.why_format_is_foreign(document, format) if document is mapping else none %}
  {% do dex.refuse('configuration', why_foreign) if why_foreign %}

  {% set damage = dex.baseline_damage(text, document, format) %}
  {% if damage and if_damaged is not none %}
    {{ return(if_damaged) }}
  {% elif damage %}
    {% set advice = 'Restore it from git, or take a new snapshot after a good build.' %}
    {% do dex.refuse('prerequisite', '.dex/snapshot.json is damaged: ' ~ damage ~ '. ' ~ advice) %}
  {% endif %}

  {% set baseline = dict(document, relations={}, joins={}, nodes={}, definitions={}) %}
  {% for record in document.relations %}
    {% set relation = dict(record, database=record.get('database'), rows=record.get('rows'), columns={}) %}
    {% do baseline.relations.update({relation.identifier: dex.with_series(relation, 'series_from_runs')}) %}
  {% endfor %}
  {% for column in baseline.pop('columns') %}
    {% set columns = baseline.relations[column.relation].columns %}
    {% do columns.update({column.name: dex.with_series(column, 'series_from_runs')}) %}
  {% endfor %}
  {% for section in ['joins', 'nodes', 'definitions'] %}
    {% do baseline[section].update(dict(zip(document[section] | map(attribute='id'), document[section]))) %}
  {% endfor %}
  {{ return(baseline) }}
{% endmacro %}


{# The text in the baseline's table; none if there is none. `place` is as for `baseline_place`. #}
{% macro read_baseline_table(place=none) %}
  {% set database, schema = dex.baseline_place(place) %}
  {% set catalog = dex.catalog_rows(database, [schema]) %}
  {% if 'baseline' not in catalog | map(attribute=2) | map('lower') %}
    {{ return(none) }}
  {% endif %}
  {% set table = dex.baseline_table(place) %}
  {% set newest = 'select max(generation) from ' ~ table ~ ' where piece = 0' %}
  {% set sql = 'select content from ' ~ table ~ ' where piece > 0 and generation = (' ~ newest ~ ') order by piece' %}
  {% set pieces = [] %}
  {% for row in dex.fetch_rows(sql) %}
    {% do pieces.append(row[0][1:-1]) %}
  {% endfor %}
  {{ return(pieces | join if pieces else none) }}
{% endmacro %}


{% macro write_baseline_table(lines, place=none) %}
  {% set table, dialect = dex.baseline_table(place), dex.dialect() %}
  {% set now = modules.datetime.datetime.now(modules.pytz.utc) %}
  {% set generation = dex.text_literal(now.strftime('g%Y%m%d%H%M%S%f')) %}

  {% set statements = dex.create_baseline_table_sql(place, dialect) %}
  {% do statements.extend(dex.insert_baseline_sql(table, generation, lines | join(' '))) %}
  {% do statements.append(dialect.prune % (table, 'generation < ' ~ generation)) if dialect.prune %}
  {% do statements.append(dialect.commit) if dialect.commit %}
  {% for sql in statements %}
    {% do dex.execute_sql(sql) %}
  {% endfor %}
{% endmacro %}
