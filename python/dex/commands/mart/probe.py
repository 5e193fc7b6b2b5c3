"""`dex mart probe`: the evidence that an incremental load of a raw table needs."""

from datetime import UTC, datetime

from dex.base.location import Project
from dex.commands.mart.evidence import keep_evidence, read_evidence
from dex.dbt_bridge.queries import select
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.jobs import run_batch
from dex.project.explorer import Explorer, exploring

Buckets = dict[str, list[int]]
LONGEST_SECONDS = 86_400


def probe(project: Project, source: str, key: list[str], watermark: str | None) -> Envelope:
    with exploring(project, [source]) as explorer:
        if len(explorer.in_scope) != 1:
            raise DexError(
                "request", f"`{source}` must be one table. It matches: {', '.join(explorer.in_scope) or 'none'}."
            )
        session, survey, [identifier] = explorer.session, explorer.survey, explorer.in_scope
        relation = explorer.relations[identifier]
        # Beyond the profile: the watermarks, and the rows as they were and as they are.
        if not explorer.may_scan([identifier], [f"select * from {relation['sql']}"] * 3, refresh=True):
            return explorer.ask_to_scan()
        explorer.profile([identifier], refresh=True)
        job = session.call("open_probe", survey=survey, relation=relation, key=key, watermark=watermark)
        if job["probes"] and not relation["unreadable"]:
            run_batch(session, survey, job["probes"])
        if relation["unreadable"]:
            raise DexError("execution_failure", f"{identifier} was not probed: {relation['unreadable']}")

        judged = judge_key(explorer, identifier, job["key"])
        evidence = {
            "observed_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "rows": relation["rows"],
            "proven_key": judged["columns"] if judged["is_unique"] else None,
            "watermark": job["watermark"],
            "columns": list(relation["columns"]),
        }
        mark = next((one for one in job["marks"] if one["column"] == job["watermark"]), None)
        changes = (
            compare(explorer, relation, evidence, mark) if mark and mark["newest"] and judged["is_unique"] else None
        )
        if not changes:
            survey["suppressed"].setdefault(
                "changes between probes", "They need a key, a watermark and an earlier probe with both."
            )
        evidence["faults"] = {one["column"]: session.call("watermark_faults", mark=one) for one in job["marks"]}
        keep_evidence(project, identifier, evidence)

        marks = [
            {name: one[name] for name in ("column", "nulls", "future")}
            | {"is_constant": one["values"] == 1 and one["rows"] > 1, "faults": evidence["faults"][one["column"]]}
            for one in job["marks"]
        ]
        is_fit = bool(judged["is_unique"] and mark and not evidence["faults"][mark["column"]])
        verdict = (
            f"Nothing speaks against an incremental load on {job['watermark']}. A person must still confirm it."
            if is_fit
            else "The evidence does not support an incremental load."
        )
        found = {"identifier": identifier, "rows": relation["rows"], "key": judged, "watermark": job["watermark"]}
        return explorer.envelope(
            found | {"watermarks": marks, "changes": changes, "supports_incremental": is_fit, "verdict": verdict}
        )


def judge_key(explorer: Explorer, identifier: str, asked: Json | None) -> Json:
    columns = asked["columns"] if asked else explorer.cache.datasets[identifier]["grain"] or []
    duplicates, nulls = (asked["duplicates"], asked["null_rows"]) if asked else (0, 0) if columns else (None, None)
    is_unique = bool(columns and not duplicates and not nulls and explorer.relations[identifier]["rows"])
    detail = (
        f"The key {', '.join(columns)} is unique."
        if is_unique
        else f"{', '.join(columns)} is no key. Duplicates: {duplicates:,}. Rows with a null: {nulls:,}."
        if columns
        else "dex found no key. Name one with --key."
    )
    return {"columns": columns, "is_unique": is_unique, "duplicates": duplicates, "null_rows": nulls, "detail": detail}


def compare(explorer: Explorer, relation: Json, evidence: Json, mark: Json) -> Json | None:
    """Adds this observation to the evidence, and what it shows against the last to the watermark's `mark`."""

    def buckets(upto: str) -> Buckets:
        place = {
            "survey": explorer.survey,
            "relation": relation,
            "key": evidence["proven_key"],
            "watermark": mark["column"],
        }
        sql = explorer.session.call("bucket_sql", upto=upto, **place)
        rows = select(explorer.session, sql, 2**16, LONGEST_SECONDS).rows if sql else []
        return {str(int(row[0])): [int(one) for one in row[1:]] for row in rows}

    last = read_evidence(explorer.project).get(relation["identifier"], {})
    evidence |= {"newest": mark["newest"], "buckets": buckets(mark["newest"])}
    if not last.get("buckets") or any(last[name] != evidence[name] for name in ("proven_key", "watermark", "columns")):
        return None
    before, now = last["buckets"], evidence["buckets"] if last["newest"] == mark["newest"] else buckets(last["newest"])
    # A bucket that has lost a row, to an update or a delete, can say nothing of its others.
    same = [name for name, one in before.items() if now.get(name, [])[:2] == one[:2]]
    unmarked = sum(now[name][2] != before[name][2] for name in same)
    late = sum(max(one[0] - before.get(name, [0])[0], 0) for name, one in now.items())
    # A fault that was once seen is not undone by a quiet spell.
    evidence["missed"] = {
        name: count + last.get("missed", {}).get(name, 0) for name, count in (("unmarked", unmarked), ("late", late))
    }
    mark |= evidence["missed"]
    compared = sum(before[name][0] for name in same)
    return {
        "since": last["observed_at"],
        "rows_compared": compared,
        "changed_without_watermark": unmarked,
        "arrived_late": late,
        "detail": f"Of {compared:,} rows whose {mark['column']} is as at the last probe, at least {unmarked:,} changed."
        if unmarked
        else f"None changed of the {compared:,} rows whose {mark['column']} is as at the last probe.",
    }
