"""Putting an explanation together: the macros say when and where, and lineage and git say from where."""

import shlex
from collections.abc import Iterator, Sequence

from dex.commands.maintain.explanation.commits import History
from dex.commands.maintain.explanation.origin import Origin, Tracer
from dex.cost.estimates import Line
from dex.cost.gate import account_of, admit
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope, Finding, Json
from dex.operations.explanation import Measured, judge_explanation, open_explanation
from dex.operations.explore import read_view_definitions
from dex.operations.jobs import run_job
from dex.operations.pricing import has_stages, job_lines
from dex.operations.survey import Job, Survey
from dex.project.privacy import Flags
from dex.project.runs import Run

MOST_EXPLAINED = 10
RECONCILED_CODES = {"column_added", "column_dropped", "column_retyped", "possible_rename", "dangling_source"}


class Explainer:
    """Explains some findings of one run together, so that they share a price."""

    def __init__(self, session: Session, survey: Survey, run: Run, findings: Sequence[Finding]) -> None:
        self.session, self.survey, self.run, self.findings = session, survey, run, findings
        self.leads = [run.leads[one["id"]] for one in findings]
        self.tracer = Tracer(session, survey, run, self.leads)
        self.flags = Flags(session, survey)
        self.may_scan = False

        # Only once the job is open is it known which relations it reads.
        self.read = relations_read(self._open())
        if settled := (self.read | {one["identifier"] for one in findings}) & survey["relations"].keys():
            read_view_definitions(session, survey)
            self.flags.settle(settled)

    def is_admitted(self) -> bool:
        """Asks the gate for the scans, if there are any."""
        job = self._open()

        def lines() -> Iterator[Line]:
            yield from self.flags.screening_lines(self.read, themselves=True)
            yield from job_lines(self.session, job)

        self.may_scan = not has_stages(job) or admit(self.session, "explain", lines)
        return self.may_scan

    def explanations(self) -> list[Json]:
        if self.may_scan and self.read:
            self.flags.screen(self.read, themselves=True)
        job = self._open()
        if self.may_scan:
            run_job(self.session, job)
        [measured] = job["surveys"]
        answers = judge_explanation(self.session, measured)
        return [self._explanation(one, answer, measured) for one, answer in zip(self.findings, answers, strict=True)]

    def _open(self) -> Job:
        return open_explanation(self.session, self.survey, self.leads)

    def _explanation(self, finding: Finding, answer: Measured, measured: Survey) -> Json:
        if answer["withheld_detail"]:
            finding["detail"], finding["data"] = answer["withheld_detail"], {}
        origin = self.tracer.origin_of(finding)
        history = History(self.session, self.run.base, self.survey["baseline"].get("created_at"))
        changes = history.of(origin.nodes if origin else [])
        others = {one["id"] for one in self.findings} - {finding["id"]}
        suppressed = {what: why for what, why in measured["suppressed"].items() if what.split()[-1] not in others}
        unfinished = [what for what in measured["unfinished"] if what in suppressed]
        return {
            "summary": summary_of(finding, answer, origin),
            **{key: value for key, value in answer.items() if key != "withheld_detail"},
            "origin": origin.published(changes.uncommitted) if origin else None,
            "commits": changes.commits,
            "next": self._next_commands(finding, origin, changes.commits, changes.uncommitted),
            "next_note": mend_first(finding, origin, self.run),
            "complete": not unfinished,
            "unfinished": unfinished,
            "suppressed": suppressed | changes.suppressed,
        }

    def _next_commands(
        self, finding: Finding, origin: Origin | None, commits: Sequence[Json], uncommitted: Sequence[str]
    ) -> list[str]:
        """Look, mend, rebuild, and check again."""
        commands = []
        if uncommitted:
            commands.append(["git", "diff", "HEAD", "--", *uncommitted])
        if commits:
            commands.append(["git", "show", commits[0]["sha"][:12]])
        may_be_code = origin and origin.changed != "data" and self.survey["baseline"]
        if commits and may_be_code and self.run.command != "review":
            commands.append(["dex", "review", "--base", f"{commits[-1]['sha'][:12]}~1"])
        if is_reconciled(finding, self.run):
            commands.append(["dex", "maintain", "reconcile"])
        elif origin and origin.changed != "code" and origin.identifier in self.survey["relations"]:
            commands.append(["dex", "explore", "profile", origin.identifier])
        if origin and origin.selectors:
            commands.append(["dbt", "build", "--select", *origin.selectors])
        if self.run.base:
            commands.append(["dex", "review", "--base", self.run.base[:12]])
        else:
            commands.append(["dex", "maintain", self.run.command])
        return [shlex.join(words) for words in commands]


