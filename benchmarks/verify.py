"""Recall of `dex maintain verify` on planted faults, and what it says of the untouched project.

    python benchmarks/verify.py PROJECT_DIR [--each 8] [--seed 1] [--database FILE]

PROJECT_DIR is a dbt project that `dbt build` has built on DuckDB, with a profiles.yml that names its database by a
relative path. All work is on a copy. A fault counts only if it changes the rebuilt model's rows, and it is found if
verifying that model alone gives a finding that is new or more severe.
"""

import argparse
import contextlib
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import sqlglot
import yaml
from sqlglot import exp

from dex import Dex, Envelope

SEVERITIES = ["low", "medium", "high"]
KINDS = [
    "duplicated parent key",
    "key format changed",
    "missing parents, inner join",
    "missing parents, left join",
    "join key dropped",
    "left join made inner",
]
# Of a parent's keys, one in this many is duplicated or removed.
ONE_IN = 3
# Each try rebuilds a model, so a kind is given up after this many tries for each fault that is wanted.
TRIES_A_FAULT = 10


@dataclass(frozen=True)
class Model:
    name: str
    relation: str
    sql: str
    file: Path
    header: str  # the Jinja that keeps its config and parents, once its SQL is replaced


@dataclass(frozen=True)
class Fault:
    """Either other `rows` for a `parent` relation, or other `sql` for the model."""

    kind: str
    model: Model
    place: str
    parent: str = ""
    rows: str = ""
    sql: str = ""


def read_manifest(root: Path) -> tuple[Path, dict[str, Any]]:
    target = root / yaml.safe_load((root / "dbt_project.yml").read_text()).get("target-path", "target")
    if not (target / "manifest.json").is_file():
        sys.exit(f"{target.name}/manifest.json is missing: run `dbt build` first.")
    return target, json.loads((target / "manifest.json").read_text())


def built_models(root: Path) -> Iterator[Model]:
    target, manifest = read_manifest(root)
    for node in manifest["nodes"].values():
        compiled = target / "compiled" / node["package_name"] / node["original_file_path"]
        is_own_sql = node["package_name"] == manifest["metadata"]["project_name"] and node.get("language") == "sql"
        if is_own_sql and node["config"]["materialized"] in ("table", "view") and compiled.is_file():
            config = {key: node["config"][key] for key in ("materialized", "schema", "alias") if node["config"][key]}
            header = f"{{{{ config({json.dumps(config)}) }}}}\n" + "".join(dependencies(manifest, node))
            file = root / node["original_file_path"]
            yield Model(node["name"], node["relation_name"], compiled.read_text(), file, header)


def dependencies(manifest: dict[str, Any], node: dict[str, Any]) -> Iterator[str]:
    for id in node["depends_on"]["nodes"]:
        if source := manifest["sources"].get(id):
            yield f"{{% do source('{source['source_name']}', '{source['name']}') %}}\n"
        elif manifest["nodes"][id]["config"]["materialized"] == "ephemeral":
            yield from dependencies(manifest, manifest["nodes"][id])
        else:
            yield f"{{% do ref('{manifest['nodes'][id]['name']}') %}}\n"


def find_database(root: Path) -> Path:
    names = {node["database"] for node in read_manifest(root)[1]["nodes"].values()}
    files = [file for name in names for suffix in ("duckdb", "db") for file in root.rglob(f"{name}.{suffix}")]
    if len(files) != 1:
        sys.exit("Name the project's DuckDB file with --database.")
    return files[0]


def stored_table(statement: exp.Expr, item: exp.Expr) -> exp.Table | None:
    """The relation that a joined item is, or that it selects from through CTEs."""
    ctes = {cte.alias.lower(): cte.this for cte in statement.find_all(exp.CTE)}
    while isinstance(item, exp.Table) and not item.db and item.name.lower() in ctes:
        source = ctes.pop(item.name.lower()).args.get("from_")
        item = source.this if source else exp.Null()
    return item if isinstance(item, exp.Table) and item.db else None


def equalities(join: exp.Join) -> list[exp.Expr]:
    on = join.args.get("on")
    parts = on.flatten() if isinstance(on, exp.And) else [on]
    return [part for part in parts if isinstance(part, exp.EQ) and len(list(part.find_all(exp.Column))) > 1]


