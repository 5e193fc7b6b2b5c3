"""Renaming a random sample of a project's columns, with a real build after each.

    python benchmarks/renames.py PROJECT_DIR [--sample N] [--seed S] [--work DIR] [--plan-only]

PROJECT_DIR is a built dbt project that holds its profiles.yml and its DuckDB file. All work is done on a copy. The
sample is drawn from every column of every model of the project's own that has a relation. A planned rename is applied,
and the model is built with all below it and all else that changed. It is broken if a node fails that passed before, if
a column other than the renamed one changes its name or place, or if any value differs.

So that two builds can agree, the copy runs on one thread, and the clock and `random()` are constants there. Columns
that still differ between two builds of the untouched project are left out of the comparison, and counted.

With the same `--work`, a run goes on where it stopped.
"""

import argparse
import contextlib
import json
import random
import re
import shutil
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import duckdb
import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from dex import Dex, DexError
from dex.base.location import Options, find_project
from dex.operations.session import open_session
from held_clock import hold_clock

FIXED_RANDOM = "create or replace macro random() as 0.42::double"
ONE_THREAD = {"threads": 1}
FAILED = ("error", "fail", "skipped", "runtime error")
SUFFIX = "_renamed"


@dataclass
class Table:
    """A model's relation before any rename. `steady` has the positions of the columns that two builds agree on."""

    name: str
    selector: str
    relation: str
    columns: list[str]
    steady: list[int]
    digest: str


@dataclass
class Outcome:
    column: str
    status: str
    reason: str
    plan_seconds: float
    build_seconds: float = 0
    diff: str = ""


