"""`dex review` on generated edits, against really building them.

PROJECT_DIR is a built dbt project on DuckDB, with its profiles.yml and its database inside it. Only copies are changed.
"""

import argparse
import json
import math
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import yaml

from dex import Dex, DexError
from review_edits import Edit, Model, edit_numbered
from review_speed import applied, compare_speed
from review_truth import Builder, Table, counts_of, verdict_of

LEFT_OUT = shutil.ignore_patterns(".git", ".dex", "target", "logs")
NOT_COMMITTED = "*.duckdb*\n.dex/\ntarget/\nlogs/\ndbt_packages/\n.user.yml\n"
ROW_COUNTS = ("rows_before", "rows_after", "rows_added", "rows_removed", "rows_changed")
COLUMN_COUNTS = ("changed_rows", "total_before", "total_after")
# A total is a sum of floats, in another order on each side.
TOTAL_TOLERANCE = 1e-6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, metavar="PROJECT_DIR")
    parser.add_argument("--edits", type=int, help="how many: 100, or 3 with --speed")
    parser.add_argument("--start", type=int, default=0, help="the number of the first edit")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log", type=Path, help="gains a JSON line for each edit; the summary covers all of its lines")
    parser.add_argument("--speed", action="store_true", help="time the command against dbt and $RECCE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        built, reviewed, rival = (Path(folder, name) for name in ("built", "reviewed", "rival"))
        for root in (built, reviewed, rival) if options.speed else (built, reviewed):
            copy_project(options.project, root)
        builder = Builder(built, database_of(built))
        if options.speed:
            compare_speed(reviewed, rival, edits_that_change_data(builder, options))
            return
        log = options.log or Path(folder, "log.jsonl")
        models = models_of(builder)
        for number in range(options.start, options.start + (100 if options.edits is None else options.edits)):
            record = {"number": number, **trial(builder, reviewed, edit_numbered(models, number, options.seed))}
            with log.open("a") as lines:
                print(json.dumps(record), file=lines)
            print(f"{number}: {record['edit']}: {len(record['disagreements'])} disagreements", flush=True)
        summarise(log)


def copy_project(source: Path, root: Path) -> None:
    """As a repository of one commit."""
    shutil.copytree(source, root, ignore=LEFT_OUT)
    git = ["git", "-C", str(root), "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run([*git, "init", "-q", "-b", "main"], check=True)
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text(NOT_COMMITTED)
    subprocess.run([*git, "add", "-A"], check=True)
    subprocess.run([*git, "commit", "-q", "--no-gpg-sign", "-m", "Base"], check=True)


def database_of(root: Path) -> Path:
    name = yaml.safe_load((root / "dbt_project.yml").read_text())["profile"]
    profile = yaml.safe_load((root / "profiles.yml").read_text())[name]
    database = (root / profile["outputs"][profile["target"]].get("path", "")).resolve()
    if not (database.is_file() and database.is_relative_to(root.resolve())):
        raise SystemExit("The profile must name a DuckDB file inside the project. Build it first.")
    return database


def models_of(builder: Builder) -> list[Model]:
    models = []
    for name, node in sorted(builder.nodes.items()):
        if node["package_name"] == builder.project and node["language"] == "sql" and node.get("compiled_code"):
            path = node["original_file_path"]
            code = (builder.root / path).read_text(encoding="utf-8")
            columns = list(builder.base[name].types) if name in builder.base else []
            models.append(Model(name, path, code, node["compiled_code"], columns))
    return models


def edits_that_change_data(builder: Builder, options: argparse.Namespace) -> list[Edit]:
    """Others would flatter dex, which stops where nothing changes. One more is found, to warm the caches."""
    models, edits, number = models_of(builder), [], options.start
    while len(edits) <= (options.edits or 3):
        edit = edit_numbered(models, number, options.seed)
        tables = builder.build(edit.model.name, edit.model.path, edit.code)
        verdicts = {verdict_of(builder.base[name], table) for name, table in tables.items()}
        if "data_changes" in verdicts and "breaks" not in verdicts:
            edits.append(edit)
        number += 1
    return edits


def trial(builder: Builder, reviewed: Path, edit: Edit) -> dict:
    started = time.perf_counter()
    tables = builder.build(edit.model.name, edit.model.path, edit.code)
    built = time.perf_counter()
    with applied(reviewed, edit):
        try:
            listed = {one["name"]: one for one in Dex(reviewed, profiles_dir=reviewed).review().data["models"]}
        except DexError as error:
            listed = {name: {"verdict": "an error", "reason": str(error)} for name in tables}
    record = {
        "edit": f"{edit.model.name}, {edit.kind} ({edit.detail})",
        "build_seconds": built - started,
        "review_seconds": time.perf_counter() - built,
    }
    tally, disagreements = Counter(), []
    # A model that neither side looked at would agree for nothing.
    for name in [name for name in builder.base if name in tables or name in listed]:
        before = builder.base[name]
        disagreements += [f"{name}: {one}" for one in judge(listed.get(name), before, tables.get(name, before), tally)]
    return record | {"tally": tally, "disagreements": disagreements}


def judge(said: dict | None, before: Table, after: Table | None, tally: Counter) -> list[str]:
    """Where a review of one model departs from the truth. Each comparison is added to `tally`."""
    said = said or {"verdict": "unchanged"}
    verdict = verdict_of(before, after)
    tally.update(["verdicts", f"truly {verdict}"])
    if said["verdict"] != verdict:
        tally["false unchanged"] += said["verdict"] == "unchanged"
        return [f"dex says {said['verdict']}, and it is {verdict}. {said.get('reason') or ''}".strip()]
    tally["verdicts agree"] += 1
    if after is None or (verdict != "data_changes" and said.get("rows_before") is None):
        return []

    truth = counts_of(before, after, [name.lower() for name in said.get("key") or []])
    claims = {name: said.get(name) for name in ROW_COUNTS if name in truth}
    # A column that is not listed is said to be unchanged, and a key is said to be unique.
    claims |= {name: 0 for name in truth if name.endswith((".changed_rows", "repeated_keys"))}
    for column in said.get("columns") or []:
        figures = {f"{column['name'].lower()}.{name}": column.get(name) for name in COLUMN_COUNTS}
        claims |= {name: value for name, value in figures.items() if value is not None}
    wrong = [name for name, value in claims.items() if not is_same_figure(name, value, truth.get(name))]
    tally["counts"] += len(claims)
    tally["counts agree"] += len(claims) - len(wrong)
    return [f"dex says {name} is {claims[name]}, and it is {truth.get(name)}" for name in wrong]


def is_same_figure(name: str, said: float | None, truth: float | None) -> bool:
    if ".total_" not in name or said is None or truth is None:
        return said == truth
    return math.isclose(said, truth, rel_tol=TOTAL_TOLERANCE, abs_tol=TOTAL_TOLERANCE)


def summarise(log: Path) -> None:
    """An edit that was run again counts once, as it went last."""
    records = list({one["number"]: one for one in map(json.loads, log.read_text().splitlines())}.values())
    tally = sum((Counter(one["tally"]) for one in records), Counter())
    truths = ", ".join(f"{count} {name}" for name, count in sorted(tally.items()) if name.startswith("truly"))
    print(f"Edits that agree in full: {sum(not one['disagreements'] for one in records)} of {len(records)}")
    print(f"Verdicts that agree: {tally['verdicts agree']} of {tally['verdicts']} ({truths})")
    print(f"Counts that agree: {tally['counts agree']} of {tally['counts']}")
    print(f"Falsely unchanged: {tally['false unchanged']}")
    build, review = (sum(one[f"{step}_seconds"] for one in records) / len(records) for step in ("build", "review"))
    print(f"Mean time for an edit: {build:.1f} s to build, {review:.1f} s to review")
    for record in records:
        for disagreement in record["disagreements"]:
            print(f"Edit {record['number']}, {disagreement}")


if __name__ == "__main__":
    main()
