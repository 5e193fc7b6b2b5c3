"""Replays real days: how many planted faults does a check name, and on how many ordinary mornings does it alarm?

For each of a few baselines, the table is loaded up to that day and a snapshot is taken the next morning. It is then
loaded on, by 1 to 30 days, and checked: as it is, and with one fault at a time in the last load.
With `--explain`, each fault lasts for one to three loads, and its explanation is held against what was planted.
"""

import argparse
import itertools
import os
import random
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import duckdb
import time_machine

from dex import Dex, Finding
from replay_data import DATA_SETS, EVEN_FAULTS, FAULTS, LADDERS, SEGMENT_FAULTS, STOPS, DataSet, Fault, download

MORNING = time(7, tzinfo=UTC)
LEAST_HISTORY_DAYS, OLDEST_BASELINE_DAYS = 45, 30
PROJECT = {
    "dbt_project.yml": "{name: replay, profile: replay, vars: {dex: {recent_min_rows: 0}}}",
    "profiles.yml": "replay: {target: dev, outputs: {dev: {type: duckdb, path: replay.duckdb}}}",
    "models/sources.yml": "sources: [{name: raw, tables: [{name: events}]}]",
}


@dataclass(frozen=True)
class Case:
    """A baseline on the morning of `baseline`, and a check on that of `morning`."""

    baseline: date
    morning: date
    fault: str | None
    loads: int = 1


def fault_named(name: str) -> Fault:
    """A name such as `nulls: 5%` is a rung of a ladder."""
    kind, _, size = name.partition(": ")
    return LADDERS[kind][size] if size else (FAULTS | SEGMENT_FAULTS)[name]


