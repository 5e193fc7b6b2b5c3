"""In place of a `databricks.sql` connection to a SQL warehouse, with Unity Catalog."""

import re
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from databricks.sql.exc import ServerOperationError
from dbt.adapters.databricks.connections import DatabricksConnectionManager
from dbt.adapters.databricks.handle import DatabricksHandle
from sqlglot import exp

from tests.engines.doubles.stand_in import DATABASE, Cursor, StandIn, offline

CATALOG = """
    create temporary view unity_columns as
        select *, replace(lower(data_type), 'varchar', 'string') as full_data_type from information_schema.columns;
    create temporary view unity_tables as
        select * replace (replace(table_type, 'BASE TABLE', 'MANAGED') as table_type),
            'DELTA' as data_source_format, 'dex' as table_owner
        from information_schema.tables;
    create temporary macro xxhash64(x) as hash(x)
"""


class Databricks(StandIn):
    dialect = "databricks"

    def __init__(self):
        super().__init__()
        self.database.execute(CATALOG)

    def translated(self, node):
        if isinstance(node, exp.Table) and node.db == "information_schema":
            return exp.to_table(f"unity_{node.name}", alias=node.args.get("alias"))
        if isinstance(node, exp.Anonymous) and node.find(exp.Star):
            return exp.func("hash", exp.column("t"))
        return node

    def run(self, sql):
        with self.receiving(sql, ServerOperationError) as bare:
            return self.respond(bare)

    def respond(self, sql):
        if re.fullmatch(r"set statement_timeout = [1-9]\d*", sql):
            return [], []
        if sql.startswith("explain cost "):
            tables = self.tables_read(self.parse(sql.removeprefix("explain cost ")))
            scans = [f"Relation {one} parquet, Statistics(sizeInBytes={self.row_count(one)}.0 KiB)" for one in tables]
            plan = "\n".join(["== Optimized Logical Plan ==", *scans, "== Physical Plan =="])
            return [("plan", "string")], [(plan,)]
        return self.answer(self.parse(sql))


@contextmanager
def start():
    double = Databricks()

    def cursor():
        made = Cursor(double.run)
        made.connection = session
        return made

    def open(connection):
        if connection.state != "open":
            connection.handle, connection.state = DatabricksHandle(session, is_cluster=False), "open"
        return connection

    session = SimpleNamespace(cursor=cursor, close=lambda: None, get_session_id_hex=lambda: "session")
    with offline(), patch.object(DatabricksConnectionManager, "open", staticmethod(open)):
        place = {"host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/0", "token": "unused", "catalog": DATABASE}
        yield double, {"type": "databricks", **place}
