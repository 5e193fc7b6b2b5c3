"""Stopping a DuckDB file's clock, so that two builds of a project can agree."""

from datetime import UTC, datetime
from pathlib import Path

import duckdb

CLOCKS = {
    "timestamptz": ("now", "get_current_timestamp", "transaction_timestamp"),
    "timestamp": ("current_localtimestamp",),
    "date": ("today", "current_date"),
}


def hold_clock(database: Path) -> None:
    """A macro in the database comes before DuckDB's function of the same name. Jinja's clock is not held."""
    moment = f"cast('{datetime.now(UTC)}' as timestamptz)"
    with duckdb.connect(database) as connection:
        for kind, names in CLOCKS.items():
            for name in names:
                connection.execute(f'create or replace macro "{name}"() as cast({moment} as {kind})')
