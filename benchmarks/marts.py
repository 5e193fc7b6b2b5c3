"""Mart requests against hand-written SQL, on a copy of a built DuckDB project.

    python benchmarks/marts.py PROJECT_DIR REQUESTS.yml [NAME ...]

REQUESTS.yml is a list. Each entry has a `request`, and `sql` that gives the right rows under the request's column
names. The SQL may use `{{ ref('model') }}`. Each request meets the project as it was.
"""

import argparse
import contextlib
import math
import re
import shutil
import tempfile
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import duckdb
import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager

from dex import Dex, DexError
from dex.base.location import Options, find_project
from dex.envelope import Json
from dex.operations.session import open_session

REF = re.compile(r"""\{\{\s*ref\(['"](\w+)['"]\)\s*\}\}""")
# Sums of floats differ in their last digits with the order of the rows.
TOLERANCE = 1e-9
SORTING_DIGITS = 6
Row = tuple[object, ...]


class ProjectCopy:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.dex = Dex(root)
        with open_session(find_project(Options(project_dir=root))) as session:
            self.database = (root / session.adapter.config.credentials.path).resolve()
            self.relations = {one.name: one.relation_name for one in session.manifest.nodes.values() if one.is_refable}
        if not self.database.is_relative_to(root):
            raise SystemExit(f"{self.database} is outside the project, so a build would change the original.")

    def query(self, sql: str) -> tuple[list[str], list[Row]]:
        DuckDBConnectionManager.close_all_connections()
        with duckdb.connect(self.database) as connection:
            result = connection.sql(REF.sub(lambda call: self.relations[call[1]], sql))
            return result.columns, result.fetchall()

    def built_rows(self, model: str, columns: list[str]) -> list[Row]:
        _, [(schema,), *_] = self.query(
            f"select table_schema from information_schema.tables where table_name = '{model}'"
        )
        listed = ", ".join(f'"{one}"' for one in columns)
        return self.query(f'select {listed} from "{schema}"."{model}"')[1]

    @contextlib.contextmanager
    def restoring(self, paths: list[str]) -> Iterator[None]:
        files = [self.database, *(self.root / one for one in paths)]
        before = {one: one.read_bytes() for one in files if one.exists()}
        try:
            yield
        finally:
            DuckDBConnectionManager.close_all_connections()
            for one in files:
                one.unlink(missing_ok=True)
            for one, content in before.items():
                one.write_bytes(content)


def outcome_of(project: ProjectCopy, entry: Json) -> tuple[str, str]:
    """One of `equal`, `refused`, `failed` and `WRONG`, with a remark."""
    columns, expected = project.query(entry["sql"])
    try:
        plan = project.dex.mart_plan(entry["request"]).data
    except DexError as error:
        return "refused", str(error)
    if not plan["plan_id"]:
        return "refused", plan["reason"]
    models = plan["blast_radius"]["changed"] + plan["blast_radius"]["created"]
    with project.restoring(plan["paths"]):
        project.dex.apply()
        if errors := project.dex.build(models, install_deps=False).errors:
            return "failed", " ".join(errors)
        actual = project.built_rows(models[-1], columns)
    tables = ", ".join(dict.fromkeys(one["table"] for one in plan["fields"]))
    if not (difference := first_difference(actual, expected)):
        return "equal", f"{len(actual)} rows, from {tables}"
    if not first_difference(nulls_as_zero(actual), nulls_as_zero(expected)):
        return "equal", f"{len(actual)} rows, from {tables}, but for 0 against null: {difference}"
    return "WRONG", f"{difference}, from {tables}"


def first_difference(actual: list[Row], expected: list[Row]) -> str | None:
    if len(actual) != len(expected):
        return f"{len(actual)} rows, not {len(expected)}"
    for ours, theirs in zip(in_order(actual), in_order(expected), strict=True):
        if not all(map(is_same, ours, theirs)):
            return f"{ours}, not {theirs}"
    return None


def in_order(rows: list[Row]) -> list[Row]:
    def text(value: object) -> str:
        return f"{value:.{SORTING_DIGITS}g}" if isinstance(value, float) else str(value)

    comparable_rows = [tuple(map(comparable, row)) for row in rows]
    return sorted(comparable_rows, key=lambda row: (list(map(text, row)), str(row)))


def comparable(value: object) -> object:
    if isinstance(value, int | Decimal):
        return float(value)
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time())
    return value


def is_same(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return ours == theirs


def nulls_as_zero(rows: list[Row]) -> list[Row]:
    """A sum over no rows is 0 in dex's models, and null in plain SQL."""
    return [tuple(0 if value is None else value for value in row) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("requests", type=Path)
    parser.add_argument("names", nargs="*", help="Run only these requests.")
    arguments = parser.parse_args()
    entries = yaml.safe_load(arguments.requests.read_text(encoding="utf-8"))
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "project"
        shutil.copytree(arguments.project, root, ignore=shutil.ignore_patterns(".git", "logs"))
        with contextlib.chdir(root):
            project = ProjectCopy(root)
            for entry in entries:
                name = entry["request"].get("name") or entry["request"]["add_to"]
                if name in arguments.names or not arguments.names:
                    outcome, remark = outcome_of(project, entry)
                    outcomes.append(outcome)
                    print(f"{outcome:8}{name}: {remark}", flush=True)
    print(f"Equal at the first try: {outcomes.count('equal')} of {len(outcomes)}. Wrong: {outcomes.count('WRONG')}.")


if __name__ == "__main__":
    main()
