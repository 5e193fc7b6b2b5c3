"""`dex maintain explain`: finding the finding, and explaining it."""

from collections.abc import Callable
from dataclasses import dataclass

from dex.base.git import find_base
from dex.base.location import Project
from dex.commands.maintain.check import run_check
from dex.commands.maintain.explanation.explainer import Explainer, add_unchecked, unexplained
from dex.commands.maintain.verify import surveyed_verify
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.session import Session
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.baseline import parse_baseline, stored_baseline
from dex.operations.calls import empty_envelope, job_options, open_survey
from dex.operations.explanation import axis_of_code
from dex.operations.maintain import open_check
from dex.operations.session import open_session
from dex.operations.survey import JobOptions, Survey
from dex.project.runs import Run, remember, remembered, review_run, run_of
from dex.project.semantic_layers.documents import layer_options
from dex.project.verification import does_not_compile

Review = Callable[[Project, str | None], Envelope]
DOES_NOT_COMPILE = "project_does_not_compile"


@dataclass
class Search:
    """The commands that were run to find the finding `id`, or with no `id` any finding."""

    id: str | None
    reports: dict[str, Envelope]

    def is_in(self, run: Run) -> bool:
        return self.id in run.leads if self.id else bool(run.findings)

    @property
    def waiting(self) -> Envelope | None:
        """The report whose scans wait to be confirmed."""
        return next((one for one in self.reports.values() if one.data.get("offer")), None)


def explain(project: Project, id: str | None, *, base: str | None, review: Review) -> Envelope:
    """`review` is the command of that name, which is run only for a finding that is nowhere else."""
    search = Search(id.strip() if id else None, {})
    try:
        if base is None and (envelope := explain_from_warehouse(project, search)):
            return envelope
        if base is None and not may_be_a_reviews(project, search):
            return nothing_found(search)
        report = search.reports["review"] = review(project, base)
        run = review_run(report, report.data["base"])
        if report.status != "ok" or not search.is_in(run):
            return report if report.status != "ok" else nothing_found(search)
        with open_session(project) as session:
            return explained(session, unscanned_survey(session), run, search)
    except ParseError as error:
        if search.id not in (None, DOES_NOT_COMPILE):
            raise
        [finding] = does_not_compile(project.root.name, error.cause, None).findings
        return Envelope(data={"finding": finding} | unexplained(finding["detail"], ["dex maintain verify"]))


def explain_from_warehouse(project: Project, search: Search) -> Envelope | None:
    """None if no earlier run has the finding, and neither check nor verify finds it."""
    with open_session(project) as session:
        session.connect()
        commands = commands_to_run(session, search.id)
        earlier = [run for run in remembered(session) if search.id and search.is_in(run)]
        if earlier:
            survey = unscanned_survey(session)
            for run in earlier:
                if run.baseline in (None, survey["baseline"].get("created_at")):
                    return explained(session, survey, run, search)

        options = job_options(project, (), (), scan=True) | JobOptions(fail_on=None, any_target=True)
        for command in commands:
            report, survey = (run_check if command == "check" else surveyed_verify)(session, options)
            search.reports[command] = report
            run = run_of(command, report, survey)
            remember(session, run)
            # With no id, the worst finding may be among those that wait.
            if search.is_in(run) and (search.id or not search.waiting):
                return explained(session, survey if command == "check" else unscanned_survey(session), run, search)
            if search.waiting:
                envelope = empty_envelope(session)
                envelope.status = "needs_confirmation"
                return envelope
    return None


def commands_to_run(session: Session, id: str | None) -> list[str]:
    """An id starts with its code, whose axis tells the command."""
    checks = ["check"] if stored_baseline(session) is not None else []
    if id is None or id == DOES_NOT_COMPILE:
        return ["verify"] if id else [*checks, "verify"]
    axis = axis_of_code(session, id.rpartition("-")[0])
    if axis is None:
        raise DexError(
            "request",
            f"`{id}` is not the id of a finding of check, verify or review. One looks like"
            " `null_rate_changed-1a2b3c4d`. Leave it out to explain the worst finding.",
        )
    return ["verify"] if axis == "verify" else checks


def unscanned_survey(session: Session) -> Survey:
    """The project, the catalog and the baseline, if there is one."""
    session.connect()
    options = job_options(session.project, (), (), scan=False) | layer_options(session.project)
    text = stored_baseline(session)
    if text is None:
        return open_survey(session, options)
    return open_check(session, options | JobOptions(any_target=True), parse_baseline(session, text))["surveys"][0]


def may_be_a_reviews(project: Project, search: Search) -> bool:
    """Whether the id could be verify's, on a branch that differs from the main one."""
    if not search.id or "verify" not in search.reports:
        return False
    try:
        return bool(find_base(project.root, None).changed)
    except DexError:
        return False


def explained(session: Session, survey: Survey, run: Run, search: Search) -> Envelope:
    finding = run.finding(search.id) if search.id else run.findings[0]
    envelope = empty_envelope(session)
    explainer = Explainer(session, survey, run, [finding])
    if not explainer.is_admitted():
        envelope.status = "needs_confirmation"
        return envelope
    [explanation] = explainer.explanations()
    envelope.data = {"finding": finding, "found_by": run.command} | explanation
    if not search.id:
        # What was not checked may hold a worse finding.
        add_unchecked(envelope, *(report.data for report in search.reports.values() if not report.complete))
    return envelope


def nothing_found(search: Search) -> Envelope:
    commands = " or ".join(search.reports) or "check"
    unfinished = [report.data for report in search.reports.values() if report.data.get("unfinished")]
    if search.id:
        message = f"No finding of {commands} has the id {search.id}."
        if not search.reports:
            message += " There is no baseline to check."
        for data in unfinished[:1]:
            first = data["unfinished"][0]
            message += f" The run was incomplete: dex did not check {first}. {data['suppressed'][first]}"
        raise DexError(
            "request",
            f"{message} It may have been mended or accepted, or have a new id since it got worse."
            " Take the id from a new report, made on this target. For a review's, give the same --base.",
        )
    last = list(search.reports.values())[-1]
    data = {"finding": None} | unexplained(f"There is nothing to explain: no finding came from {commands}.", [])
    envelope = Envelope(data=data | {"segments_note": None}, connection=last.connection, cost=last.cost)
    add_unchecked(envelope, *unfinished)
    return envelope
