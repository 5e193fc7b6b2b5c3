"""`dex maintain accept`: a plan that records findings to live with, or removes the records that are stale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dex.base.location import PROJECT_FILE, Project
from dex.base.yaml_lists import edit_list
from dex.base.yaml_nodes import Row
from dex.commands.maintain.check import require_baseline, run_check
from dex.commands.maintain.verify import surveyed_verify
from dex.cost.estimates import Line
from dex.cost.gate import admit
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.editing.propose import SameRows, add_plan, propose
from dex.editing.row_inputs import ACCEPTED
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.baseline import stored_baseline
from dex.operations.calls import empty_envelope, job_options
from dex.operations.maintain import open_check, open_verify
from dex.operations.pricing import job_lines, with_scan
from dex.operations.session import open_session
from dex.operations.survey import JobOptions
from dex.project.conventions.problems import run_lint
from dex.project.conventions.rules import RULES
from dex.project.semantic_layers.documents import layer_options
from dex.project.verification import verify_lines

COMMANDS = ("lint", "verify", "check")
NO_BASELINE = "There is no baseline."


@dataclass(frozen=True)
class Acceptance:
    ids: Sequence[str]
    everything: bool
    reason: str
    only: Sequence[str]
    prune: bool
    strict: bool

    @property
    def codes(self) -> set[str]:
        return {id.rpartition("-")[0] for id in self.ids}


def accept(project: Project, asked: Acceptance) -> Envelope:
    require_valid(asked)
    with open_session(project) as session:
        draft = Draft(project.root)
        require_settings_in_file(project, draft)
        options = job_options(project, (), (), scan=True) | JobOptions(accepting=True, fail_on=None, any_target=True)
        envelope = empty_envelope(session)
        envelope.data["suppressed"] = {}
        commands = commands_to_run(asked)
        if "check" in commands and "check" not in asked.only and stored_baseline(session) is None:
            commands.remove("check")
            envelope.data["suppressed"]["check"] = NO_BASELINE
        if not may_run(session, options, commands):
            envelope.status = "needs_confirmation"
            return envelope

        reports = {command: run(session, options, command, asked) for command in commands}
        coverage = add_coverage(envelope, reports)
        added = chosen_entries(asked, reports, envelope)
        stale = {one["position"]: one for report in reports.values() for one in report.data["stale_acceptances"]}
        removed = stale if asked.prune else {}
        if added or removed:
            rows = [Row(entry) for entry in added]
            draft.files[PROJECT_FILE] = edit_list(draft.text(PROJECT_FILE) or "", ACCEPTED, removed, rows)
        intent = "Accept findings" if added else "Remove stale acceptances"
        add_plan(envelope, propose(session, draft, intent, SameRows()))
        envelope.data |= coverage | {
            "commands": commands,
            "added": added,
            "removed": list(removed.values()),
            "stale_acceptances": [] if asked.prune else list(stale.values()),
        }
        return envelope


def require_valid(asked: Acceptance) -> None:
    if asked.ids and asked.everything:
        raise DexError("request", "Give either the ids of findings or --all.")
    if not (asked.ids or asked.everything or asked.prune):
        raise DexError("request", "Give the ids of findings, --all, or --prune.")
    if (asked.ids or asked.everything) and not asked.reason.strip():
        raise DexError("request", "Say why with --reason, for whoever reads the entry later.")
    if asked.reason != asked.reason.encode(errors="replace").decode():
        raise DexError("request", "The reason is not UTF-8 text.")
    for name in asked.only:
        if name not in COMMANDS:
            raise DexError("request", f"--only takes check, verify or lint, not `{name}`.")


def require_settings_in_file(project: Project, draft: Draft) -> None:
    """dbt takes the whole of `dex` from one place, so entries in dbt_project.yml count only if that is the place."""
    if "dex" in project.options.vars:
        raise DexError("request", f"--vars sets `dex`, which hides that of {PROJECT_FILE}. Put its settings there.")
    if not draft.value(PROJECT_FILE, ["vars"]) and draft.value("vars.yml", ["vars"]):
        raise DexError("request", f"The project's vars are in vars.yml, and dex writes only {PROJECT_FILE}.")


def commands_to_run(asked: Acceptance) -> list[str]:
    """An id starts with its code, which tells a lint's finding from one that needs scans."""
    commands = [one for one in COMMANDS if one in (asked.only or COMMANDS)]
    if asked.everything or asked.prune or asked.only:
        return commands
    lint_codes = {rule.code for rule in RULES}
    return [one for one in commands if (asked.codes & lint_codes if one == "lint" else asked.codes - lint_codes)]


