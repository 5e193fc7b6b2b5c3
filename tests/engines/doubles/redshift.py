"""In place of `redshift_connector`. Each rule is from the page that the warehouse's module links."""

import re
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import redshift_connector
from sqlglot import Dialect, exp

from tests.engines.doubles.stand_in import DATABASE, Cursor, StandIn, offline
from tests.engines.doubles.vendor import ByDesign

TYPE_CODES = {"INTEGER": 23, "BIGINT": 20, "HUGEINT": 20, "DOUBLE": 701, "DECIMAL": 1700, "BOOLEAN": 16}
VARCHAR = 1043
LONGEST_LIMIT_MILLISECONDS = 2**31 - 1
RESERVED = Dialect.get_or_raise("redshift").generator_class.RESERVED_KEYWORDS - {"type"}
LATE_BINDING = "with no schema binding"
SHARED = "shared"
"""A database from a datashare."""
CATALOG = f"""
    attach ':memory:' as {SHARED};
    create type super as json;
    create temporary view svv_tables as select * from information_schema.tables where table_catalog = '{DATABASE}';
    create temporary view svv_columns as
        select * replace (
            case
                when data_type like 'DECIMAL%' then 'numeric'
                when data_type = 'VARCHAR' then 'character varying'
                else replace(lower(data_type), 'json', 'super')
            end as data_type,
            case when data_type = 'VARCHAR' then 256 end as character_maximum_length
        )
        from information_schema.columns where table_catalog = '{DATABASE}';
    create temporary view svv_redshift_tables as
        select table_catalog as database_name, table_schema as schema_name, table_name, table_type
        from information_schema.tables;
    create temporary view svv_redshift_columns as
        select table_catalog as database_name, table_schema as schema_name, table_name, column_name,
            ordinal_position, lower(data_type) as data_type, is_nullable
        from information_schema.columns;
    create temporary macro fnv_hash(x) as hash(x);
    create temporary macro json_serialize(x) as cast(to_json(x) as varchar);
    create temporary macro as_varchar(x) as
        case when typeof(x) = 'BOOLEAN' then error('cannot cast type boolean to varchar') else cast(x as varchar) end
"""


def check_redshift_sql(sql, tree):
    """What sqlglot and DuckDB take, and Redshift does not."""
    assert not re.search(r"(?i)\b(substr|generate_series)\(", sql), "That function runs on the leader node only"
    assert not tree.find(exp.Filter, exp.Lateral), "syntax error at FILTER or LATERAL"
    assert isinstance(tree, exp.Insert) or not tree.find(exp.Values), "syntax error at VALUES"
    for alias in tree.find_all(exp.Alias, exp.TableAlias):
        name = alias.args["alias" if isinstance(alias, exp.Alias) else "this"]
        assert name.quoted or name.name.lower() not in RESERVED, f"syntax error at {name}"
    for window in tree.find_all(exp.Window):
        frame = window.args.get("spec")
        assert not isinstance(window.this.this, exp.Distinct), "WINDOW definition is not supported"
        assert not frame or frame.args["kind"].lower() == "rows", "RANGE is not supported"
        if isinstance(window.this, exp.Sum | exp.Count | exp.Avg | exp.Min | exp.Max) and window.args.get("order"):
            assert frame, "Aggregate window functions with an ORDER BY clause require a frame clause"
    for joined in tree.find_all(exp.GroupConcat):
        counts = [count for item in joined.parent_select.selects for count in item.find_all(exp.Count)]
        assert not any(count.find(exp.Distinct) for count in counts), "LISTAGG with a distinct aggregate"


