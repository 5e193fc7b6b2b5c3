"""What a statement would cost, from the warehouse's own planner. The ledger calibrates these constants."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dex.dbt_bridge.queries import dry_run, explain
from dex.dbt_bridge.session import Session
from dex.envelope import Json
from dex.errors import DexError

Plan = list[tuple[Any, ...]]

BYTES_A_SECOND, ROWS_A_SECOND, POSTGRES_COST_A_SECOND = 200e6, 20e6, 100e3
# The seconds that even the smallest statement takes.
OVERHEAD = {"postgres": 0.003, "clickhouse": 0.02, "trino": 0.2, "redshift": 0.2}
OTHER_OVERHEAD = 0.5
SIZES = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40, "PiB": 2**50}


@dataclass(frozen=True)
class Line:
    """One row of a breakdown. `amount` is None if the planner cannot say. An `upper_bound` may bill less."""

    name: str
    amount: float | None
    upper_bound: bool = False


def postgres(rows: Plan) -> float:
    plan = rows[0][0]
    parsed: list[Json] = json.loads(plan) if isinstance(plan, str) else plan
    return float(parsed[0]["Plan"]["Total Cost"]) / POSTGRES_COST_A_SECOND


def redshift(rows: Plan) -> float:
    scans = re.findall(r"Scan .*rows=(\d+) width=(\d+)", "\n".join(str(row[0]) for row in rows))
    return sum(int(count) * max(int(width), 8) for count, width in scans) / BYTES_A_SECOND


def snowflake(rows: Plan) -> float:
    return float(json.loads(str(rows[0][0]))["GlobalStats"]["bytesAssigned"]) / BYTES_A_SECOND


def spark(rows: Plan) -> float:
    """Spark answers with the error as text, and with 8 EiB for a table that it knows nothing of."""
    logical = str(rows[0][0]).partition("== Optimized Logical Plan ==")[2].partition("== Physical Plan ==")[0]
    sizes = re.findall(r"Relation .*Statistics\(sizeInBytes=([\d.]+) (\w+)", logical)
    return sum(float(number) * SIZES[unit] for number, unit in sizes) / BYTES_A_SECOND if logical else math.nan


def trino(rows: Plan) -> float:
    tables = json.loads(str(rows[0][0]))["inputTableColumnInfos"]
    sizes = [(float(one["estimate"]["outputSizeInBytes"]), float(one["estimate"]["outputRowCount"])) for one in tables]
    return sum(count / ROWS_A_SECOND if math.isnan(size) else size / BYTES_A_SECOND for size, count in sizes)


def clickhouse(rows: Plan) -> float:
    return sum(float(str(row[3])) for row in rows) / ROWS_A_SECOND


PLAN_READERS: dict[str, Callable[[Plan], float]] = {
    "postgres": postgres,
    "redshift": redshift,
    "snowflake": snowflake,
    "spark": spark,
    "databricks": spark,
    "trino": trino,
    "clickhouse": clickhouse,
}


def unit_of(connector: str) -> str:
    return "bytes" if connector == "bigquery" else "seconds"


def overhead(connector: str) -> float:
    return 0 if connector == "bigquery" else OVERHEAD.get(connector, OTHER_OVERHEAD)


def price(session: Session, sql: str) -> float | None:
    """None when the warehouse cannot plan the statement, or says nothing useful of it."""
    try:
        if session.connector == "bigquery":
            return dry_run(session, sql)
        seconds = PLAN_READERS[session.connector](explain(session, sql))
    except (DexError, LookupError, TypeError, ValueError):
        return None
    return None if math.isnan(seconds) else seconds + overhead(session.connector)


def priced(session: Session, name: str, sql: str, times: float = 1) -> Line:
    amount = price(session, sql)
    return Line(name, None if amount is None else amount * times)
