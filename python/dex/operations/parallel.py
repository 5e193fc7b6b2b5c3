"""Running a stage's statements side by side, where that is faster."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from functools import partial

from dex.dbt_bridge.queries import rows_of
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.workers import side_by_side
from dex.errors import DexError
from dex.operations.calls import fetch_rows
from dex.operations.probes import Batch
from dex.warehouses import Rows

# An engine in this process shares its cores and its memory. Larger scans use every core as it is.
MOST_THREADS_IN_PROCESS = 4
MOST_ROWS_IN_PROCESS = 1_000_000


@contextlib.contextmanager
def started_together(session: Session, batches: list[Batch]) -> Iterator[Iterable[Rows | None]]:
    """Gives each batch's rows in order. None stands for one that was not started or that failed."""
    if batches:
        turn_off_slow_planners(session)
    threads = threads_for(session, batches)
    if threads == 1 or len(batches) <= 1:
        yield [None] * len(batches)
        return
    statements = [batch["sql"] for batch in batches]
    with session.scanning(), side_by_side(session, partial(rows_of, session), statements, threads) as answers:
        yield answers


def threads_for(session: Session, batches: list[Batch]) -> int:
    if not session.warehouse.runs_in_process:
        return session.threads
    is_light = all(probe["weight"] <= MOST_ROWS_IN_PROCESS for batch in batches for probe in batch["probes"])
    return min(os.cpu_count() or 1, MOST_THREADS_IN_PROCESS) if is_light else 1


def turn_off_slow_planners(session: Session) -> None:
    warehouse = session.warehouse
    if not warehouse.slow_planners_sql:
        return
    for (name,) in fetch_rows(session, warehouse.slow_planners_sql):
        with contextlib.suppress(DexError):  # A profile may lock the configuration.
            fetch_rows(session, warehouse.planner_off_sql % name)
