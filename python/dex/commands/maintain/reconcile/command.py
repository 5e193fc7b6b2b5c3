"""A fresh check, and one plan for all that can be mended mechanically."""

from collections.abc import Sequence

from dex.base.location import Project
from dex.commands.maintain.check import run_check
from dex.commands.maintain.reconcile.proposals import Proposer
from dex.editing.propose import MayChangeRows, propose
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.calls import job_options
from dex.operations.session import open_session

KEPT_FROM_THE_CHECK = ("complete", "unfinished", "coverage", "suppressed", "axes_run", "offer")


def reconcile(project: Project, axes: Sequence[str]) -> Envelope:
    with open_session(project) as session:
        options = job_options(project, (), (), scan=True)
        options["axes"] = list(axes)
        envelope, survey = run_check(session, options)
        proposer = Proposer(session, survey)
        # A rename comes first, so that the other edits are placed in a model that resolves.
        findings = sorted(envelope.findings, key=lambda finding: finding["code"] != "possible_rename")
        proposals = [proposer.propose(finding) for finding in findings]
        kept = {key: value for key, value in envelope.data.items() if key in KEPT_FROM_THE_CHECK}
        envelope.data = kept | {"proposals": proposals, "proposal_count": len(proposals), "plan_id": None}
        if not proposer.draft.changes():
            return envelope
        if session.edits:
            session.lay_over({})
        try:
            planned = propose(session, proposer.draft, "Reconcile drift", MayChangeRows())
        except DexError as error:
            envelope.warnings.append(f"No plan was stored, since the edits alone would not mend the project. {error}")
            for proposal in proposals:
                proposal["kind"] = "advisory"
                proposal["paths"] = []
            return envelope
        envelope.data |= {key: planned.data[key] for key in ("plan_id", "paths")}
        envelope.diffs, envelope.warnings = planned.diffs, envelope.warnings + planned.warnings
        return envelope
