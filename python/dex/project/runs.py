"""The findings of the last check, verification and review, kept under `.dex/local/` for `dex maintain explain`."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from dex.base.files import write_atomically
from dex.dbt_bridge.compiler import digest
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Finding, Json
from dex.operations import survey as surveys
from dex.operations.explanation import Lead
from dex.project.earlier import with_effects

COMMANDS = ("check", "verify", "review")
# After a day there has been another load, and the finding is looked for again.
KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Run:
    """`leads` are by id, for effects too. `base` is a review's commit, and `baseline` the time of a check's."""

    command: str
    findings: list[Finding]
    leads: dict[str, Lead]
    base: str | None = None
    baseline: str | None = None

    def finding(self, id: str) -> Finding:
        return next(one for one in with_effects(self.findings) if one["id"] == id)

    def cause_of(self, id: str) -> Finding:
        """The finding that this one is an effect of, or else itself."""
        return next(one for one in self.findings if id in (other["id"] for other in with_effects([one])))


def run_of(command: str, envelope: Envelope, survey: surveys.Survey | None = None) -> Run:
    found = survey.get("found", []) if survey else []
    leads = {one["id"]: lead_of(one, found) for one in with_effects(envelope.findings)}
    return Run(command, envelope.findings, leads, baseline=survey["baseline"].get("created_at") if survey else None)


def review_run(envelope: Envelope, base: str) -> Run:
    leads = run_of("review", envelope).leads
    return Run("review", envelope.findings, {id: lead | {"unbuilt": True} for id, lead in leads.items()}, base)


def lead_of(finding: Finding, found: Sequence[surveys.Finding]) -> Lead:
    own = rules_own(finding, found)
    beside = [one for one in finding["effects"] if one["identifier"] == finding["identifier"]]
    return {
        "id": finding["id"],
        "code": finding["code"],
        "axis": finding["axis"],
        "identifier": finding["identifier"],
        "column": finding["column"],
        "columns": own.get("columns", finding["column"].split(", ") if finding["column"] else []),
        "data": own.get("data", finding["data"]),
        "node": own.get("node"),
        "incident": own.get("incident"),
        "join": own.get("join", {}).get("number"),
        "effects": [lead_of(one, found) for one in beside],
        "unbuilt": False,
    }


def rules_own(finding: Finding, found: Sequence[surveys.Finding]) -> Json:
    """The finding as its rule made it. A cause that took the severity of an effect has another id there."""
    place = (finding["code"], finding["identifier"], finding["column"])
    alike = [one for one in found if (one["code"], one["identifier"], one["column"]) == place]
    alike.sort(key=lambda one: (one.get("id") != finding["id"], one["detail"] != finding["detail"]))
    return dict(alike[0]) if alike else {}


def remember(session: Session, run: Run) -> None:
    """Leads hold values, so a run that must be free of them leaves nothing."""
    path = path_of(session, run.command)
    if session.project.options.values_free or not run.findings:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, json.dumps({"setting": setting_of(session), "at": time.time(), "run": asdict(run)}))


def remembered(session: Session) -> Iterator[Run]:
    """The recent runs that were made in the same setting."""
    for command in () if session.project.options.values_free else COMMANDS:
        try:
            kept = json.loads(path_of(session, command).read_text(encoding="utf-8"))
            is_at_hand = kept["setting"] == setting_of(session) and 0 <= time.time() - kept["at"] < KEPT_SECONDS
            run = Run(**kept["run"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            continue
        if is_at_hand:
            yield run


def path_of(session: Session, command: str) -> Path:
    return session.cache / f"last-{command}.json"


def setting_of(session: Session) -> str:
    options = session.project.options
    return digest(repr([session.adapter.config.target_name, options.profiles_dir, options.path, options.vars]))