def may_run(session: Session, options: JobOptions, commands: Sequence[str]) -> bool:
    """Prices the scans of all the commands as one, so that one budget holds for them together."""

    def lines() -> Iterator[Line]:
        session.connect()
        scanning = with_scan(options, True)
        if "verify" in commands:
            yield from verify_lines(session, open_verify(session, scanning, None))
        if "check" in commands:
            scanning |= layer_options(session.project)
            yield from job_lines(session, open_check(session, scanning, require_baseline(session)))

    return set(commands) <= {"lint"} or admit(session, "accept", lines)


def run(session: Session, options: JobOptions, command: str, asked: Acceptance) -> Envelope:
    if command == "lint":
        names_a_strict_rule = any(rule.is_strict and rule.code in asked.codes for rule in RULES)
        return run_lint(session, with_scan(options, False), asked.strict or names_a_strict_rule)
    report, _ = (run_check if command == "check" else surveyed_verify)(session, options)
    if "acceptable" not in report.data:
        raise DexError("prerequisite", f"{report.findings[0]['detail']} That cannot be accepted: mend it first.")
    return report


def add_coverage(envelope: Envelope, reports: dict[str, Envelope]) -> Json:
    """Adds what the commands skipped, and returns the part of it that a plan's own data would replace."""
    data = envelope.data
    for report in reports.values():
        data["suppressed"] |= report.data["suppressed"]
        data["unfinished"] += [one for one in report.data["unfinished"] if one not in data["unfinished"]]
        envelope.warnings += [one for one in report.warnings if one not in envelope.warnings]
    return {"complete": all(report.complete for report in reports.values()), "unfinished": data["unfinished"]}


def chosen_entries(asked: Acceptance, reports: dict[str, Envelope], envelope: Envelope) -> list[Json]:
    """An entry for each finding that was asked for, and for each of its effects."""
    by_id: dict[str, list[Json]] = {}
    for report in reports.values():
        entries = report.data["acceptable"]
        for finding in report.findings:
            ids = [finding["id"], *(effect["id"] for effect in finding["effects"])]
            by_id.setdefault(finding["id"], []).extend(entries[id] for id in ids)
            for id in ids[1:]:
                by_id.setdefault(id, []).append(entries[id])

    known = {one["id"] for report in reports.values() for one in report.data["accepted"]}
    if unknown := [id for id in asked.ids if id not in by_id and id not in known]:
        raise unknown_ids(unknown, list(reports), envelope.data)
    envelope.warnings += [f"{id} is accepted already." for id in asked.ids if id not in by_id]

    chosen = [entry for id in (by_id if asked.everything else asked.ids) for entry in by_id.get(id, [])]
    distinct = {(entry["fingerprint"], entry["severity"]): entry for entry in chosen}
    return [{"id": entry["id"], "about": entry["about"], "reason": asked.reason} | entry for entry in distinct.values()]


def unknown_ids(ids: Sequence[str], commands: Sequence[str], data: Json) -> DexError:
    message = f"No finding of {' or '.join(commands)} has the id {', '.join(ids)}."
    if data["suppressed"].get("check") == NO_BASELINE:
        message += " There is no baseline to check."
    if data["unfinished"]:
        first = data["unfinished"][0]
        message += f" The run was incomplete: dex did not check {first}. {data['suppressed'][first]}"
    return DexError("request", f"{message} Take the id from a new report, made on this target.")
