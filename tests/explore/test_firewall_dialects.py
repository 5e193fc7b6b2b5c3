"""The firewall's verdicts on every dialect. No statement here is sent to a warehouse."""

import importlib
import re

import pytest

from dex import DexError
from dex.sql import firewall
from dex.sql.catalog import Catalog

DIALECTS = ("duckdb", "postgres", "redshift", "snowflake", "bigquery", "spark", "databricks", "trino", "clickhouse")
COLUMNS = {
    "db.crm.people": ["id", "email", "salary", "book", "team"],
    "db.crm.orders": ["id", "person_id", "status", "amount", "at_time", "tags", "doc"],
}
FLAGS = {("db.crm.people", "email"): "email", ("db.crm.people", "salary"): "pay", ("db.crm.people", "book"): "email"}


def refusal(sql, dialect, user_functions=()):
    try:
        tree = firewall.admit(sql, dialect, Catalog(dict(COLUMNS), ["db", "db.crm"]), user_functions)
        firewall.guarded_sql(tree, FLAGS)
    except DexError as error:
        assert error.reason == "guard"
        return str(error)
    return None


def cases(everywhere, by_dialect, dialect):
    """A line that is not a whole statement is a select list over orders."""
    text = everywhere + by_dialect.get("spark" if dialect == "databricks" else dialect, "")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [line if re.match(r"(select|with|pivot|from) ", line) else f"select {line} from orders" for line in lines]


