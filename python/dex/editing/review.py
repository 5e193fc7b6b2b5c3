"""`dex transform plan`: validate, measure and store a change, and write nothing else."""

from collections.abc import Sequence

from dex.base.location import PROJECT_FILE, Project
from dex.dbt_bridge.session import Session
from dex.editing import declarations
from dex.editing.advice import plan_warnings
from dex.editing.attribution import attribute_rows, fanouts
from dex.editing.convention_warnings import convention_warnings
from dex.editing.declaration_yaml import write_declaration
from dex.editing.diffs import diff
from dex.editing.draft import Draft
from dex.editing.measured import Planned
from dex.editing.paths import YAML, inside, require_kind, resource_folders
from dex.editing.payload import Declaration, Edit
from dex.editing.refusals import refuse_breakage, refuse_what_cannot_run
from dex.editing.seeds import refuse_bad_seeds
from dex.editing.states import Comparison, lay_over
from dex.editing.store import new_plan
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.baseline import keep_gitignore
from dex.operations.calls import empty_envelope


def draft_of(project: Project, edits: Sequence[Edit]) -> Draft:
    draft = Draft(project.root)
    for edit in edits:
        path = inside(project.root, edit.path)
        require_kind(project.root, path, edit.kind)
        if path in draft.files:
            raise DexError("request", f"{path} is edited twice.")
        if edit.op == "delete" and (draft.text(path) is None or path == PROJECT_FILE):
            raise DexError(
                "request", f"{path} cannot be deleted: {'dbt needs it' if draft.text(path) else 'it does not exist'}."
            )
        draft.files[path] = edit.content if edit.op == "upsert" else None
        if path.endswith(YAML):
            draft.document(path)
    return draft


def review(
    session: Session,
    intent: str,
    draft: Draft,
    stated: Sequence[Declaration] = (),
    attribute: bool = False,
    parses_now: bool = True,
) -> Envelope:
    """Checks and measures a draft, adds its declarations to it, and stores it as a plan."""
    change = Comparison(session, draft, [one.model for one in stated], parses_now)
    refuse_bad_seeds(change)
    refuse_breakage(change)
    subjects = [declarations.find_model(change.after.manifest, one.model) for one in stated]
    ids = list(dict.fromkeys([*change.edited, *(node.unique_id for node in subjects)]))
    planned = Planned(change, ids, attribute, {node.unique_id: one for node, one in zip(subjects, stated, strict=True)})
    refuse_what_cannot_run(change, planned.relations)
    for declaration in stated:
        declarations.check_declaration(change, planned, declaration)
    doubts = [doubt for one in stated for doubt in declarations.doubts(change, planned, one)]

    existing = [id for id in change.edited if id in change.before.sql and id in change.after.sql]
    attribution = [attribute_rows(change, planned, id) for id in existing]
    drafts = {id: declarations.drafted(change, planned, id) for id in ids}
    for node, declaration in zip(subjects, stated, strict=True):
        write_declaration(draft, change.after.manifest, node, declaration, planned.relations[node.unique_id]["columns"])
    if stated:
        lay_over(session, draft)
        change.after.manifest = session.manifest

    nodes, meanings = session.manifest.nodes, dict[str, Json]()
    for id in ids:
        declared = declarations.declared(nodes[id])
        missing = declarations.missing(declared, list(planned.relations[id]["columns"]))
        meanings[change.survey["nodes"][id]["name"]] = {"drafted": drafts[id], "declared": declared, "missing": missing}
    envelope = empty_envelope(session)
    envelope.warnings = [
        *fanouts(attribution),
        *doubts,
        *plan_warnings(change),
        *(f"{nodes[id].name}: {why}" for id, why in planned.reasons.items()),
    ]
    store(session, envelope, intent, draft, declarations.decisions([nodes[id] for id in ids]))
    envelope.data |= {"declarations": meanings, "row_attribution": attribution}
    return envelope


def store(session: Session, envelope: Envelope, intent: str, draft: Draft, decisions: Sequence[Json] = ()) -> None:
    """Stores the draft as a plan, if it changes anything, and puts that in the envelope."""
    stored = new_plan(intent, draft.changes(), list(decisions))
    envelope.diffs = [diff(one.path, one.before, one.after) for one in stored.changes]
    envelope.data |= {
        "plan_id": stored.plan_id if stored.changes else None,
        "intent": intent,
        "paths": [one.path for one in stored.changes],
        "decisions": stored.decisions,
        "declarations": {},
        "row_attribution": [],
    }
    if stored.changes:
        if is_about_models(draft):
            if session.edits != draft.files:
                lay_over(session, draft)
            envelope.warnings += convention_warnings(session, stored.changes)
        keep_gitignore(session)
        stored.save(draft.root)


def is_about_models(draft: Draft) -> bool:
    if not (draft.root / PROJECT_FILE).is_file():
        return False
    folders = tuple(f"{folder}/" for folder in resource_folders(draft.root, "model"))
    return any(path.startswith(folders) for path in draft.files)
