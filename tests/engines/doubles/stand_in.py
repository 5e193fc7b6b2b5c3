"""What the doubles share: each statement must parse in the warehouse's dialect, and DuckDB then answers it."""

import re
import socket
import threading
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import duckdb
import sqlglot
from sqlglot import exp

from tests.engines.doubles.vendor import ByDesign, Vendor

DATABASE = "engine"
CATALOGS = r"(?i)information_schema|pg_catalog|__tables__"


class StandIn(Vendor):
    """`sent` has each statement as it arrived, and `refused` those that were not understood, with the reason."""

    dialect = None

    def __init__(self):
        super().__init__()
        self.database, self.turn = duckdb.connect(), threading.RLock()
        self.database.execute(f"attach ':memory:' as {DATABASE}; use {DATABASE}; set timezone = 'UTC'")

    @contextmanager
    def receiving(self, sql, drivers_error):
        """Gives the statement without dbt's comment."""
        self.sent.append(sql)
        try:
            # One DuckDB connection answers every session. A statement that never ends must not keep a cancel out.
            with nullcontext() if self.endless else self.turn:
                yield re.sub(r"(?s)^\s*/\*.*?\*/\s*", "", sql)
        except ByDesign as error:
            raise drivers_error(str(error)) from None
        except Exception as error:
            self.refused.append((str(error), sql))
            raise drivers_error(str(error)) from None

    def parse(self, sql):
        tree = sqlglot.parse_one(sql, self.dialect)
        assert not isinstance(tree, exp.Command), f"This is not {self.dialect} SQL: {sql}"
        return tree

    def check(self, sql):
        self.parse(sql)

    def translated(self, node):
        """A node that DuckDB lacks, as one that it has."""
        return node

    def answer(self, tree):
        """The (name, DuckDB type) of each column, and the rows."""
        found = self.database.execute(tree.transform(self.translated).sql("duckdb", comments=False))
        return [(one[0], str(one[1])) for one in found.description], found.fetchall()

    def tables_read(self, tree):
        own = {one.alias for one in tree.find_all(exp.CTE)}
        tables = [one for one in tree.find_all(exp.Table) if one.db and one.name not in own]
        return sorted({".".join(part.name for part in one.parts).removeprefix(f"{DATABASE}.") for one in tables})

    def tables_scanned(self, tree):
        """Those whose rows the statement reads."""
        selected = tree if isinstance(tree, exp.Query) else tree.find(exp.Select)
        if not selected or (isinstance(tree, exp.Create) and tree.kind == "VIEW"):
            return []
        return [one for one in self.tables_read(selected) if not re.search(CATALOGS, one)]

    def row_count(self, table):
        return self.database.execute(f"select count(*) from {table}").fetchone()[0]


class Cursor:
    """As much of DB-API as the adapters use."""

    description, rowcount, query_id = None, -1, "query"

    def __init__(self, run):
        self._run, self._rows = run, []

    def execute(self, sql, bindings=None):
        columns, self._rows = self._run(sql)
        self.description = [(name, kind, None, None, None, None, None) for name, kind in columns]
        return self

    def fetchall(self):
        return self._rows

    def fetchmany(self, size):
        return self._rows[:size]

    def fetchone(self):
        return self._rows[0]

    def close(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


@contextmanager
def offline():
    """A real adapter would look for its cloud, were a double to miss a call."""
    refused = AssertionError("A double let the adapter reach for the network.")
    with patch.object(socket.socket, "connect", side_effect=refused), patch("socket.getaddrinfo", side_effect=refused):
        yield
