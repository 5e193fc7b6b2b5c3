"""Running a user's own SELECT, read-only and within a time limit."""

import threading
import time
from dataclasses import dataclass
from typing import Any

from dbt_common.exceptions import DbtBaseException

from dex.errors import DexError
from dex.runner.failures import root_cause
from dex.runner.session import Session


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    types: list[str]
    rows: list[tuple[Any, ...]]


def rows_of(session: Session, sql: str) -> Rows:
    """The driver's own values: a macro would get them through agate, which turns floats into decimals."""
    connections = session.adapter.connections
    _, cursor = connections.add_select_query(sql)
    with connections.exception_handler("fetch"):
        rows = cursor.fetchall()
    types = [
        str(connections.data_type_code_to_name(one[1]) if isinstance(one[1], int) else one[1])
        for one in cursor.description
    ]
    return Rows([one[0] for one in cursor.description], types, rows)


def select(session: Session, sql: str, limit: int, seconds: float) -> Rows:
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
        connections.add_select_query(f"select * from (\n{sql}\n) as dex_query limit 0")
        planned = True
        return rows_of(session, f"select * from (\n{sql}\n) as dex_query limit {limit}")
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
    result = select(session, sql, 0, session.project.config.query.timeout_seconds)
    return list(zip(result.columns, result.types, strict=True))
