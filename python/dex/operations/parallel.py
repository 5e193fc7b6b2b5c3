"""Running a stage's statements side by side. DuckDB plans each on one core, which on small tables is the cost."""

import contextlib
import contextvars
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.queries import rows_of
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations.calls import fetch_rows

MOST_THREADS = 4
Answer = Future[list[tuple[Any, ...]] | None]


@contextlib.contextmanager
def side_by_side(session: Session) -> Iterator[Callable[[str], Answer]]:
    """Gives what starts a statement. Its answer is the rows, or None if it failed."""

    def rows(sql: str) -> list[tuple[Any, ...]] | None:
        with contextlib.suppress(DbtBaseException), session.adapter.connection_named("dex_ahead"):
            return rows_of(session, sql).rows
        return None

    setup = session.call("metadata_sql")
    for (name,) in fetch_rows(session, setup["slow_planners"]):
        with contextlib.suppress(DexError):  # A profile may lock the configuration.
            session.call("execute_sql", sql=setup["planners_off"] % name)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        yield lambda sql: pool.submit(contextvars.copy_context().run, rows, sql)
    finally:
        pool.shutdown(cancel_futures=True)
