"""`dex transform place`: define a derived column once, as low as all of its targets can get it."""

from collections.abc import Sequence

from sqlglot import exp

from dex.base.location import Project
from dex.commands.refactor.placement import Placement, ancestry
from dex.commands.refactor.rename_guards import require_plain_column
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject, built_relations
from dex.editing.declarations import find_model
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.place_guards import check_new_columns
from dex.editing.propose import SameRows, add_plan, propose
from dex.editing.refreshes import refreshes
from dex.editing.sql_edits import Addition, write_edits
from dex.envelope import Envelope, Json
from dex.errors import DexError
from dex.operations.calls import empty_envelope
from dex.operations.session import open_session
from dex.project.graph import path_of
from dex.sql.parsing import one_expression
from dex.sql.resolve import aggregates_in


def place(project: Project, column: str, targets: Sequence[str], expr: str, explain: bool) -> Envelope:
    require_plain_column(column)
    if not targets:
        raise DexError("request", "Give at least one model with --targets.")
    with open_session(project) as session:
        nodes = [find_model(session.manifest, name) for name in dict.fromkeys(targets)]
        compiled = CompiledProject(session, Files(Draft(project.root)), built_relations(session))
        placement = Placement(compiled, column, expr.strip(), row_expression(expr.strip(), compiled.dialect))
        refuse_bad_request(compiled, placement, nodes)
        placement.reach(nodes)

        envelope = empty_envelope(session)
        envelope.data |= {"plan_id": None, "paths": []}
        if lacking := [node.name for node in nodes if node.name not in placement.chains]:
            envelope.warnings.append(f"No plan was stored, since {', '.join(lacking)} cannot get the column.")
        elif not explain:
            add_plan(envelope, plan(compiled, placement, nodes))
    envelope.data |= {
        "column": column,
        "strategy": "common_ancestor" if placement.ancestor else "per_target",
        "ancestor": placement.ancestor,
        "inputs": placement.inputs,
        "targets": [node.name for node in nodes],
        "reasoning": placement.reasoning,
        "chain": placement.chains,
        "sites": listed_sites(placement.additions),
    }
    return envelope


def row_expression(text: str, dialect: str) -> exp.Expr:
    found = one_expression(text, dialect)
    if not found or found.find(exp.Star):
        raise DexError("request", "--expr must be one SQL expression over columns, with no alias, subquery or Jinja.")
    if any(one.comments for one in found.walk()):
        raise DexError("request", "--expr cannot hold a comment.")
    if aggregates_in(found) or found.find(exp.Window):
        raise DexError(
            "request", "--expr must work on one row. An aggregate or a window means something else in each model."
        )
    if qualified := next((one for one in found.find_all(exp.Column) if one.table), None):
        raise DexError(
            "request", f"Name the columns in --expr without a table: `{qualified.name}`, not `{qualified.sql()}`."
        )
    return found


def refuse_bad_request(project: CompiledProject, placement: Placement, targets: Sequence[Node]) -> None:
    column = placement.column
    for node in targets:
        if project.has(node, column):
            site = project.files.draft.place(path_of(node), column)
            raise DexError("request", f"{site}: {node.name} has a column `{column}` already.")
    above = [project.manifest.nodes[id] for node in targets for id in ancestry(project.manifest, node)]
    for name in placement.inputs:
        if all(project.columns(node) and not project.has(node, name) for node in above):
            raise DexError("request", f"Neither the targets nor a model above them has a column `{name}`.")


def plan(project: CompiledProject, placement: Placement, targets: Sequence[Node]) -> Envelope:
    column, session = placement.column, project.session
    draft = Draft(session.project.root)
    write_edits(draft, placement.additions)
    checked = check_new_columns(project, draft, {column: targets})
    gained = checked.gainers[column]
    warnings = list(refreshes(gained))
    on_the_way = {name for chain in placement.chains.values() for name in chain}
    if others := [node.name for node in gained if node.name not in on_the_way]:
        warnings.append(f"These get {column} too, through `*`: {', '.join(others)}.")

    intent = f"Add {column} to {', '.join(placement.chains)}"
    planned = propose(session, draft, intent, SameRows(added_columns=[column]), checked.change)
    planned.warnings = warnings + planned.warnings
    return planned


def listed_sites(additions: Sequence[Addition]) -> list[Json]:
    sites = {(one.file.path, one.file.text.count("\n", 0, one.position) + 1, one.item) for one in additions}
    return [{"path": path, "line": line, "form": "select_column", "text": item} for path, line, item in sorted(sites)]
