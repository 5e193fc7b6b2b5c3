{# Trino casts no array, map or row to text, so those go through JSON. #}
{% macro trino__dex_dialect() %}
  {{ return(dict(
    dex.default__dex_dialect(),
    float='cast(%s as double)',
    timestamp='cast(%s as timestamp(6))',
    utc="cast(%s at time zone 'UTC' as timestamp(6))",
    nested_text='json_format(cast(%s as json))',
    distinct_estimate='approx_distinct(%s)',
    matches="regexp_like(%s, '%s')",
    days="date_diff('day', cast(%(start)s as date), cast(%(end)s as date))",
    hash='lower(to_hex(md5(to_utf8(%s))))',
    counts="array_join(array_agg('\"' || cast(label as varchar) || '\":' || cast(n as varchar)), ',')",
    row={'open': 'array_join(array[', 'value': 'cast(%s as varchar)', 'separator': ', ', 'close': "], '|', '')"},
    prune=none,
    batch=12,
  )) }}
{% endmacro %}


{% macro trino__dex_catalog_rows(database, schemas) %}
  {{ return(dex.default__dex_catalog_rows(database, schemas) if dex.has_database(database, 'show catalogs') else []) }}
{% endmacro %}


{% macro trino__dex_scratch_sql() %}
  {{ return(dict(
    dex.own_scratch_schema(),
    hash='cast(from_big_endian_64(xxhash64(to_utf8(json_format(cast(row(%s) as json))))) as decimal(38, 0))',
    hashes_text=true,
  )) }}
{% endmacro %}
