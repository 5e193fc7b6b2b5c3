"""In place of `redshift_connector`."""

import re
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import redshift_connector

from tests.engines.doubles.stand_in import DATABASE, Cursor, StandIn, offline

TYPE_CODES = {"INTEGER": 23, "BIGINT": 20, "HUGEINT": 20, "DOUBLE": 701, "DECIMAL": 1700, "BOOLEAN": 16}
VARCHAR = 1043
CATALOG = """
    create type super as json;
    create temporary view svv_tables as select * from information_schema.tables where table_catalog != 'temp';
    create temporary view svv_columns as
        select * replace (replace(lower(data_type), 'json', 'super') as data_type) from information_schema.columns;
    create temporary macro fnv_hash(x) as hash(x);
    create temporary macro json_serialize(x) as cast(to_json(x) as varchar);
    create temporary macro pg_backend_pid() as 1
"""


class Redshift(StandIn):
    dialect = "redshift"

    def __init__(self):
        super().__init__()
        self.database.execute(CATALOG)

    def run(self, sql):
        with self.receiving(sql, lambda message: redshift_connector.ProgrammingError({"M": message})) as bare:
            return self.respond(bare)

    def respond(self, sql):
        if re.fullmatch(r"(?i)begin( transaction read only)?|commit|rollback|set statement_timeout = [1-9]\d*", sql):
            return [], []
        if sql.startswith("explain "):
            tables = self.tables_read(self.parse(sql.removeprefix("explain ")))
            scans = [f"XN Seq Scan on {one}  (cost=0.00..1.00 rows={self.row_count(one)} width=20)" for one in tables]
            return [("QUERY PLAN", VARCHAR)], [(one,) for one in scans]
        columns, rows = self.answer(self.parse(sql))
        return [(name, TYPE_CODES.get(kind.partition("(")[0], VARCHAR)) for name, kind in columns], rows


@contextmanager
def start():
    double = Redshift()
    connection = SimpleNamespace(cursor=lambda: Cursor(double.run), close=lambda: None, rollback=lambda: None)
    with offline(), patch.object(redshift_connector, "connect", return_value=connection):
        place = {"host": "127.0.0.1", "port": 5439, "user": "dex", "password": "unused", "dbname": DATABASE}
        yield double, {"type": "redshift", **place}