def parent_keys(join: exp.Join) -> list[str]:
    columns = [column for part in equalities(join) for column in part.find_all(exp.Column)]
    own = [column.name for column in columns if column.table.lower() == join.this.alias_or_name.lower()]
    return own + [key.name for key in join.args.get("using") or []]


def data_faults(database: duckdb.DuckDBPyConnection, model: Model, statement: exp.Expr) -> Iterator[Fault]:
    """Faults in a relation that the model looks up by a key which is unique there."""
    for join in statement.find_all(exp.Join):
        table, keys = stored_table(statement, join.this), parent_keys(join)
        if not table or not keys or join.side not in ("", "LEFT"):
            continue
        parent = ".".join(part.sql("duckdb") for part in table.parts)
        quoted = [exp.to_identifier(key, quoted=True).sql("duckdb") for key in keys]
        whole_key = f"hash({', '.join(quoted)})"
        counts = f"select count(*) = count(distinct {whole_key}), any_value(typeof({quoted[0]})) from {parent}"
        try:
            [(is_unique, key_type)] = database.execute(counts).fetchall()
        except duckdb.Error:
            continue  # A CTE renames the key.
        if not is_unique or not key_type:
            continue
        everything, chosen = f"select * from {parent}", f"{whole_key} % {ONE_IN} = 0"
        changed = f"'x' || {quoted[0]}" if key_type == "VARCHAR" else f"{quoted[0]} + 1000000"
        missing = "missing parents, left join" if join.side else "missing parents, inner join"
        for kind, rows in {
            "duplicated parent key": f"{everything} union all {everything} where {chosen}",
            "key format changed": f"select * replace ({changed} as {quoted[0]}) from {parent}",
            missing: f"{everything} where not {chosen}",
        }.items():
            yield Fault(kind, model, f"{table.name} ({', '.join(keys)})", parent=parent, rows=rows)


def sql_faults(model: Model, statement: exp.Expr) -> Iterator[Fault]:
    for number, join in enumerate(statement.find_all(exp.Join)):
        keys = equalities(join)
        for position in range(len(keys) if len(keys) > 1 else 0):
            edited = statement.copy()
            equalities(list(edited.find_all(exp.Join))[number])[position].replace(exp.true())
            yield Fault("join key dropped", model, keys[position].sql("duckdb"), sql=edited.sql("duckdb"))
        if join.side == "LEFT":
            edited = statement.copy()
            for part in ("side", "kind"):
                list(edited.find_all(exp.Join))[number].set(part, None)
            yield Fault("left join made inner", model, join.this.alias_or_name, sql=edited.sql("duckdb"))


def replace_rows(database: duckdb.DuckDBPyConnection, relation: str, select: str) -> None:
    """Leaves a table, where there was a table or a view."""
    table = exp.to_table(relation, dialect="duckdb")
    views = "select count(*) from duckdb_views() where schema_name ilike ? and view_name ilike ?"
    [(is_view,)] = database.execute(views, [table.db, table.name]).fetchall()
    database.execute(f"create or replace temp table planted as (\n{select}\n)")
    database.execute(f"drop {'view' if is_view else 'table'} {relation}")
    database.execute(f"create table {relation} as from planted")


def fingerprint(database: duckdb.DuckDBPyConnection, sql: str) -> tuple[int, int]:
    [(count, digest)] = database.execute(f"select count(*), sum(hash(t)) from (\n{sql}\n) as t").fetchall()
    return count, digest


def does_harm(database: duckdb.DuckDBPyConnection, fault: Fault) -> bool:
    """Of a model whose rows differ from run to run, only their number is compared."""
    database.execute("begin")
    try:
        before, again = fingerprint(database, fault.model.sql), fingerprint(database, fault.model.sql)
        if fault.parent:
            replace_rows(database, fault.parent, fault.rows)
        after = fingerprint(database, fault.sql or fault.model.sql)
    except duckdb.Error:
        return False  # A build would fail, so there is nothing for verify to find.
    finally:
        database.execute("rollback")
    return after != before if before == again else after[0] != before[0]


def choose_faults(root: Path, file: Path, each: int, seed: int) -> list[Fault]:
    with duckdb.connect(file, config={"threads": 1}) as database:
        candidates: list[Fault] = []
        for model in sorted(built_models(root), key=lambda model: model.name):
            with contextlib.suppress(sqlglot.errors.SqlglotError):
                statement = sqlglot.parse_one(model.sql, read="duckdb")
                candidates += [*data_faults(database, model, statement), *sql_faults(model, statement)]
        candidates = list(dict.fromkeys(candidates))
        random.Random(seed).shuffle(candidates)
        chosen: list[Fault] = []
        for kind in KINDS:
            tried = [fault for fault in candidates if fault.kind == kind][: each * TRIES_A_FAULT]
            harmful = (fault for fault in tried if does_harm(database, fault))
            chosen += [fault for _, fault in zip(range(each), harmful, strict=False)]
    return chosen


