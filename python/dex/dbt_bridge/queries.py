"""Running a user's own SELECT, read-only and within a time limit."""

import contextlib
import re
import threading
import time
from collections.abc import Iterator
from typing import Any

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.drivers import Rows, dry_run_bytes, fetch
from dex.dbt_bridge.failures import StatementError, root_cause
from dex.dbt_bridge.session import Session
from dex.errors import DexError


def rows_of(session: Session, sql: str) -> Rows:
    return fetch(session.adapter.connections, sql)


def select(session: Session, sql: str, limit: int, seconds: float, scans: bool = True) -> Rows:
    """`scans` is false for a SELECT that reads no table's rows."""
    session.disconnect()
    session.connect()
    connections, setup = session.adapter.connections, session.call("metadata_sql")
    connection = connections.get_thread_connection()
    # Where the server cannot be told a limit, the statement is interrupted from here.
    timer = threading.Timer(seconds, lambda: "timeout" in setup or connections.cancel(connection))
    start, planned = time.monotonic(), False
    try:
        for statement in (setup.get("read_only"), "timeout" in setup and setup["timeout"] % max(seconds * 1000, 1)):
            if statement:
                connections.add_select_query(statement)
        timer.start()
        # With no rows read, an error is about the query's own words, and is safe to pass on.
        described = rows_of(session, f"select * from (\n{sql}\n) as dex_query limit 0")
        planned = True
        with session.scanning(seconds) if scans else contextlib.nullcontext():
            return rows_of(session, limited(sql, limit, session.connector)) if limit else described
    except DbtBaseException as error:
        if time.monotonic() - start >= seconds:
            raise DexError(
                "guard", f"The query ran past query.timeout_seconds ({seconds:g}), and was stopped."
            ) from None
        cause = session.call("safe_error", message=str(root_cause(error)), strict=planned)
        raise DexError("execution_failure", f"The warehouse refused the query: {cause}") from None
    finally:
        timer.cancel()
        session.disconnect()


def describe(session: Session, sql: str) -> list[tuple[str, str]]:
    """The names and types of a SELECT's columns. It reads no rows."""
    result = select(session, sql, 0, session.project.config.query.timeout_seconds, scans=False)
    return list(zip(result.columns, result.types, strict=True))


def limited(sql: str, limit: int, connector: str) -> str:
    """Trino drops the ORDER BY of a subquery that has no LIMIT of its own."""
    if connector == "trino" and not re.search(r"(?i)\b(limit\s+\w+|rows?\s+only)\s*\Z", sql):
        return f"(\n{sql}\nlimit {limit})"
    return f"select * from (\n{sql}\n) as dex_query limit {limit}"


def explain(session: Session, sql: str) -> list[tuple[Any, ...]]:
    with planning(session):
        return rows_of(session, session.call("metadata_sql")["explain"] % sql).rows


def dry_run(session: Session, sql: str) -> int:
    with planning(session):
        return dry_run_bytes(session.adapter.connections, sql)


@contextlib.contextmanager
def planning(session: Session) -> Iterator[None]:
    session.connect()
    try:
        yield
    except DbtBaseException as error:
        session.disconnect()
        raise StatementError(session.call("safe_error", message=str(root_cause(error)))) from None