ORDINARY = """
    count(*), count(distinct status), sum(amount), avg(amount), stddev_pop(amount), min(at_time), corr(id, amount)
    row_number() over (partition by (status) order by (id)), lag(amount, 1) over (order by id)
    sum(amount) over (order by id rows between 2 preceding and current row)
    case when (id > 1) and (not (id in (2, 3))) or (id between (1) and (9)) then (1) else (0) end
    cast(amount as decimal(10, 2)), coalesce(nullif(status, ''), 'x'), round(abs(amount), 2), -amount * (1 + id) / 2
    lower(trim(status)) || 'x', substring(status, 1, 2), status like ('a%'), extract(year from (at_time)), current_date
    select status, count(*) from orders where (id > 0) group by rollup (status) having (count(*) > 1) order by (2)
    select status from orders group by grouping sets ((status), ()) limit 5
    with totals (who, total) as (select person_id, sum(amount) from orders group by 1) select (total) from totals
    select o.id from orders o join (select id from people) p using (id) where exists (select 1 from people)
    select id from orders union all (select id from people)
    select count(distinct p.email), max(length(p.email)), avg(p.salary) from people p
    select 'system$cancel_query(1)' as text /* reflect(1) */
"""
ORDINARY_ON = {
    "duckdb": """
        date_trunc('month', at_time), strftime(at_time, '%Y'), at_time + interval (id) day, at_time at time zone 'UTC'
        status.upper().trim(), [x + 1 for x in tags], list_transform(tags, x -> x + 1), tags[1:2], {'a': id}
        doc ->> '$.a', json_keys(doc), try_cast(status as int), typeof(id), struct_pack(a := id), #2, columns('a.*')
        quantile_cont(amount, 0.5) filter (where id > 1), string_agg(status, ',' order by id), histogram(status)
        select * exclude (doc) replace (id + 1 as id) from orders using sample reservoir(5 rows) repeatable (1)
        select key from orders, json_each(doc), range(3) r (n), unnest(tags) u (tag), generate_series(1, 2)
        select distinct on (status) id from orders qualify (rank() over (order by id)) = 1
        with m as materialized (select id from orders) select * from m union all by name (select 1 as id)
        select count(distinct e) from (select id, unnest(book) as e from people)
        pivot orders on status using sum(amount)
        pivot people on team using count(id) group by id
        pivot orders on status in (select team from people)
        select count(*) from (pivot people on team using count(*))
        select * from orders unpivot include nulls (v for k in (id, amount))
        select id from orders using sample 10 percent (bernoulli)
        select * from (values (1, 'a')) v (n, s)
    """,
    "postgres": """
        to_char(at_time, 'YYYY'), date_part('dow', at_time), at_time + make_interval(days => 1)
        pg_catalog.lower(status)
        percentile_cont(0.5) within group (order by amount), mode() within group (order by id), bool_or(id > 1)
        doc #>> '{a}', doc ? 'a', doc @> '{}', jsonb_build_object('a', id), id = any (array[1]), status ~* 'a'
        status::character varying(3), at_time::timestamp(0), trim(both 'x' from status), status collate "C"
        array(select 1), row(1, 2), (jsonb_each(doc)).key, status similar to ('a'), id is distinct from (1), E'a'
        select e.key, g.g, u.n from orders, jsonb_each(doc) e, generate_series(1, 2) g, unnest(tags) u (n)
        null::crm.mood, cast(id as pg_catalog.int4)
        select r.a from orders cross join lateral jsonb_to_record(doc) as r (a int)
        select crm.orders.id, (orders).status from crm.orders tablesample bernoulli (10) fetch first 3 rows only
    """,
    "redshift": """
        dateadd(day, 1, at_time), datediff(day, at_time, getdate()), convert_timezone('UTC', at_time), sysdate
        listagg(status, ',') within group (order by id), median(amount), approximate count(distinct id)
        nvl(status, 'x'), decode(id, 1, 'a', 'b'), json_extract_path_text(doc, 'a'), convert(int, amount), len(status)
        date_part(dow, at_time)
        select top 3 o.doc.a from orders o
        select t from orders o, o.tags t
    """,
    "snowflake": """
        dateadd(day, 1, at_time), date_trunc(month, at_time), datediff('day', at_time, current_timestamp())
        year(at_time)
        iff(id > 1, 1, 0), div0(amount, id), zeroifnull(id), try_to_number(status), to_varchar(at_time, 'YYYY'), $$a$$
        doc:a.b[0]::string, object_keys(doc), object_construct('a', id), {'a': 1}, filter(tags, x -> x > 1)
        listagg(distinct status, ',') within group (order by status), last_value(id) ignore nulls over (order by id)
        status ilike any ('a', 'b'), id::number(10, 2), regexp_substr(status, 'a'), array_size(tags)
        select f.value, f.key from orders, lateral flatten(input => doc) f
        select f.value from orders, table(flatten(doc)) f
        select seq4() from table(generator(rowcount => 3))
        select * from orders sample (10) qualify row_number() over (order by id) = 1
        select * from orders pivot (sum(amount) for status in (any order by status))
        select * from orders pivot (sum(amount) for status in (select distinct status from orders))
    """,
    "bigquery": """
        date_trunc(date(at_time), week(monday)), timestamp_diff(at_time, current_timestamp(), day), datetime(at_time)
        date_add(date(at_time), interval 1 day), format_date('%Y', at_time), extract(isoweek from at_time)
        safe_divide(amount, id), safe_cast(status as int64), safe.parse_date('%Y', status), net.host(status)
        if(true, 1, 2)
        approx_quantiles(amount, 4)[offset(2)], countif(id > 1), array_agg(id ignore nulls order by id limit 1)
        json_value(doc, '$.a'), struct(id as a), regexp_contains(status, r'a'), tags[safe_offset(0)], array<int64>[1]
        hll_count.init(id), any_value(status having max id)
        select * except (doc) from `db.crm.orders`, unnest(tags) as tag with offset as n
        select d from unnest(generate_date_array('2020-01-01', '2020-02-01')) d
    """,
    "spark": """
        date_format(at_time, 'y'), add_months(at_time, 1), datediff(at_time, now()), timestampadd(day, 1, at_time)
        collect_set(status), percentile_approx(amount, 0.5), first(id, true), count_if(id > 1), int(amount), id div (2)
        get_json_object(doc, '$.a'), transform(tags, x -> x + 1), named_struct('a', id), map_keys(doc), size(tags)
        select /*+ broadcast(o) */ tag from orders o lateral view outer explode(tags) t as tag
        select id from range(3)
        select * from orders pivot (sum(amount) for status in ('a', 'b'))
    """,
    "trino": """
        date_add('day', 1, at_time), date_format(at_time, '%Y'), day_of_week(at_time), at_time + interval '1' day
        approx_percentile(amount, 0.5), approx_distinct(id), try(1 / id), map_agg(id, status), if(id > 1, 1)
        json_extract_scalar(doc, '$.a'), cast(doc as map(varchar, array(integer))), filter(tags, x -> x > 1)
        json_query(doc, 'lax $.a'), cast(row(1) as row(a integer)), listagg(status, ',') within group (order by id)
        select tag from orders cross join unnest(tags) with ordinality as t (tag, n)
    """,
    "clickhouse": """
        toStartOfMonth(at_time), toYYYYMM(at_time), dateDiff('day', at_time, now()), toInt32OrZero(status)
        addDays(at_time, 1)
        sumIf(amount, id > 1), uniqExact(id), quantile(0.5)(amount), groupArrayDistinctIf(id, id > 1), any(status)
        JSONExtractString(doc, 'a'), arrayMap(x -> x + 1, tags), multiIf(id > 1, 1, 0)
        cast(id as Nullable(Decimal(9, 2)))
        select id from orders settings join_use_nulls = 1
        select id from orders order by id with fill from (1) to (9) step (2)
        select n.number from numbers(3) n
        select id from orders final prewhere id > 1 limit 1 by status
        select tag, part from orders array join tags as tag, doc as part
        select sum(amount) as amount, amount * 2 from orders
        select uniqExact(email), countIf(email = '') from people
    """,
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_ordinary_sql_is_admitted(dialect):
    refusals = {sql: refusal(sql, dialect) for sql in cases(ORDINARY, ORDINARY_ON, dialect)}
    assert {sql: why for sql, why in refusals.items() if why} == {}


METRICFLOW_RENDERERS = {
    "duckdb": "duckdb_renderer.DuckDbSqlExpressionRenderer",
    "postgres": "postgres.PostgresSqlExpressionRenderer",
    "redshift": "redshift.RedshiftSqlExpressionRenderer",
    "snowflake": "snowflake.SnowflakeSqlExpressionRenderer",
    "bigquery": "big_query.BigQuerySqlExpressionRenderer",
    "databricks": "databricks.DatabricksSqlExpressionRenderer",
    "trino": "trino.TrinoSqlExpressionRenderer",
    "clickhouse": "clickhouse.ClickHouseSqlExpressionRenderer",
}


def metricflow_expressions(renderer):
    """Each kind that MetricFlow writes differently for some warehouse."""
    from metricflow_semantic_interfaces.type_enums import DatePart, TimeGranularity
    from metricflow_semantics.sql import sql_exprs as sql

    time, amount = sql.SqlStringExpression.create("at_time"), sql.SqlStringExpression.create("amount")
    yield sql.SqlGenerateUuidExpression.create()
    yield sql.SqlCastToTimestampExpression.create(time)
    yield sql.SqlRatioComputationExpression.create(amount, amount)
    for part in DatePart:
        yield sql.SqlExtractExpression.create(part, time)
    for grain in set(TimeGranularity) - {TimeGranularity.NANOSECOND, TimeGranularity.MICROSECOND}:
        yield sql.SqlDateTruncExpression.create(grain, time)
        yield sql.SqlSubtractTimeIntervalExpression.create(time, 2, grain)
        yield sql.SqlAddTimeExpression.create(time, amount, grain)
    for kind in renderer.supported_percentile_function_types:
        yield sql.SqlPercentileExpression.create(amount, sql.SqlPercentileExpressionArgument(0.5, kind))


@pytest.mark.parametrize("dialect", METRICFLOW_RENDERERS)
def test_what_metricflow_renders_is_admitted(dialect):
    pytest.importorskip("metricflow")
    module, name = METRICFLOW_RENDERERS[dialect].split(".")
    renderer = getattr(importlib.import_module(f"metricflow.sql.render.{module}"), name)()
    rendered = [renderer.render_sql_expr(one).sql for one in metricflow_expressions(renderer)]
    refusals = {sql: refusal(f"select {sql} as x from orders", dialect) for sql in rendered}
    assert {sql: why for sql, why in refusals.items() if why} == {}


UNSAFE_FUNCTIONS = {
    "duckdb": "read_csv read_parquet getenv nextval currval sleep_ms setseed stats current_setting write_log st_read",
    "postgres": "pg_sleep pg_read_file set_config nextval lo_import dblink txid_current pg_terminate_backend ts_stat",
    "redshift": "change_user_priority change_query_priority pg_cancel_backend set_config reboot_cluster f_mine iff",
    "snowflake": "system$cancel_query system$wait get_ddl getvariable to_file ai_complete snowflake.cortex.complete"
    ' get_presigned_url "lower" safe_divide identifier',
    "bigquery": "external_query ai.generate_bool ml.mine net.mine safe.crm.lower `db.crm.lower` keys.new_keyset",
    "spark": "http_request reflect try_reflect java_method secret try_secret ai_query read_files identifier div0",
    "trino": "ai_gen system.query mysql.system.lower iff",
    "clickhouse": "file url sleep sleepEachRow dictGet joinGet getSetting remote executable catboostEvaluate fileIf",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_function_that_is_not_known_to_be_safe_is_refused_by_name(dialect):
    own = UNSAFE_FUNCTIONS["spark" if dialect == "databricks" else dialect].split()
    places = [
        "select {} from orders",
        "select count(*) from orders where lower({}) = 'a'",
        "select id from orders order by {}",
        "with unused as (select {}) select 1",
    ]
    for name in [*own, "mine", "crm.mine", "seed", "bernoulli"]:
        for place in places:
            for gap in ("", " /* a */ "):
                sql = place.format(f"{name}{gap}('a')")
                why = refusal(sql, dialect) or ""
                assert name.strip('"`') + "()" in why or "cannot parse" in why, (sql, why)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_users_function_is_refused_under_a_builtins_name(dialect):
    assert "crm.lower()" in refusal("select crm.lower(status) from orders", dialect, {"lower"})
    if dialect != "duckdb":
        assert "crm.lower()" in refusal("select crm.lower(status) from orders", dialect)


LEAKS = """
    select email from people
    select id from orders limit (select count(*) from hidden.pay)
"""
LEAKS_ON = {
    "duckdb": """
        select #2 from people
        select columns('[[:alpha:]]mail|id') from people
        select (select columns('email')) from people
        select b from (select unnest({'x': 1, 'y': email}), id from people) t (a, b)
        select #3 from (select unnest({'x': 1, 'y': 2}) as u, email, id from people)
        select team from (select unnest({'team': email}), team from people)
        select (select #2) from people
        select json_keys(book) from people
        select map_keys(book) from people
        select key from people, json_each(book)
        select fullkey from people, json_tree(book)
        select typeof(email) from people
        select * from histogram(people, email)
        select $1
        select count(*) from (pivot people on email using count(*)) where nope > 1
        select count(*) from (pivot people on lower(email) using count(*) group by team)
        pivot orders on status in (select email from people)
        pivot orders on status using max((select min(email) from people))
        with orders as (select email as status from people) pivot crm.orders on status in (select status from orders)
        select * from orders at (version => 1)
    """,
    "postgres": """
        select json_object_keys(book) from people
        select key from people, jsonb_each_text(book)
        select (jsonb_each(book)).key from people
        select ('a'::text).pg_read_file
        select (id).pg_sleep from orders
        select g.pg_sleep from generate_series(1, 2) g
        select g.pg_sleep from generate_series(1, 2) g (n)
        select o.mine from orders o
        select 1 operator(crm.+) 2
        select * from crm.generate_series(1, 2)
    """,
    "redshift": """
        select e from people p, p.book e
        select k from people p, unpivot p.book as v at k
    """,
    "snowflake": """
        select $2 from people
        select p.$2 from people p
        select $2:a from people
        select $secret
        select identifier('email') from people
        select identifier($name) from people
        select * from identifier('people')
        select * from table('people')
        select * from table(result_scan(last_query_id()))
        select * from @stage
        select object_construct(*) from people
        select {*} from people
        select object_keys(book) from people
        select f.key from people, lateral flatten(book) f
        select f.key from people, table(flatten(book)) f
        select ids.nextval from orders, lateral flatten(tags)
        with t (a) as (select * ilike 'em%' from people) select a from t
        select team from people match_recognize (measures max(email) as team pattern (a) define a as true)
        select count(*) from people pivot (count(id) for email in (any))
        select * from orders pivot (count(id) for status in (select email from people))
        select * from orders at (offset => -60)
    """,
    "bigquery": """
        select to_json_string(p) from people p
        select json_keys(book) from people
        select (select as struct p.*) from people p
        select e from people p, p.book e
        select @secret
        select @@project_id
        select * from ml.predict(model m, table people)
        select * from appends(table people)
    """,
    "spark": """
        select identifier('email') from people
        select identifier('em' || 'ail') from people
        select `e.*` from people
        select `e.*` from people, range(1)
        select struct(*) from people
        select map_keys(book) from people
        select k from people lateral view explode(book) t as k, v
        select transform (id) using 'cat' as a from people
        select '${env:HOME}'
        select * from text.`notes.txt`
        select * from orders version as of 1
    """,
    "trino": """
        select map_keys(book) from people
        select k from people cross join unnest(book) as t (k, v)
        select * from table(exclude_columns(input => table(people), columns => descriptor(id)))
    """,
    "clickhouse": """
        select columns('em') from people
        select * apply(toString) from people
        select * apply toString from orders
        select `book.keys` from people array join [1] as a
        select id from people order by id with fill to (select max(salary) from people)
        select id, team from people order by id with fill interpolate (team as email)
        select any(email) from people
        select anyIf(email, id = 1) from people
        select tuple(*).2 from people
        select mapKeys(book) from people
        select k from people array join book as k
        select b from people array join [1] as a, book as b
        select team from people array join book as team
        with email as e select e from people
        with email as team select team from people
        select lower(email as team) = '', team from people
        select x from (select team as x, email as team from people)
        select team from people where (email as team) != ''
        select team from people array join [1] as a, book as team
        select team from people order by (email as team)
        select * from format(CSV, 'a')
        select * from view(select email from people)
        select {name:Identifier} from people
        select 1 settings join_use_nulls = 1, max_execution_time = 0
    """,
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_indirect_way_to_a_value_is_refused(dialect):
    assert [sql for sql in cases(LEAKS, LEAKS_ON, dialect) if not refusal(sql, dialect)] == []
