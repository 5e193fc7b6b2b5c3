"""`dex maintain snapshot`."""

from collections.abc import Sequence
from functools import partial

from dex.cache import read_cache
from dex.cost.jobs import open_gated
from dex.derivations import Derivations
from dex.envelope import Envelope, Json
from dex.files import write_atomically
from dex.layers.documents import layer_options
from dex.maintain.baseline import BASELINE_PATH, job_options, keep_gitignore, stored_baseline
from dex.privacy import apply_overrides, follow_flags
from dex.project import Project
from dex.runner.jobs import run_job
from dex.runner.session import Session, open_session


def snapshot(
    project: Project,
    objects: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    project_only: bool = False,
    scan: bool = True,
) -> Envelope:
    options = job_options(project, objects, exclude, scan) | {"project_only": project_only} | layer_options(project)
    # A damaged baseline can be replaced, but there is nothing in it to merge into.
    if_damaged: Json | None = None if objects or project_only else {}
    with open_session(project) as session:
        text = stored_baseline(session)
        old = session.call("parse_baseline", text=text, if_damaged=if_damaged) if text is not None else {}
        if not project_only:
            session.connect()

        def open_job(given: Json) -> Json:
            job: Json = session.call(
                "open_snapshot", options=given | {"verified_joins": verified_joins(project)}, old=old
            )
            if not project_only:
                apply_overrides(project.config, job["surveys"][-1])
            return job

        job = open_gated(session, "snapshot", options, open_job)
        run_job(session, job, after=partial(flag_by_lineage, session))
        outcome = session.call("judge_snapshot", job=job)
        envelope = Envelope(**outcome["envelope"])
        if not outcome["lines"]:
            return envelope

        if text is not None and not old:
            write_atomically(kept := project.local / "snapshot.damaged.json", text)
            envelope.warnings.append(f"The old baseline was damaged, so no drift was reviewed. A copy is at {kept}.")
        keep_gitignore(session)
        if session.call("stores_in_table"):
            session.call("write_baseline_table", lines=outcome["lines"])
        else:
            write_atomically(project.root / BASELINE_PATH, "\n".join(outcome["lines"]) + "\n")
        return envelope


def verified_joins(project: Project) -> list[Json]:
    names = {"child": "from_dataset", "columns": "from_columns", "parent": "to_dataset", "parent_columns": "to_columns"}
    edges = read_cache(project.root).relationships
    return [{ours: edge[theirs] for ours, theirs in names.items()} for edge in edges if edge["verified"]]


def flag_by_lineage(session: Session, survey: Json, stage: str) -> None:
    """Once names and shapes have been flagged, and before any category is stored."""
    if stage == "list_column_statistics":
        session.call("flag_by_name", survey=survey, relations=list(survey["relations"].values()))
        session.call("flag_measured", survey=survey)
        session.call("read_metadata", survey=survey)
        follow_flags(Derivations(session, survey))