def is_reconciled(finding: Finding, run: Run) -> bool:
    return finding["code"] in RECONCILED_CODES and run.command == "check"


def mend_first(finding: Finding, origin: Origin | None, run: Run) -> str | None:
    """The step that no command takes. Without it, a build would only make the same fault again."""
    if not origin:
        return None
    if is_reconciled(finding, run):
        return "Apply the plan that reconcile makes, or undo the change, before you build."
    then = "before you build" if origin.selectors else "before you check again"
    if origin.changed == "code":
        return f"If the edit was not meant, mend it {then}."
    if origin.kind == "seed":
        return "If the seed's file has the fault, mend it before you build. The build loads that file again."
    if origin.kind in ("source", None):
        return f"Mend the data in {origin.identifier} {then}."
    return f"Find the fault in {origin.identifier} or in what it reads, and mend it {then}."


def relations_read(job: Job) -> set[str]:
    """The relations whose values could become a segment."""
    read = set()
    for case in job["surveys"][0]["cases"]:
        if "candidates" in case:
            read.add(case["symptom"]["identifier"])
            read |= {one["join"]["parent"]["identifier"] for one in case["candidates"] if "join" in one}
    return read


def summary_of(finding: Finding, answer: Measured, origin: Origin | None) -> str:
    clauses = []
    if answer["began"]:
        began = answer["began"][:16].replace("T", " at ")
        state = "goes on" if answer["ongoing"] else "has ended"
        clauses.append(f"is in rows dated from {began}" if answer["time_note"] else f"began on {began} and {state}")
    if answer["segments"]:
        clauses.append(f"is {answer['segments'][0]['words']}")
    place = place_in_words(finding)
    if origin:
        clauses.append("first shows there" if origin.clause == f"first shows in {place}" else origin.clause)
    if not clauses:
        return f"dex cannot trace the finding on {place} any further."
    joined = clauses[0] if len(clauses) == 1 else f"{', '.join(clauses[:-1])}, and {clauses[-1]}"
    return f"The finding on {place} {joined}."


def place_in_words(finding: Finding) -> str:
    """`orders`, `orders.amount` or `orders (id, line)`"""
    table, column = finding["identifier"].rpartition(".")[2], finding["column"]
    if not column:
        return table
    return f"{table} ({column})" if ", " in column else f"{table}.{column}"


def unexplained(summary: str, next_commands: list[str]) -> Json:
    """The keys of an explanation, where there is no project or no finding to look into."""
    return dict.fromkeys(["began", "ongoing", "time_note", "origin", "sql", "next_note"]) | {
        "summary": summary,
        "segments": [],
        "segments_note": "Time and segments do not apply: there are no rows to measure.",
        "commits": [],
        "next": next_commands,
        "complete": True,
        "unfinished": [],
        "suppressed": {},
    }


def add_unchecked(envelope: Envelope, *parts: Json) -> None:
    """Adds what these parts of the work left out to the envelope's own account."""
    data = envelope.data
    for part in parts:
        data["suppressed"] = data["suppressed"] | part["suppressed"]
        data["unfinished"] = list(dict.fromkeys([*data["unfinished"], *part["unfinished"]]))
        data["complete"] = data["complete"] and part["complete"]


def add_explanations(session: Session, envelope: Envelope, survey: Survey, run: Run) -> None:
    """For `check --explain`. The scans share the check's budget, and run only where the check's did."""
    serious = [one for one in envelope.findings if one["severity"] != "low"]
    findings = serious[:MOST_EXPLAINED]
    if len(serious) > MOST_EXPLAINED:
        why = f"A check explains its {MOST_EXPLAINED} worst findings. Give another's id to `dex maintain explain`."
        envelope.data["suppressed"]["further explanations"] = why
    if not findings:
        return
    explainer = Explainer(session, survey, run, findings)
    if survey["scans"] and not account_of(session).scans_are_off:
        explainer.is_admitted()
    for finding, explanation in zip(findings, explainer.explanations(), strict=True):
        finding["explanation"] = explanation
        add_unchecked(envelope, explanation)
