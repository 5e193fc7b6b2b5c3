"""What differs between adapters' connections: where a statement leaves, and how rows and bills come back."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

Send = Callable[[], Any]
Interceptor = Callable[[Any, str, Send], Any]
"""Takes the connection manager, a statement and what sends it, and returns what that returns."""


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    types: list[str]
    rows: list[tuple[Any, ...]]


def fetch(connections: Any, sql: str) -> Rows:
    """The driver's own values: a macro would get them through agate, which turns floats into decimals."""
    through: Callable[[Any, str], Rows] | None = getattr(type(connections), "dex_fetch", None)
    return through(connections, sql) if through else _fetch(connections, sql)


def _fetch(connections: Any, sql: str) -> Rows:
    if connections.TYPE == "bigquery":
        _, found = connections.raw_execute(sql)
        kinds = ["ARRAY" if one.mode == "REPEATED" else one.field_type for one in found.schema]
        return Rows([one.name for one in found.schema], kinds, [tuple(row.values()) for row in found])
    if connections.TYPE == "clickhouse":
        with connections.exception_handler(sql):
            found = connections.get_thread_connection().handle.query(sql)
        return Rows(
            list(found.column_names), [one.name for one in found.column_types], list(map(tuple, found.result_set))
        )
    _, cursor = connections.add_query(connections._add_query_comment(sql), auto_begin=False)
    with connections.exception_handler("fetch"):
        rows = cursor.fetchall() or []
    kinds = [
        connections.data_type_code_to_name(one[1]) if isinstance(one[1], int) else one[1] for one in cursor.description
    ]
    return Rows([one[0] for one in cursor.description], list(map(str, kinds)), list(map(tuple, rows)))


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """Sets an attribute of a class or an instance for a while. One that it inherited shows through again afterwards."""
    was_its_own, earlier = name in vars(owner), vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if was_its_own:
            setattr(owner, name, earlier)
        else:
            delattr(owner, name)


@contextmanager
def intercepting(connections: Any, interceptor: Interceptor) -> Iterator[None]:
    """Every statement of this adapter goes through `interceptor`, in any thread. `dbt build` makes its own instance."""
    manager, state = type(connections), threading.local()

    def wrapped(method: Callable[..., Any]) -> Callable[..., Any]:
        def send(self: Any, sql: str, *more: Any, **options: Any) -> Any:
            if getattr(state, "is_inside", False) or options.get("dry_run"):
                return method(self, sql, *more, **options)
            state.is_inside = True
            try:
                return interceptor(self, sql, lambda: method(self, sql, *more, **options))
            finally:
                state.is_inside = False

        return send

    if connections.TYPE == "bigquery":
        exits = {"raw_execute": manager.raw_execute}
    else:
        own_fetch = getattr(manager, "dex_fetch", _fetch)
        exits = {"execute": manager.execute, "add_query": manager.add_query, "dex_fetch": own_fetch}
    if connections.TYPE == "redshift":
        # Its `execute` tries again on a new connection, which would have no cap.
        del exits["execute"]
    with ExitStack() as stack:
        for name, method in exits.items():
            stack.enter_context(replaced(manager, name, wrapped(method)))
        yield


def dry_run_bytes(connections: Any, sql: str) -> int:
    """What BigQuery would bill at most. Each table that is read counts for 10 MiB or more."""
    job, _ = connections.raw_execute(sql, dry_run=True)
    return max(job.total_bytes_processed or 0, len(job.referenced_tables or ()) * 10 * 2**20)


def cap_bytes(connections: Any, most: int | None) -> None:
    """Limits this thread's next BigQuery jobs, never above what the profile allows. None puts the profile's back."""
    connection, profile = connections.get_thread_connection(), connections.profile.credentials
    connection.credentials = copy.copy(profile)
    if most is not None:
        # To BigQuery, 0 means no limit.
        connection.credentials.maximum_bytes_billed = max(min(most, profile.maximum_bytes_billed or most), 1)


def bigquery_marker(connections: Any, identifier: str) -> str | None:
    """When a table last changed. Rows that are still being streamed in do not show there."""
    with connections.exception_handler(identifier):
        table = connections.get_thread_connection().handle.get_table(identifier)
    return str(table.modified) if table.table_type == "TABLE" and not table.streaming_buffer else None
