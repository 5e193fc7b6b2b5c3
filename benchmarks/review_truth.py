"""What an edit really does: dbt builds it, and plain Python compares the rows. Nothing here comes from dex."""

import contextlib
import json
import math
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import duckdb
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from held_clock import hold_clock

# Floats that agree to this many digits are equal.
DIGITS = 9
NEAR_ZERO = 1e-9


@dataclass(frozen=True)
class Table:
    types: dict[str, str]
    rows: list[dict]


def dbt(root: Path, *arguments: str):
    quiet = ("--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats")
    with contextlib.chdir(root):
        outcome = dbtRunner().invoke([*arguments, "--profiles-dir", ".", "--threads", "1", *quiet])
        DuckDBConnectionManager.close_all_connections()
    if outcome.exception:
        raise SystemExit(f"dbt {' '.join(arguments)} failed: {outcome.exception}")
    return outcome


class Builder:
    """Builds a project once as it is, and then each edit on a fresh copy of that database."""

    def __init__(self, root: Path, database: Path) -> None:
        self.root, self.database = root, database
        hold_clock(database)
        if not dbt(root, "run", "--full-refresh").success:
            raise SystemExit("The project does not build as it is.")
        manifest = json.loads((root / "target/manifest.json").read_text())
        self.project = manifest["metadata"]["project_name"]
        self.nodes = {node["name"]: node for node in manifest["nodes"].values() if node["resource_type"] == "model"}
        self.base = self._read([name for name, node in self.nodes.items() if node["relation_name"]])
        self._saved = shutil.copy(database, root.with_name("base.duckdb"))

    def build(self, model: str, path: str, code: str) -> dict[str, Table | None]:
        """The model and all below it, with None for each that fails or is skipped."""
        file = self.root / path
        original = file.read_bytes()
        shutil.copy(self._saved, self.database)
        file.write_text(code, encoding="utf-8")
        try:
            results = dbt(self.root, "run", "--full-refresh", "--no-write-json", "-s", f"{model}+").result
        finally:
            file.write_bytes(original)
        statuses = {one.node.name: one.status for one in results if one.node.name in self.base}
        built = self._read([name for name, status in statuses.items() if status == "success"])
        return {name: built.get(name) for name in statuses}

    def _read(self, names: list[str]) -> dict[str, Table]:
        """A view that fails when it is read is left out."""
        tables = {}
        with contextlib.chdir(self.root), duckdb.connect(self.database) as connection:
            for name in names:
                with contextlib.suppress(duckdb.Error):
                    result = connection.sql(f"select * from {self.nodes[name]['relation_name']}")
                    types = {one.lower(): str(kind) for one, kind in zip(result.columns, result.types, strict=True)}
                    tables[name] = Table(types, [dict(zip(types, row, strict=True)) for row in result.fetchall()])
        return tables


def verdict_of(before: Table, after: Table | None) -> str:
    if after is None:
        return "breaks"
    if any(without_size(after.types.get(name, "")) != without_size(kind) for name, kind in before.types.items()):
        return "data_changes"
    if bag(before, list(before.types)) != bag(after, list(before.types)):
        return "data_changes"
    return "additive" if len(after.types) > len(before.types) else "unchanged"


def without_size(kind: str) -> str:
    """A type that only changes its size is no change, as long as its values are the same."""
    kind = re.sub(r"\([\d, ]+\)", "", kind).replace("FLOAT", "DOUBLE")
    return re.sub(r"^U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?$", "INTEGER", kind)


def counts_of(before: Table, after: Table, key: list[str] | None) -> dict[str, float | None]:
    """Every figure that a review may give, over the columns that both sides have."""
    shared = [name for name in before.types if name in after.types]
    counts = {"rows_before": len(before.rows), "rows_after": len(after.rows)}
    for side, table in (("before", before), ("after", after)):
        counts |= {f"{name}.total_{side}": total(table, name) for name in table.types}
    if not key:
        old, new = bag(before, shared), bag(after, shared)
        return counts | {"rows_added": (new - old).total(), "rows_removed": (old - new).total()}

    old, new = ({values(row, key): row for row in table.rows} for table in (before, after))
    counts["repeated_keys"] = len(before.rows) - len(old) + len(after.rows) - len(new)
    differing = [{name for name in shared if not equal(old[id][name], new[id][name])} for id in old.keys() & new.keys()]
    counts |= {f"{name}.changed_rows": sum(name in names for names in differing) for name in shared}
    return counts | {
        "rows_added": len(new.keys() - old.keys()),
        "rows_removed": len(old.keys() - new.keys()),
        "rows_changed": sum(map(bool, differing)),
    }


def bag(table: Table, names: list[str]) -> Counter:
    return Counter(values(row, names) for row in table.rows)


def values(row: dict, names: list[str]) -> tuple:
    return tuple(comparable(row[name]) for name in names)


def comparable(value: object) -> object:
    if isinstance(value, float):
        return "nan" if math.isnan(value) else float(f"{value:.{DIGITS}g}") * (abs(value) > NEAR_ZERO)
    return repr(value) if isinstance(value, list | dict) else value


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def equal(one: object, other: object) -> bool:
    if is_number(one) and is_number(other) and float in (type(one), type(other)):
        is_close = math.isclose(one, other, rel_tol=10**-DIGITS, abs_tol=NEAR_ZERO)
        return is_close or (math.isnan(one) and math.isnan(other))
    return comparable(one) == comparable(other)


def total(table: Table, name: str) -> float | None:
    numbers = [float(row[name]) for row in table.rows if is_number(row[name])]
    return sum(numbers) if numbers else None
