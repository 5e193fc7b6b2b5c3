"""In place of a `databricks.sql` connection. Each rule is from the page that the warehouse's module links."""

import re
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

from databricks.sql.exc import ServerOperationError
from dbt.adapters.databricks.connections import DatabricksConnectionManager
from dbt.adapters.databricks.handle import DatabricksHandle
from sqlglot import exp

from tests.engines.doubles.stand_in import DATABASE, Cursor, StandIn, offline
from tests.engines.doubles.vendor import ByDesign

WAREHOUSE_PATH, CLUSTER_PATH = "/sql/1.0/warehouses/0", "/sql/protocolv1/o/0/0"
LONGEST_LIMIT_SECONDS = 172_800
HIVE = "hive_metastore"
CATALOG = f"""
    attach ':memory:' as {HIVE};
    create temporary view unity_columns as
        select *, replace(lower(data_type), 'varchar', 'string') as full_data_type
        from information_schema.columns where table_catalog = '{DATABASE}';
    create temporary view unity_tables as
        select * replace (replace(table_type, 'BASE TABLE', 'MANAGED') as table_type),
            'DELTA' as data_source_format, 'dex' as table_owner
        from information_schema.tables where table_catalog = '{DATABASE}';
    create temporary macro xxhash64(x) as hash(x)
"""
DESCRIBED_TABLES = """
    select table_schema, table_name, false,
        string_agg(printf(' |-- %s: %s (nullable = true)', column_name, lower(data_type)), chr(10))
    from information_schema.columns where table_catalog = ? and table_schema = ? group by all
"""


def result(names, rows):
    return [(name, "string") for name in names.split()], rows


class Databricks(StandIn):
    dialect = "databricks"

    def __init__(self):
        super().__init__()
        self.database.execute(CATALOG)

    def translated(self, node):
        if isinstance(node, exp.Table) and node.db == "information_schema":
            assert node.catalog in (DATABASE, "system"), "[TABLE_OR_VIEW_NOT_FOUND] information_schema"
            return exp.to_table(f"unity_{node.name}", alias=node.args.get("alias"))
        if isinstance(node, exp.Anonymous) and node.find(exp.Star):
            return exp.func("hash", exp.column("t"))
        return node

    def run(self, link, sql):
        with self.receiving(sql, ServerOperationError) as bare:
            return self.about_the_session(link, bare) or self.shown(link, bare) or self.respond(link, bare)

    def about_the_session(self, link, sql):
        if found := re.fullmatch(r"set statement_timeout = (\d+)", sql):
            assert 0 < int(found[1]) <= LONGEST_LIMIT_SECONDS, "That is no limit, or is out of range."
            link.limit = None if link.is_cluster else int(found[1])
        elif sql == "reset statement_timeout":
            link.limit = None
        elif sql == "set statement_timeout":
            return result("key value", [("STATEMENT_TIMEOUT", str(link.limit or LONGEST_LIMIT_SECONDS))])
        elif found := re.fullmatch(r"use catalog `?(\w+)`?", sql):
            link.catalog = found[1]
        else:
            return None
        return [], []

    def shown(self, link, sql):
        """`show` reads the session's current catalog."""
        if sql == "show catalogs":
            return result("catalog", [(DATABASE,), (HIVE,)])
        if sql == "show databases":
            listed = "select schema_name from information_schema.schemata where catalog_name = ?"
            return result("databaseName", self.database.execute(listed, [link.catalog]).fetchall())
        if found := re.fullmatch(r"show table extended in `(\w+)` like '\*'", sql):
            rows = self.database.execute(DESCRIBED_TABLES, [link.catalog, found[1]]).fetchall()
            return result("database tableName isTemporary information", rows)
        return None

    def respond(self, link, sql):
        assert link.catalog == DATABASE, "The session was left in another catalog."
        if sql.startswith("explain cost "):
            tables = self.tables_read(self.parse(sql.removeprefix("explain cost ")))
            if self.denied.intersection(tables):
                raise ByDesign("[INSUFFICIENT_PERMISSIONS] User does not have SELECT")
            scans = [f"Relation {one} parquet, Statistics(sizeInBytes={self.row_count(one)}.0 KiB)" for one in tables]
            return result("plan", [("\n".join(["== Optimized Logical Plan ==", *scans, "== Physical Plan =="]),)])
        tree = self.parse(sql)
        self.scan(link, sql, self.tables_scanned(tree))
        return self.answer(tree)


@contextmanager
def start():
    double = Databricks()

    def session_for(connection):
        link = double.link(tag=(connection.credentials.session_properties or {}).get("QUERY_TAGS"))
        link.catalog, link.is_cluster = DATABASE, connection.http_path == CLUSTER_PATH

        def cursor():
            made = Cursor(partial(double.run, link))
            made.connection, made.cancel = session, link.cancelled.set
            return made

        # The adapter has no hold on a cursor that is still running, and stops it by closing the session.
        session = SimpleNamespace(cursor=cursor, close=link.cancelled.set, get_session_id_hex=lambda: "session")
        return DatabricksHandle(session, is_cluster=link.is_cluster)

    def open(connection):
        if connection.state != "open":
            connection.handle, connection.state = session_for(connection), "open"
        return connection

    with offline(), patch.object(DatabricksConnectionManager, "open", staticmethod(open)):
        place = {"host": "127.0.0.1", "http_path": WAREHOUSE_PATH, "token": "unused", "catalog": DATABASE}
        yield double, {"type": "databricks", **place}
