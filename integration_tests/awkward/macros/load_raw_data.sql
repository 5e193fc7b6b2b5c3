{% macro load_raw_data() %}
  {% set duckdb = target.type == 'duckdb' %}
  {% call statement(auto_begin=true) %}
    create schema "Raw Data";

    create table "Raw Data"."Odd Names" as
    select
      n as "OrderID",
      n % 3 as "from",
      date '2021-01-01' + cast(n as integer) as "Order Date",
      'x' || n % 2 as "Größe",
      n * 3 as "say ""hi"" it's",
      n * 5 as "{{ '{{ 1 / 0 }}' }}",
      n * 7 as "100% [b]a|b",
      n % 2 as "items"
    from generate_series(1, 200) as t (n);

    create table "Raw Data".extremes as
    select
      n as id,
      cast('99999999999999999999999999999999999999' as decimal(38, 0)) - n as huge,
      cast(9223372036854775807 as bigint) as largest,
      cast(case n % 4 when 0 then 'NaN' when 1 then 'Infinity' when 2 then '-Infinity' else '1.5' end as float8) as odd,
      case when n > 5 then date '9999-12-31' else date '2021-01-01' end as valid_to,
      case when n > 5 then cast('infinity' as timestamp) else timestamp '2021-01-01' end as seen_at,
      cast('2021-01-01 10:00:00+02' as timestamptz) as zoned_at,
      case n % 2 when 0 then 'null' else '007' end as word,
      cast(null as integer) as nothing,
      n % 2 = 0 as even,
      array[n, n] as list,
      cast('{"a": 1}' as json) as document,
      cast('abc' as bytea) as bytes,
      n * interval '1 day' as span,
      {% if duckdb %} {'a': n} as struct, map([n], [n]) as map, cast('k' as enum('k', 'hidden member')) as kind, {% endif %}
      cast('00000000-0000-0000-0000-000000000001' as uuid) as token
    from generate_series(1, 50) as t (n);

    create table "Raw Data".people as
    select
      n as id,
      'marker' || n % 3 || '@example.com' as contact,
      cast('{"to": "marker' || n % 3 || '@example.com"}' as json) as payload,
      date '1971-02-03' + cast(n as integer) as birth_date,
      4915112345600 + n as phone,
      n % 4 as email_count,
      'Region ' || n % 5 as region_name,
      'Day ' || n % 7 as weekday_name,
      'Product ' || n % 9 as product_name
    from generate_series(1, 100) as t (n);

    create table "Raw Data".wide as
    select {% for number in range(1600) %}cast(n + {{ number }} as integer) as c{{ number }}{{ ',' if not loop.last }} {% endfor %}
    from generate_series(1, 3) as t (n);

    create table "Raw Data".empty (id integer, parent_id integer, created_at timestamp);
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}