class Redshift(StandIn):
    """A test may set `external`, the nested columns of each Spectrum table."""

    dialect = "redshift"

    def __init__(self):
        super().__init__()
        self.database.execute(CATALOG)

    def reset(self):
        super().reset()
        self.external = {}

    def translated(self, node):
        if isinstance(node, exp.Cast) and node.to.is_type("varchar"):
            return exp.func("as_varchar", node.this.transform(self.translated))
        if isinstance(node, exp.Anonymous) and node.name.lower() == "has_table_privilege":
            denied = f"select table_oid from duckdb_tables() where schema_name || '.' || table_name in {[*self.denied]}"
            return exp.maybe_parse(f"{node.expressions[0].sql()} not in ({denied})", dialect="duckdb")
        return node

    def run(self, link, sql):
        with self.receiving(sql, lambda message: redshift_connector.ProgrammingError({"M": message})) as bare:
            if not link.is_open:
                raise ByDesign("server closed the connection")
            return self.about_the_session(link, bare) or self.respond(link, bare)

    def about_the_session(self, link, sql):
        if found := re.fullmatch(r"set statement_timeout = (\d+)", sql):
            assert 0 < int(found[1]) <= LONGEST_LIMIT_MILLISECONDS, "That is no limit."
            link.limit = int(found[1]) / 1000
        elif sql == "reset statement_timeout":
            link.limit = None
        elif sql == "show statement_timeout":
            return [("statement_timeout", VARCHAR)], [(f"{(link.limit or 0) * 1000:.0f}",)]
        elif found := re.fullmatch(r"SET query_group TO '(.*)'", sql):
            link.tag = found[1]
        elif sql == "select pg_backend_pid()":
            return [("pid", TYPE_CODES["INTEGER"])], [(next(n for n, one in enumerate(self.links, 1) if one is link),)]
        elif found := re.fullmatch(r"select pg_terminate_backend\((\d+)\)", sql):
            other = self.links[int(found[1]) - 1]
            other.is_open = False
            other.cancelled.set()
        elif found := re.fullmatch(r"(?i)begin( transaction read only)?|commit|rollback", sql):
            link.is_read_only = bool(found[1])
        else:
            return None
        return [], []

    def respond(self, link, sql):
        if sql.startswith("explain "):
            return [("QUERY PLAN", VARCHAR)], self.plan(self.parse(sql.removeprefix("explain ")))
        tree = self.parse(sql.removesuffix(LATE_BINDING))
        check_redshift_sql(sql, tree)
        if link.is_read_only and not isinstance(tree, exp.Query):
            raise ByDesign("transaction is read-only")
        self.check_external(tree, binds_late=sql.endswith(LATE_BINDING))
        self.scan(link, sql, self.tables_scanned(tree))
        columns, rows = self.answer(tree)
        return [(name, TYPE_CODES.get(kind.partition("(")[0], VARCHAR)) for name, kind in columns], rows

    def plan(self, tree):
        """A scan's `rows` are those that it returns, and its cost is for those that it reads."""
        lines = []
        for table in self.tables_read(tree):
            if table in self.denied:
                raise ByDesign(f"permission denied for relation {table}")
            read = self.row_count(table)
            returned = 1 if tree.find(exp.Where) else read
            lines.append((f"XN Seq Scan on {table}  (cost=0.00..{read / 100:.2f} rows={returned} width=20)",))
        return lines

    def check_external(self, tree, binds_late):
        for table in self.external.keys() & self.tables_read(tree):
            if isinstance(tree, exp.Create) and tree.kind == "VIEW":
                assert binds_late, "External tables are not supported in views"
            in_subqueries = {one.name for one in tree.find_all(exp.Column) if one.find_ancestor(exp.Subquery)}
            assert not in_subqueries & self.external[table], "Struct type cannot be accessed directly"


@contextmanager
def start():
    double = Redshift()

    def connect(**_):
        run = partial(double.run, double.link())
        return SimpleNamespace(cursor=lambda: Cursor(run), close=lambda: None, rollback=lambda: None)

    with offline(), patch.object(redshift_connector, "connect", connect):
        place = {"host": "127.0.0.1", "port": 5439, "user": "dex", "password": "unused", "dbname": DATABASE}
        yield double, {"type": "redshift", **place}
