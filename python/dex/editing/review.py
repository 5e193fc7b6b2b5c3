"""Validating and measuring a draft that may change rows, and adding its declarations to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dex.base.location import PROJECT_FILE, Project
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session
from dex.editing import declarations
from dex.editing.advice import plan_warnings
from dex.editing.attribution import Attribution, attribute_rows, fanouts
from dex.editing.declaration_yaml import write_declaration
from dex.editing.draft import Draft
from dex.editing.expectations import MayChangeRows
from dex.editing.measured import PlannedModels
from dex.editing.paths import YAML, inside, require_kind
from dex.editing.payload import Edit
from dex.editing.refusals import refuse_breakage, refuse_what_cannot_run
from dex.editing.seeds import refuse_bad_seeds
from dex.editing.states import Comparison, lay_over, read_jinja_names
from dex.envelope import Json
from dex.errors import DexError


@dataclass
class Review:
    """What a plan reports of itself. `declarations` are by model: what is drafted, declared and missing."""

    warnings: list[str] = field(default_factory=list)
    decisions: list[Json] = field(default_factory=list)
    declarations: dict[str, Json] = field(default_factory=dict)
    row_attribution: list[Attribution] = field(default_factory=list)


def draft_of(project: Project, edits: Sequence[Edit]) -> Draft:
    draft = Draft(project.root)
    for edit in edits:
        path = inside(project.root, edit.path)
        require_kind(project.root, path, edit.kind)
        if path in draft.files:
            raise DexError("request", f"{path} is edited twice.")
        if edit.op == "delete" and draft.text(path) is None:
            raise DexError("request", f"{path} cannot be deleted: it does not exist.")
        if edit.op == "delete" and path == PROJECT_FILE:
            raise DexError("request", f"{path} cannot be deleted: dbt needs it.")
        draft.files[path] = edit.content if edit.op == "upsert" else None
        if path.endswith(YAML):
            draft.document(path)
    return draft


def review_changes(session: Session, draft: Draft, expect: MayChangeRows) -> Review:
    read_jinja_names(session, draft)
    stated = expect.declarations
    change = Comparison(session, draft, declared_models(session, expect), expect.parses_now)
    refuse_bad_seeds(change)
    refuse_breakage(change)

    subjects = [(declarations.find_model(change.after.manifest, one.model), one) for one in stated]
    by_id = {node.unique_id: declaration for node, declaration in subjects}
    ids = list(dict.fromkeys([*change.edited, *by_id]))
    planned = PlannedModels(change, ids, expect.attribute_rows, by_id)
    refuse_what_cannot_run(change, planned.relations)
    for declaration in stated:
        declarations.check_declaration(change, planned, declaration)

    grain_warnings = [warning for one in stated for warning in declarations.grain_warnings(change, planned, one)]
    existing = [id for id in change.edited if id in change.before.sql and id in change.after.sql]
    attribution = [attribute_rows(change, planned, id) for id in existing]
    drafted = {id: declarations.drafted(change, planned, id) for id in ids}

    for node, declaration in subjects:
        write_declaration(draft, change.after.manifest, node, declaration, planned.relations[node.unique_id]["columns"])
    if stated:
        lay_over(session, draft)
        change.after.manifest = session.manifest

    nodes = session.manifest.nodes
    unmeasured = [f"{nodes[id].name}: {reason}" for id, reason in planned.reasons.items()]
    return Review(
        warnings=[*fanouts(attribution), *grain_warnings, *plan_warnings(change), *unmeasured],
        decisions=declarations.decisions(nodes[id] for id in ids),
        declarations={change.survey["nodes"][id]["name"]: meaning(nodes[id], drafted[id], planned) for id in ids},
        row_attribution=attribution,
    )


def declared_models(session: Session, expect: MayChangeRows) -> list[str]:
    """The ids of those that exist already. A new one is analysed because the draft defines it."""
    names = [one.model for one in expect.declarations]
    return [node.unique_id for name in names for node in declarations.nodes_named(session.manifest, name)]


def meaning(node: Node, drafted: Json, planned: PlannedModels) -> Json:
    declared = declarations.declared(node)
    missing = declarations.missing(declared, planned.relations[node.unique_id]["columns"])
    return {"drafted": drafted, "declared": declared, "missing": missing}
