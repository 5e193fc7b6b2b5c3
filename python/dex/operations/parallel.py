"""Running a stage's statements side by side, on a warehouse where that is free and faster."""

import contextlib
import contextvars
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from dex.dbt_bridge.queries import rows_in_this_thread
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations.calls import fetch_rows
from dex.operations.probes import Batch
from dex.warehouses import Rows

MOST_THREADS = 4
# Larger scans use every core as it is, and would hold their memory together.
MOST_ROWS = 1_000_000


@contextlib.contextmanager
def started_together(session: Session, batches: list[Batch]) -> Iterator[Iterable[Rows | None]]:
    """Gives each batch's rows in order. None stands for one that was not started or that failed."""
    is_light = all(probe["weight"] <= MOST_ROWS for batch in batches for probe in batch["probes"])
    if not (session.warehouse.runs_side_by_side and len(batches) > 1 and is_light):
        yield [None] * len(batches)
        return
    turn_off_slow_planners(session)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        started = [
            pool.submit(contextvars.copy_context().run, rows_in_this_thread, session, batch["sql"]) for batch in batches
        ]
        yield (one.result() for one in started)
    finally:
        pool.shutdown(cancel_futures=True)


def turn_off_slow_planners(session: Session) -> None:
    warehouse = session.warehouse
    if not warehouse.slow_planners_sql:
        return
    for (name,) in fetch_rows(session, warehouse.slow_planners_sql):
        with contextlib.suppress(DexError):  # A profile may lock the configuration.
            fetch_rows(session, warehouse.planner_off_sql % name)
