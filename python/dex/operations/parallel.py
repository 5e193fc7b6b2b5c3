"""Running a stage's statements side by side, where that is faster."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from functools import partial

from dex.dbt_bridge.queries import rows_of
from dex.dbt_bridge.session import Session
from dex.dbt_bridge.workers import side_by_side
from dex.operations.memory import trim_cache
from dex.operations.probes import Batch
from dex.warehouses import Rows

# An engine in this process shares its cores and its memory. Larger scans use every core as it is.
MOST_THREADS_IN_PROCESS = 4
MOST_ROWS_IN_PROCESS = 1_000_000
STATEMENTS_IN_A_ROUND = 12


def in_rounds(session: Session, batches: list[Batch]) -> Iterator[list[Batch]]:
    """All at once, unless the engine is in this process: that gives back memory after each round."""
    if not session.warehouse.runs_in_process:
        yield batches
        return
    for start in range(0, len(batches), STATEMENTS_IN_A_ROUND):
        yield batches[start : start + STATEMENTS_IN_A_ROUND]
        trim_cache(session)


@contextlib.contextmanager
def started_together(session: Session, batches: list[Batch]) -> Iterator[Iterable[Rows | None]]:
    """Gives each batch's rows in order. None stands for one that was not started or that failed."""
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
