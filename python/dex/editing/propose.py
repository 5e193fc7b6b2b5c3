"""The one road from a draft to a stored plan."""

from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.editing.expectations import Expectation, MayChangeRows, SameRows
from dex.editing.review import review, store
from dex.envelope import Envelope
from dex.operations.calls import empty_envelope

__all__ = ["MayChangeRows", "SameRows", "add_plan", "propose"]


def propose(session: Session, draft: Draft, intent: str, expect: Expectation) -> Envelope:
    """Check a draft against what its author expects, and store it as a plan. No project file is written.

    Pass the session as it was opened, on the project as it is: that saves a parse. It may be left on the draft.
    """
    if isinstance(expect, MayChangeRows):
        return review(session, intent, draft, expect.declarations, expect.attribute_rows, expect.parses_now)
    envelope = empty_envelope(session)
    store(session, envelope, intent, draft)
    return envelope


def add_plan(envelope: Envelope, planned: Envelope) -> None:
    """Put what `propose` returned into the envelope of a command that reports more than its plan."""
    envelope.data |= planned.data
    envelope.diffs = planned.diffs
    envelope.warnings += planned.warnings
