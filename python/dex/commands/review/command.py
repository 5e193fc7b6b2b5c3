"""`dex review`."""

import shutil
from pathlib import Path

from dex.base.git import Base, find_base
from dex.base.location import Project
from dex.commands.review.building import Inputs
from dex.commands.review.changes import VERDICTS, Verdict
from dex.commands.review.checks import Checks, leave_unfinished
from dex.commands.review.clauses import attribute_clauses
from dex.commands.review.metrics import MetricChange, Metrics, reached_exposures, relative_change
from dex.commands.review.privacy import flag_tables
from dex.commands.review.publishing import ReviewedModel, publish_change
from dex.commands.review.scratch import NeedsConfirmation
from dex.commands.review.side_effects import branch_edits, list_changed_hooks
from dex.commands.review.sides import Side
from dex.commands.review.summary import summary_of
from dex.commands.review.walk import Walk
from dex.dbt_bridge.base_workspace import prepare_base
from dex.dbt_bridge.failures import ParseError
from dex.dbt_bridge.session import Session
from dex.editing.paths import YAML
from dex.envelope import Envelope, Json, Severity
from dex.errors import DexError
from dex.operations.calls import empty_envelope
from dex.operations.review import Covered, judge_review
from dex.operations.session import open_session
from dex.project.runs import remember, review_run
from dex.project.verification import does_not_compile

LONGEST_WINDOW_DAYS = 36_500


def review(
    project: Project,
    ref: str | None = None,
    *,
    days: int | None = None,
    use_built: bool = False,
    show_rows: bool = False,
    fail_on: Severity | None = None,
) -> Envelope:
    if days is not None and not 1 <= days <= LONGEST_WINDOW_DAYS:
        raise DexError("request", f"--days must be from 1 to {LONGEST_WINDOW_DAYS:,}.")
    base = find_base(project.root, ref)
    try:
        with open_session(project) as session:
            before, after = open_sides(session, base)
            try:
                walk = Walk(before, after, Inputs(days, use_built))
                walk.run(base.changed)
                envelope = conclude(walk, days, show_rows, fail_on)
                remember(session, review_run(envelope, base.commit))
            except NeedsConfirmation:
                envelope = empty_envelope(session)
                envelope.status = "needs_confirmation"
    except ParseError as error:
        envelope = does_not_compile(project.root.name, error.cause, fail_on)
        envelope.data |= unparsed(error.cause)
    envelope.data |= {"base": base.commit, "base_ref": base.ref}
    if not base.changed:
        envelope.warnings.append(f"No file differs from {base.ref}. If that is the wrong base, name one with --base.")
    return envelope


def open_sides(session: Session, base: Base) -> tuple[Side, Side]:
    # dbt's partial parse loses track of some changes to YAML.
    has_same_yaml = not any(path.name.endswith(YAML) for path in base.changed)
    folder = prepare_base(session.project, base)
    try:
        branch, at_base = session.parse_beside(folder, target_of(session, base), has_same_yaml)
    except ParseError as error:
        raise DexError(
            "prerequisite",
            f"The base ({base.ref}, {base.commit[:7]}) does not parse, so there is nothing to compare with."
            f" Name another with --base, or run `dex maintain verify`. {error.cause}",
        ) from None
    session.warehouse.keep_scratch_alive(session.adapter.config.credentials)
    session.connect()
    return Side(session, "before", at_base), Side(session, "after", branch)


def target_of(session: Session, base: Base) -> Path:
    """Where the base's parse is kept between reviews. Only that of the latest base is."""
    target = session.cache / "base" / "parses" / base.commit
    for earlier in target.parent.glob("*"):
        if earlier != target:
            shutil.rmtree(earlier)
    return target


def conclude(walk: Walk, days: int | None, show_rows: bool, fail_on: Severity | None) -> Envelope:
    before, after = walk.before, walk.after
    for change in walk.changes.values():
        attribute_clauses(walk, change)
    metrics = Metrics(walk)
    found_before = Checks(walk).run()
    list_unknown(walk)
    list_changed_hooks(walk)
    after.enter()
    edits, covered = branch_edits(walk), coverage_of(walk)
    envelope = judge_review(after.session, after.survey, before.survey, found_before, edits, covered, fail_on)

    differing = {id for id, change in walk.changes.items() if change.has_other_rows}
    for side in (before, after):
        flag_tables(side, differing | metrics.models, by_shape=show_rows)
    after.enter()
    models = [publish_change(walk, change, show_rows) for change in walk.changes.values()]
    values = metrics.values()
    envelope.data |= {
        "complete": not after.survey["unfinished"],
        "summary": summary_of(models, values, envelope.findings),
        "verdict": verdict_of(models, values),
        "window": window_of(walk, days),
        "models": models,
        "metrics": values,
        "exposures": reached_exposures(walk),
    }
    if days and not walk.builder.windows and differing:
        envelope.warnings.append("--days cut no source. Name each one's time column in its `loaded_at_field`.")
    return envelope


def list_unknown(walk: Walk) -> None:
    survey = walk.after.survey
    for id, change in walk.changes.items():
        name = walk.reach.side_with(id).label(id)
        if change.unfinished:
            leave_unfinished(survey, name, str(change.reason))
        elif change.verdict == "unknown" or change.doubt:
            survey["suppressed"][name] = str(change.reason if change.verdict == "unknown" else change.doubt)


def coverage_of(walk: Walk) -> Covered:
    verdicts = [change.verdict for change in walk.changes.values()]
    return {"checked": len(verdicts) - verdicts.count("unknown"), "total": len(verdicts)}


def verdict_of(models: list[ReviewedModel], metrics: list[MetricChange]) -> Verdict:
    verdicts: list[Verdict] = ["unchanged", *(one["verdict"] for one in models)]
    if any(relative_change(one["before"], one["after"]) for one in metrics):
        verdicts.append("data_changes")
    return max(verdicts, key=VERDICTS.index)


def window_of(walk: Walk, days: int | None) -> Json | None:
    windows = walk.builder.windows
    if not windows:
        return None
    return {"days": days, "since": min(one["since"] for one in windows.values()), "sources": sorted(windows)}


def unparsed(cause: str) -> Json:
    """The keys of a review, for a branch that dbt cannot load."""
    return {
        "summary": f"The project does not parse on this branch: {cause}",
        "verdict": "breaks",
        "window": None,
        "models": [],
        "metrics": [],
        "exposures": [],
        "fixed": [],
    }