class Replay:
    def __init__(self, data_set: DataSet, file: Path, root: Path, recent: bool = False) -> None:
        self.data_set, self.root, self.recent = data_set, root, recent
        self.checks = self.windowed_checks = 0
        for path, text in PROJECT.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        rows = f"select row_number() over (order by happened_at, ref, amount) as id, * from ({data_set.select})"
        self.sql(f"create schema raw; create schema kept; create table kept.events as {rows.format(file=file)}")

    def sql(self, statements: str) -> list[tuple]:
        with duckdb.connect(self.root / "replay.duckdb") as connection:
            return connection.execute(statements).fetchall()

    def cases(self, baselines: int, mornings: int, fault_rounds: int) -> list[Case]:
        """Baselines are spread evenly, and the ages of the mornings are drawn with a fixed seed."""
        [(first, last)] = self.sql("select min(happened_at)::date, max(happened_at)::date from kept.events")
        days = (last - first).days - LEAST_HISTORY_DAYS * self.data_set.fault_days - OLDEST_BASELINE_DAYS
        draw, cases = random.Random(0), []
        faults = [name for name in FAULTS if self.data_set.has_hours or name != "time zone"] * fault_rounds
        draw.shuffle(faults)
        for number in range(baselines):
            baseline = last - timedelta(OLDEST_BASELINE_DAYS + days * number // (baselines - 1))
            for fault in [None] * mornings + faults[number::baselines]:
                # A week's load comes on Monday, and must be wholly after the baseline.
                is_weekly = fault and self.data_set.fault_days == 7
                morning = baseline + timedelta(draw.randint(14 if is_weekly else 1, OLDEST_BASELINE_DAYS))
                morning -= timedelta(morning.weekday() if is_weekly else 0)
                cases.append(Case(baseline, morning, fault))
        return cases

    def load(self, morning: date) -> None:
        self.sql(f"create or replace table raw.events as from kept.events where happened_at < '{morning}'")

    def first_day(self, case: Case) -> date:
        return case.morning - timedelta(self.data_set.fault_days * case.loads)

    def fault_sql(self, case: Case, table: str) -> str:
        week = case.baseline - timedelta(28 + case.baseline.weekday())
        return fault_named(case.fault).sql.format(
            t=table,
            new=f"happened_at >= '{self.first_day(case)}'",
            settled_week=f"happened_at >= '{week}' and happened_at < '{week + timedelta(7)}'",
            lost_segment=self.data_set.lost_segment,
            tenth=self.data_set.tenth,
        )

    def snapshot(self, morning: date) -> None:
        self.load(morning)
        (self.root / ".dex/snapshot.json").unlink(missing_ok=True)
        with time_machine.travel(datetime.combine(morning, MORNING)):
            Dex(self.root).snapshot()

    def alarms(self, case: Case, explain: bool = False) -> list[Finding]:
        self.load(case.morning)
        if case.fault:
            self.sql(self.fault_sql(case, "raw.events"))
        with time_machine.travel(datetime.combine(case.morning, MORNING)):
            report = Dex(self.root).check(explain=explain, recent=self.recent)
        self.checks += 1
        self.windowed_checks += bool(report.data.get("recent", {}).get("since"))
        assert report.complete, report.data["suppressed"]
        return [one for one in report.findings if one["severity"] != "low"]


def is_named(fault: str, alarms: list[Finding], ordinary: list[Finding]) -> bool:
    return bool(naming(fault, alarms, ordinary))


def naming(fault: str, alarms: list[Finding], ordinary: list[Finding]) -> list[Finding]:
    """The fault's own alarms, not effects, that the same morning does not raise without it."""
    column, known = fault_named(fault).column, {one["id"] for one in ordinary}
    new = [one for one in alarms if one["id"] not in known]
    if column is None:
        return [one for one in new if one["code"] in ("period_rows_unusual", "row_count_changed", "stale_data")]
    return [one for one in new if one["column"] == column]


def is_right(run: Replay, case: Case, verbose: bool) -> bool:
    alarms = run.alarms(case)
    if case.fault:
        ordinary = run.alarms(Case(case.baseline, case.morning, None)) if alarms else []
        outcome = is_named(case.fault, alarms, ordinary)
    else:
        outcome = not alarms
    if verbose and (case.fault or alarms):
        details = [f"{one['code']}: {one['detail']}" for one in alarms]
        print("ok " if outcome else "BAD", case.baseline, case.morning, case.fault, details, flush=True)
    return outcome


def replay(run: Replay, options: argparse.Namespace) -> list[dict]:
    outcomes, taken = [], None
    for case in run.cases(options.baselines, options.mornings, options.fault_rounds):
        if case.baseline != taken:
            run.snapshot(taken := case.baseline)
        outcomes.append({"fault": case.fault, "right": is_right(run, case, options.verbose)})
    return outcomes


def smallest_faults(run: Replay) -> dict[str, str | None]:
    """The last rung of each ladder that is named on both of two quiet mornings."""
    cases = run.cases(baselines=3, mornings=6, fault_rounds=0)[6:12]
    run.snapshot(cases[0].baseline)
    quiet = list(itertools.islice((case for case in cases if not run.alarms(case)), 2))

    def is_found(fault: str) -> bool:
        return all(is_named(fault, run.alarms(replace(case, fault=fault)), []) for case in quiet)

    smallest = {}
    for kind, sizes in LADDERS.items():
        found = list(itertools.takewhile(is_found, (f"{kind}: {size}" for size in sizes)))
        smallest[kind] = found[-1].partition(": ")[2] if found else None
    return smallest


def explain_cases(run: Replay, baselines: int) -> list[Case]:
    """Each fault once. Its first load is wholly after the baseline."""
    draw, days = random.Random(0), run.data_set.fault_days
    taken = sorted({case.baseline for case in run.cases(baselines, mornings=1, fault_rounds=0)})
    cases = []
    for number, fault in enumerate([*SEGMENT_FAULTS, *EVEN_FAULTS]):
        baseline, loads = taken[number % baselines], draw.randint(1, 3)
        morning = baseline + timedelta(draw.randint(days * (loads + 1), OLDEST_BASELINE_DAYS))
        cases.append(Case(baseline, morning - timedelta(morning.weekday() if days == 7 else 0), fault, loads))
    return sorted(cases, key=lambda case: case.baseline)


def judge_explanation(run: Replay, case: Case, explanation: dict) -> dict[str, bool]:
    """The first period is right if it is in the first load. A pair is not the planted segment."""
    began = explanation["began"] and date.fromisoformat(explanation["began"][:10])
    is_dated = bool(began) and 0 <= (began - run.first_day(case)).days < run.data_set.fault_days
    named = [one["words"].partition(" in ")[2] for one in explanation["segments"]]
    if case.fault in SEGMENT_FAULTS:
        return {"first period": is_dated, "first segment": named[:1] == [run.data_set.lost_segment]}
    return {"first period": is_dated, "no segment": not named}


def explained_faults(run: Replay, options: argparse.Namespace) -> list[dict[str, bool]]:
    """A fault that the check does not name has no finding to explain."""
    outcomes, taken = [], None
    for case in explain_cases(run, options.baselines):
        if case.baseline != taken:
            run.snapshot(taken := case.baseline)
        alarms = run.alarms(case, explain=True)
        own = naming(case.fault, alarms, run.alarms(replace(case, fault=None))) if alarms else []
        explanation = own[0]["explanation"] if own else None
        outcomes.append({"named": bool(own)} | (judge_explanation(run, case, explanation) if explanation else {}))
        if options.verbose:
            told = [own[0]["detail"], explanation["summary"]] if explanation else []
            mark = "ok " if all(outcomes[-1].values()) else "BAD"
            print(mark, run.first_day(case), case.fault, outcomes[-1], told, flush=True)
    return outcomes


def explain_summary(outcomes: list[dict[str, bool]]) -> str:
    tried = Counter(question for one in outcomes for question in one)
    right = Counter(question for one in outcomes for question, is_right in one.items() if is_right)
    return "; ".join(f"{question} {right[question]} of {count}" for question, count in sorted(tried.items()))


def summary(outcomes: list[dict]) -> str:
    faults = [one for one in outcomes if one["fault"]]
    mornings = [one for one in outcomes if not one["fault"]]
    missed = Counter(one["fault"] for one in faults if not one["right"])
    return (
        f"named {len(faults) - missed.total()} of {len(faults)} faults; "
        f"alarmed on {sum(not one['right'] for one in mornings)} of {len(mornings)} ordinary mornings; "
        f"missed {dict(missed) or 'none'}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Only these data sets.")
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "dex-replay-data")
    parser.add_argument("--baselines", type=int, default=5)
    parser.add_argument("--mornings", type=int, default=3, help="Ordinary mornings for each baseline.")
    parser.add_argument("--fault-rounds", type=int, default=1, help="How often each fault is planted.")
    parser.add_argument("--smallest", action="store_true", help="Find the smallest faults instead.")
    parser.add_argument("--explain", action="store_true", help="Judge the explanations of faults instead.")
    parser.add_argument("--recent", action="store_true", help="Make each check a recent one.")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    os.environ["DO_NOT_TRACK"] = "1"

    play, tell = (explained_faults, explain_summary) if options.explain else (replay, summary)
    data_sets = [*DATA_SETS, STOPS] if options.explain else DATA_SETS
    outcomes = []
    for data_set in (one for one in data_sets if one.name in options.names or not options.names):
        with tempfile.TemporaryDirectory() as scratch:
            run = Replay(data_set, download(data_set, options.data), Path(scratch), options.recent)
            if options.smallest:
                print(f"{data_set.name}: {smallest_faults(run)}", flush=True)
                continue
            found = play(run, options)
        is_held_out = data_set is STOPS if options.explain else data_set.is_held_out
        print(f"{data_set.name}{' (held out)' if is_held_out else ''}: {tell(found)}", flush=True)
        if options.recent:
            print(f"  {run.windowed_checks} of {run.checks} checks read only a window")
        outcomes += found
    if outcomes:
        print(f"All: {tell(outcomes)}")


if __name__ == "__main__":
    main()