class Copy:
    """The project in `work/project`, and in `work/saved` what is needed to put it back."""

    def __init__(self, source: Path, work: Path) -> None:
        self.root, self.saved, self.record = work / "project", work / "saved", work / "baseline.json"
        if self.record.exists():
            self.put_back()
        else:
            self._set_up(source)
        baseline = json.loads(self.record.read_text())
        self.database = self.root / baseline["database"]
        self.failing = set(baseline["failing"])
        self.tables = {id: Table(**table) for id, table in baseline["tables"].items()}

    def _set_up(self, source: Path) -> None:
        for folder in (self.root, self.saved):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source, self.root, ignore=shutil.ignore_patterns(".git", ".dex", "logs"))
        self.database = self._own_database()
        self._use_one_thread()
        hold_clock(self.database)
        with self.connect() as connection:
            connection.execute(FIXED_RANDOM)
        first = self.dbt("run", "--full-refresh")
        own = json.loads((self.root / "target/manifest.json").read_text())["metadata"]["project_name"]
        models = [one.node for one in first if one.node.resource_type == "model" and one.status == "success"]
        earlier = {model.unique_id: self.column_digests(model.relation_name) for model in models}
        second = self.dbt("build", "--full-refresh", "--exclude", "resource_type:seed")
        tables = {}
        for model in models:
            digests = self.column_digests(model.relation_name)
            steady = [number for number, name in enumerate(digests) if digests[name] == earlier[model.unique_id][name]]
            name = model.search_name if model.package_name == own else ""
            digest = self.row_digest(model.relation_name, steady)
            tables[model.unique_id] = Table(name, ".".join(model.fqn), model.relation_name, [*digests], steady, digest)
        # This fills dex's caches, as any earlier command would have.
        Dex(self.root).references([f"{one.name}.{one.columns[0]}" for one in tables.values() if one.name][:1])
        shutil.copytree(self.root, self.saved, symlinks=True)
        baseline = {
            "database": str(self.database.relative_to(self.root)),
            "failing": [one.node.unique_id for one in second if one.status in FAILED],
            "tables": {id: asdict(table) for id, table in tables.items()},
        }
        self.record.write_text(json.dumps(baseline))

    def _own_database(self) -> Path:
        with contextlib.chdir(self.root), open_session(find_project(Options(project_dir=self.root))) as session:
            file = session.database_file and session.database_file.resolve()
        if not file or not file.is_relative_to(self.root):
            raise SystemExit("The profile must name a DuckDB file inside the project, by a relative path.")
        return file

    def _use_one_thread(self) -> None:
        """With more, DuckDB settles ties in a window differently from one build to the next."""
        file = self.root / "profiles.yml"
        profiles = yaml.safe_load(file.read_text())
        for output in (output for profile in profiles.values() for output in profile.get("outputs", {}).values()):
            output["settings"] = (output.get("settings") or {}) | ONE_THREAD
        file.write_text(yaml.safe_dump(profiles))

    def put_back(self) -> None:
        """Copies back the files that differ from the saved ones."""
        for saved in (one for one in self.saved.rglob("*") if one.is_file()):
            file = self.root / saved.relative_to(self.saved)
            if not file.exists() or file.stat().st_mtime_ns != saved.stat().st_mtime_ns:
                shutil.copy2(saved, file)
        for log in self.root.rglob("*.duckdb.wal"):
            log.unlink()

    def connect(self) -> duckdb.DuckDBPyConnection:
        return duckdb.connect(self.database, config={**ONE_THREAD})

    def dbt(self, *arguments: str) -> list[Any]:
        places = ["--project-dir", str(self.root), "--profiles-dir", str(self.root), "--target-path", "target"]
        quiet = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]
        with contextlib.chdir(self.root):
            result = dbtRunner().invoke([*arguments, *places, *quiet, "--threads", "1"])
            DuckDBConnectionManager.close_all_connections()
        if result.exception:
            raise DexError("execution_failure", " ".join(str(result.exception).split()))
        return list(result.result)

    def values_of(self, connection: duckdb.DuckDBPyConnection, relation: str) -> dict[str, str]:
        """Each column as SQL. The last digits of a double depend on the order in which it was summed."""
        described = connection.execute(f"describe {relation}").fetchall()
        quoted = {name: '"' + name.replace('"', '""') + '"' for name, *_ in described}
        return {name: quoted[name] + ("::real" if type == "DOUBLE" else "") for name, type, *_ in described}

    def column_digests(self, relation: str) -> dict[str, int]:
        with contextlib.chdir(self.root), self.connect() as connection:
            values = self.values_of(connection, relation)
            sums = ", ".join(f"sum(hash({value}))" for value in values.values())
            [row] = connection.execute(f"select {sums} from {relation}").fetchall()
        return dict(zip(values, row, strict=True))

    def row_digest(self, relation: str, positions: list[int]) -> str:
        with contextlib.chdir(self.root), self.connect() as connection:
            return self.digest_on(connection, relation, positions)

    def digest_on(self, connection: duckdb.DuckDBPyConnection, relation: str, positions: list[int]) -> str:
        values = list(self.values_of(connection, relation).values())
        if not positions:
            return ""
        row = ", ".join(values[number] for number in positions)
        return str(connection.execute(f"select count(*), sum(hash({row})) from {relation}").fetchall())

    def damage(self, table: Table, old: str, new: str) -> str:
        """Builds what the rename reaches, and says what is wrong. Empty if nothing is."""
        selection = ["--select", f"{table.selector}+", "state:modified+", "--state", str(self.saved / "target")]
        try:
            results = self.dbt("build", "--full-refresh", "--no-write-json", *selection)
        except DexError as error:
            return str(error)
        for one in results:
            if one.status in FAILED and one.node.unique_id not in self.failing:
                return f"{one.node.name}: {' '.join(str(one.message).split())}"
        built = [self.tables[one.node.unique_id] for one in results if one.node.unique_id in self.tables]
        if table not in built:
            return f"{table.name} was not built"
        with contextlib.chdir(self.root), self.connect() as connection:
            for one in built:
                columns = list(self.values_of(connection, one.relation))
                renamed = [new if name.lower() == old.lower() else name for name in one.columns]
                if columns != renamed and (one is table or columns != one.columns):
                    return f"{one.relation} has other columns: {sorted(set(columns) ^ set(one.columns))}"
                if self.digest_on(connection, one.relation, one.steady) != one.digest:
                    return f"{one.relation} has other rows"
        return ""


