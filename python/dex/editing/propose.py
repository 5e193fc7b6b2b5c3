"""The one road from a draft to a stored plan."""

from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.session import Session
from dex.editing.convention_warnings import convention_warnings
from dex.editing.diffs import diff
from dex.editing.draft import Draft
from dex.editing.expectations import Expectation, MayChangeRows, Rename, SameRows
from dex.editing.partial_parse import confusing_names, partial_parse_warning
from dex.editing.paths import resource_folders
from dex.editing.review import Review, review_changes
from dex.editing.row_inputs import may_change_rows
from dex.editing.same_rows import SameRowsCheck, Verdict
from dex.editing.same_trees import TreesDiffer, compare_trees
from dex.editing.states import Comparison, lay_over
from dex.editing.store import new_plan
from dex.envelope import Envelope
from dex.errors import refusal
from dex.operations.baseline import keep_gitignore
from dex.operations.calls import empty_envelope

__all__ = ["MayChangeRows", "Rename", "SameRows", "add_plan", "propose"]

ADVICE = "Mend these, or give those files as they should end up with --edits-file."


def propose(
    session: Session, draft: Draft, intent: str, expect: Expectation, compared: Comparison | None = None
) -> Envelope:
    """Check a draft against what its author expects, and store it as a plan. No project file is written.

    A caller that has `compared` this very draft with the project passes that, which saves two parses.
    The session may be left on the draft.
    """
    if isinstance(expect, MayChangeRows):
        return _store(session, draft, intent, review_changes(session, draft, expect))
    opening = f"dex will not {intent[:1].lower()}{intent[1:]}, and has changed nothing:"
    if rename := expect.rename:
        trees = compare_trees(rename.project, draft, rename.names, rename.subject, set(expect.given_paths))
        if trees.differences:
            raise TreesDiffer(refusal(opening, trees.differences, ADVICE), trees)
        envelope = _store(session, draft, intent, Review())
        envelope.data["compared"] = trees.compared
        return envelope

    verdict = _check(session, draft, expect, compared)
    if verdict.broken:
        raise refusal(opening, verdict.broken)
    envelope = _store(session, draft, intent, Review())
    _report(envelope, verdict)
    return envelope


def add_plan(envelope: Envelope, planned: Envelope) -> None:
    """Put what `propose` returned into the envelope of a command that reports more than its plan."""
    suppressed = envelope.data.get("suppressed", {}) | planned.data.get("suppressed", {})
    envelope.data |= planned.data
    if suppressed:
        envelope.data["suppressed"] = suppressed
    envelope.diffs = planned.diffs
    envelope.warnings += planned.warnings


def _check(session: Session, draft: Draft, promise: SameRows, compared: Comparison | None) -> Verdict:
    is_all_given = {change.path for change in draft.changes()} <= set(promise.given_paths)
    if is_all_given or not may_change_rows(draft):
        return Verdict()
    change = compared or Comparison(session, draft, (), parses_now=True, needs_warehouse=False)
    return SameRowsCheck(change, promise).run()


def _report(envelope: Envelope, verdict: Verdict) -> None:
    envelope.data["same_rows"] = {"by_sql": verdict.by_sql, "by_data": verdict.by_data, "unchecked": verdict.unchecked}
    if verdict.by_data:
        envelope.warnings.append(
            f"These keep their rows on today's data, though their SQL does not prove it: {', '.join(verdict.by_data)}."
        )
    for name, reason in verdict.unchecked.items():
        envelope.warnings.append(f"dex could not check that {name} keeps its rows. {reason}")
        envelope.data.setdefault("suppressed", {})[f"the rows of {name}"] = reason


def _store(session: Session, draft: Draft, intent: str, review: Review) -> Envelope:
    """Store the draft as a plan, if it changes anything."""
    plan = new_plan(intent, draft.changes(), review.decisions)
    envelope = empty_envelope(session)
    envelope.warnings = list(review.warnings)
    envelope.diffs = [diff(one.path, one.before, one.after) for one in plan.changes]
    envelope.data |= {
        "plan_id": plan.plan_id if plan.changes else None,
        "intent": intent,
        "paths": [one.path for one in plan.changes],
        "decisions": plan.decisions,
        "declarations": review.declarations,
        "row_attribution": review.row_attribution,
    }
    if not plan.changes:
        return envelope
    if _is_about_models(draft):
        if session.edits != draft.files:
            lay_over(session, draft)
        envelope.warnings += convention_warnings(session, plan.changes)
    if names := confusing_names(plan.changes):
        envelope.warnings.append(partial_parse_warning(names))
    keep_gitignore(session)
    plan.save(draft.root)
    return envelope


def _is_about_models(draft: Draft) -> bool:
    if not (draft.root / PROJECT_FILE).is_file():
        return False
    folders = tuple(f"{folder}/" for folder in resource_folders(draft.root, "model"))
    return any(path.startswith(folders) for path in draft.files)