@contextlib.contextmanager
def planted(file: Path, fault: Fault) -> Iterator[None]:
    saved, text = file.with_suffix(".saved"), fault.model.file.read_bytes()
    shutil.copy(file, saved)
    with duckdb.connect(file) as database:
        if fault.parent:
            replace_rows(database, fault.parent, fault.rows)
        replace_rows(database, fault.model.relation, fault.sql or fault.model.sql)
    if fault.sql:
        fault.model.file.write_text(f"{fault.model.header}{{% raw %}}{fault.sql}{{% endraw %}}")
    yield
    saved.replace(file)
    if fault.sql:
        fault.model.file.write_bytes(text)


def verify(root: Path, *models: str) -> Envelope:
    report = Dex(root).verify(*models)
    if report.status != "ok" or any(one["code"] == "project_does_not_compile" for one in report.findings):
        sys.exit(f"verify failed: {report.errors or report.findings[0]['detail']}")
    return report


def levels(report: Envelope) -> dict[tuple[str, ...], int]:
    """The worst severity for each code, relation and join, effects included."""
    worst: dict[tuple[str, ...], int] = {}
    for finding in (one for cause in report.findings for one in [cause, *cause["effects"]]):
        key = (finding["code"], finding["identifier"], *finding["data"].get("joins", []))
        worst[key] = max(worst.get(key, 0), SEVERITIES.index(finding["severity"]))
    return worst


def outcome(untouched: Envelope, faulty: Envelope) -> str:
    """The worst severity that the fault brought; else whether it made dex list a join as not checked."""
    known = levels(untouched)
    brought = [level for key, level in levels(faulty).items() if level > known.get(key, -1)]
    if brought:
        return SEVERITIES[max(brought)]
    listed = faulty.data["suppressed"].keys() - untouched.data["suppressed"].keys()
    return "listed" if any(what.startswith("join") for what in listed) else "missed"


def print_untouched(report: Envelope) -> None:
    counts = Counter(finding["severity"] for finding in report.findings)
    print("Untouched:", ", ".join(f"{counts[severity]} {severity}" for severity in reversed(SEVERITIES)))
    for finding in (one for one in report.findings if one["severity"] != "low"):
        effects = f" ({len(finding['effects'])} effects)" if finding["effects"] else ""
        print(f"  {finding['severity']} {finding['code']} {finding['identifier']}: {finding['detail']}{effects}")


def print_recall(outcomes: list[tuple[str, str]]) -> None:
    print("\n| Fault | Planted | Medium or high | Low | Listed as not checked | Missed |\n" + "|---" * 6 + "|")
    for kind in [*KINDS, "all"]:
        counts = Counter(result for planted_kind, result in outcomes if kind in (planted_kind, "all"))
        cells = [counts.total(), counts["high"] + counts["medium"], counts["low"], counts["listed"], counts["missed"]]
        print(f"| {kind} | {' | '.join(map(str, cells))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--each", type=int, default=8, help="the most faults of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database", type=Path, help="the DuckDB file, relative to the project")
    arguments = parser.parse_args()
    if not (arguments.project / "dbt_project.yml").is_file():
        parser.error(f"{arguments.project} is not a dbt project.")

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "project"
        shutil.copytree(arguments.project, root, ignore=shutil.ignore_patterns(".git", ".dex"))
        file = (root / arguments.database).resolve() if arguments.database else find_database(root)
        if not file.is_relative_to(root):
            parser.error("The database must be inside the project, so that only its copy is changed.")
        with contextlib.chdir(root):
            untouched = verify(root)
            print_untouched(untouched)
            print("\nPlanted:")
            outcomes = []
            for fault in choose_faults(root, file, arguments.each, arguments.seed):
                with planted(file, fault):
                    result = outcome(untouched, verify(root, fault.model.name))
                outcomes.append((fault.kind, result))
                print(f"  {result:6} {fault.kind}: {fault.model.name}, {fault.place}", flush=True)
    print_recall(outcomes)


if __name__ == "__main__":
    main()