def try_rename(copy: Copy, table: Table, column: str, plan_only: bool) -> Outcome:
    name, start = f"{table.name}.{column}", time.process_time()
    new = re.sub(r"[^a-z0-9]+", "_", f"{column.lower()}{SUFFIX}").lstrip("_0123456789")
    dex = Dex(copy.root)
    try:
        with contextlib.chdir(copy.root):
            plan = dex.rename("column", name, new)
    except DexError as error:
        return Outcome(name, "refused", str(error).partition("\n")[2] or str(error), time.process_time() - start)
    planned = time.process_time()
    diff = "".join(one["unified"] for one in plan.diffs)
    if plan_only:
        return Outcome(name, "planned", "", planned - start, diff=diff)
    dex.apply(plan.data["plan_id"])
    damage = copy.damage(table, column, new)
    copy.put_back()
    status = "broken" if damage else "kept"
    return Outcome(name, status, damage, planned - start, time.process_time() - planned, diff)


def report(copy: Copy, outcomes: list[Outcome], population: int) -> None:
    counts = Counter(one.status for one in outcomes)
    planned = len(outcomes) - counts["refused"]
    unsteady = sum(len(table.columns) - len(table.steady) for table in copy.tables.values())
    print(f"\n{len(outcomes)} of {population:,} columns: {planned} planned ({planned / len(outcomes):.0%}),", end=" ")
    print(f"{counts['refused']} refused, {counts['broken']} broken of {counts['kept'] + counts['broken']} built")
    print(f"Columns whose values differ between two untouched builds, and are not compared: {unsteady}")
    plans = [one.plan_seconds for one in outcomes]
    builds = [one.build_seconds for one in outcomes if one.build_seconds] or [0]
    print(f"CPU seconds for a column, median: {statistics.median(plans):.1f} to plan (most {max(plans):.1f}),", end=" ")
    print(f"{statistics.median(builds):.1f} to build and compare")
    for one in outcomes:
        if one.reason:
            print(f"\n{one.status}: {one.column}\n{one.reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project_dir", type=Path)
    parser.add_argument("--sample", type=int, default=25, help="A larger one starts with the same columns.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=Path, help="Keeps the copy, and each column's outcome with its diff.")
    parser.add_argument("--plan-only", action="store_true", help="Builds nothing, so it cannot find a broken plan.")
    options = parser.parse_args()
    if options.sample < 1:
        parser.error("--sample must be 1 or more")
    work = (options.work or Path(tempfile.mkdtemp(prefix="renames"))).resolve()
    print(f"To go on after an interruption, pass --work {work}", flush=True)
    copy = Copy(options.project_dir.resolve(), work)

    tables = sorted((table for table in copy.tables.values() if table.name), key=lambda table: table.name)
    columns = [(table, column) for table in tables for column in table.columns]
    random.Random(options.seed).shuffle(columns)
    log = work / ("plans.jsonl" if options.plan_only else "outcomes.jsonl")
    lines = log.read_text().splitlines() if log.exists() else []
    known = {one.column: one for one in (Outcome(**json.loads(line)) for line in lines)}
    outcomes = []
    for table, column in columns[: options.sample]:
        outcome = known.get(f"{table.name}.{column}")
        if outcome is None:
            outcome = try_rename(copy, table, column, options.plan_only)
            with log.open("a") as file:
                file.write(json.dumps(asdict(outcome)) + "\n")
        outcomes.append(outcome)
        print(f"{outcome.status:8} {outcome.column} ({outcome.plan_seconds:.1f} s)", flush=True)
    report(copy, outcomes, len(columns))


if __name__ == "__main__":
    main()
