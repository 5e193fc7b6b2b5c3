"""`dex mart probe`: the evidence that an incremental load of a raw table needs."""

from datetime import UTC, datetime
from typing import TypedDict

from dex.base.location import Project
from dex.commands.mart.evidence import Buckets, Evidence, keep_evidence, read_evidence
from dex.dbt_bridge.queries import select
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.jobs import run_batch
from dex.operations.mart import BUCKETS, Watermark, bucket_sql, open_probe, watermark_faults
from dex.operations.survey import Grain, Relation
from dex.project.explorer import Explorer, exploring

LONGEST_SECONDS = 86_400
# Beyond the profile: the watermarks, the rows as they were, and the rows as they are.
EXTRA_SCANS = 3
# The positions in a bucket.
ROWS, KEYS_DIGEST, VALUES_DIGEST = range(3)


class KeyVerdict(TypedDict):
    columns: list[str]
    is_unique: bool
    duplicates: int | None
    null_rows: int | None
    detail: str


def probe(project: Project, source: str, key: list[str], watermark: str | None) -> Envelope:
    with exploring(project, [source]) as explorer:
        if len(explorer.in_scope) != 1:
            matches = ", ".join(explorer.in_scope) or "none"
            raise DexError("request", f"`{source}` must be one table. It matches: {matches}.")
        [identifier] = explorer.in_scope
        relation = explorer.relations[identifier]
        if not explorer.may_scan([identifier], [f"select * from {relation['sql']}"] * EXTRA_SCANS, refresh=True):
            return explorer.ask_to_scan()
        explorer.profile([identifier], refresh=True)
        return probe_relation(explorer, relation, key, watermark)


def probe_relation(explorer: Explorer, relation: Relation, key: list[str], watermark: str | None) -> Envelope:
    session, survey, identifier = explorer.session, explorer.survey, relation["identifier"]
    job = open_probe(session, survey, relation, key, watermark)
    if job["probes"] and not relation["unreadable"]:
        run_batch(session, survey, job["probes"])
    if relation["unreadable"]:
        raise DexError("execution_failure", f"{identifier} was not probed: {relation['unreadable']}")

    judged = judge_key(explorer, relation, job["key"])
    evidence: Evidence = {
        "observed_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "rows": relation["rows"],
        "proven_key": judged["columns"] if judged["is_unique"] else None,
        "watermark": job["watermark"],
        "columns": list(relation["columns"]),
    }
    chosen = next((mark for mark in job["marks"] if mark["column"] == job["watermark"]), None)
    changes = compare_with_last(explorer, relation, evidence, chosen) if chosen else None
    if not changes:
        reason = "They need a key, a watermark and an earlier probe with both."
        survey["suppressed"].setdefault("changes between probes", reason)
    faults = evidence["faults"] = watermark_faults(session, job["marks"])
    keep_evidence(explorer.project, identifier, evidence)

    is_fit = bool(judged["is_unique"] and chosen and not faults[chosen["column"]])
    if is_fit:
        verdict = f"Nothing speaks against an incremental load on {job['watermark']}. A person must still confirm it."
    else:
        verdict = "The evidence does not support an incremental load."
    return explorer.envelope(
        {
            "identifier": identifier,
            "rows": relation["rows"],
            "key": judged,
            "watermark": job["watermark"],
            "watermarks": [published(mark, faults[mark["column"]]) for mark in job["marks"]],
            "changes": changes,
            "supports_incremental": is_fit,
            "verdict": verdict,
        }
    )


def published(mark: Watermark, faults: list[str]) -> dict[str, object]:
    return {
        "column": mark["column"],
        "nulls": mark["nulls"],
        "future": mark["future"],
        "is_constant": mark["values"] == 1 and mark["rows"] > 1,
        "faults": faults,
    }


def judge_key(explorer: Explorer, relation: Relation, asked: Grain | None) -> KeyVerdict:
    """Judge the key that was asked about, or else the one that the profile proved."""
    if asked:
        columns, duplicates, nulls = asked["columns"], asked["duplicates"], asked["null_rows"]
    elif proven := explorer.cache.datasets[relation["identifier"]]["grain"]:
        columns, duplicates, nulls = proven, 0, 0
    else:
        detail = "dex found no key. Name one with --key."
        return {"columns": [], "is_unique": False, "duplicates": None, "null_rows": None, "detail": detail}
    is_unique = bool(relation["rows"] and not duplicates and not nulls)
    if is_unique:
        detail = f"The key {', '.join(columns)} is unique."
    else:
        detail = f"{', '.join(columns)} is no key. Duplicates: {duplicates:,}. Rows with a null: {nulls:,}."
    return {"columns": columns, "is_unique": is_unique, "duplicates": duplicates, "null_rows": nulls, "detail": detail}


def compare_with_last(
    explorer: Explorer, relation: Relation, evidence: Evidence, mark: Watermark
) -> dict[str, object] | None:
    """Add this observation to the evidence, and what it shows against the last to the watermark's `mark`."""
    key, newest = evidence["proven_key"], mark["newest"]
    if not key or not newest:
        return None

    def buckets_before(upto: str) -> Buckets:
        sql = bucket_sql(explorer.session, explorer.survey, relation, key, mark["column"], upto)
        rows = select(explorer.session, sql, BUCKETS, LONGEST_SECONDS).rows if sql else []
        return {str(int(name)): [int(number) for number in numbers] for name, *numbers in rows}

    last = read_evidence(explorer.project).get(relation["identifier"], {})
    evidence["newest"] = newest
    evidence["buckets"] = buckets_before(newest)
    if not last.get("buckets") or not is_comparable(last, evidence):
        return None
    now = evidence["buckets"] if last["newest"] == newest else buckets_before(last["newest"])
    compared, unmarked, late = count_changes(last["buckets"], now)

    # A fault that was once seen is not undone by a quiet spell.
    missed_before = last.get("missed", {})
    mark["unmarked"] = unmarked + missed_before.get("unmarked", 0)
    mark["late"] = late + missed_before.get("late", 0)
    evidence["missed"] = {"unmarked": mark["unmarked"], "late": mark["late"]}
    rows = f"{compared:,} rows whose {mark['column']} is as at the last probe"
    return {
        "since": last["observed_at"],
        "rows_compared": compared,
        "changed_without_watermark": unmarked,
        "arrived_late": late,
        "detail": f"Of {rows}, at least {unmarked:,} changed." if unmarked else f"None changed of the {rows}.",
    }


def is_comparable(last: Evidence, now: Evidence) -> bool:
    is_keyed_alike = last["proven_key"] == now["proven_key"] and last["watermark"] == now["watermark"]
    return is_keyed_alike and last["columns"] == now["columns"]


def count_changes(before: Buckets, now: Buckets) -> tuple[int, int, int]:
    """The rows that can be compared, the fewest that changed with no new watermark, and the fewest that came late."""
    compared = unmarked = late = 0
    for name, bucket in now.items():
        earlier = before.get(name)
        late += max(bucket[ROWS] - (earlier[ROWS] if earlier else 0), 0)
        # A bucket that has lost a row, to an update or a delete, can say nothing of its others.
        if earlier and earlier[ROWS] == bucket[ROWS] and earlier[KEYS_DIGEST] == bucket[KEYS_DIGEST]:
            compared += bucket[ROWS]
            unmarked += earlier[VALUES_DIGEST] != bucket[VALUES_DIGEST]
    return compared, unmarked, late
