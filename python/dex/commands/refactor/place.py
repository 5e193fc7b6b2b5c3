"""`dex transform place`: define a derived column once, as low as all of its targets can get it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from dex.base.location import Project
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import open_session
from dex.editing.compiled_project import CompiledProject, built_relations
from dex.editing.declarations import find_model
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.place_guards import checked
from dex.editing.review import store
from dex.editing.routes import Addition, Blocked, Router, define, write_additions
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.calls import empty_envelope
from dex.project.graph import downstream, path_of
from dex.sql.names import is_plain
from dex.sql.parsing import one_expression
from dex.sql.resolve import aggregates_in


@dataclass
class Placement:
    """`chains` has, for each target that can get the column, the models that it passes through."""

    column: str
    text: str
    expression: exp.Expr
    ancestor: str | None = None
    reasoning: list[str] = field(default_factory=list)
    chains: dict[str, list[str]] = field(default_factory=dict)
    additions: list[Addition] = field(default_factory=list)

    @property
    def inputs(self) -> list[str]:
        return sorted({one.name for one in self.expression.find_all(exp.Column)})


def place(project: Project, column: str, targets: Sequence[str], expr: str, explain: bool) -> Envelope:
    if not is_plain(column):
        raise DexError(
            "request", f"`{column}` would need quoting. Use lower-case letters, digits and `_`, and no SQL keyword."
        )
    if not targets:
        raise DexError("request", "Give at least one model with --targets.")
    draft = Draft(project.root)
    with open_session(project) as session:
        nodes = [find_model(session.manifest, name) for name in dict.fromkeys(targets)]
        reading = CompiledProject(session, Files(Draft(project.root)), built_relations(session))
        placement = Placement(column, expr.strip(), row_expression(expr.strip(), reading.dialect))
        for node in nodes:
            if reading.has(node, column):
                raise DexError(
                    "request", f"{draft.place(path_of(node), column)}: {node.name} has a column `{column}` already."
                )
        above = [session.manifest.nodes[id] for node in nodes for id in lineage(reading, node)]
        for name in placement.inputs:
            if all(reading.columns(one) and not reading.has(one, name) for one in above):
                raise DexError("request", f"Neither the targets nor a model above them has a column `{name}`.")
        if not in_ancestor(reading, placement, nodes):
            per_target(reading, placement, nodes)
        envelope = empty_envelope(session)
        envelope.data |= {"plan_id": None, "paths": []}
        if lacking := [node.name for node in nodes if node.name not in placement.chains]:
            envelope.warnings.append(f"No plan was stored, since {', '.join(lacking)} cannot get the column.")
        elif not explain:
            write_additions(draft, placement.additions)
            envelope.warnings += checked(reading, draft, column, placement.chains, nodes)
            store(session, envelope, f"Add {column} to {', '.join(placement.chains)}", draft)
    sites = {(one.file.path, one.file.text.count("\n", 0, one.end) + 1, one.item) for one in placement.additions}
    envelope.data |= {
        "column": column,
        "strategy": "common_ancestor" if placement.ancestor else "per_target",
        "ancestor": placement.ancestor,
        "inputs": placement.inputs,
        "targets": [node.name for node in nodes],
        "reasoning": placement.reasoning,
        "chain": placement.chains,
        "sites": [
            {"path": path, "line": line, "form": "select_column", "text": item} for path, line, item in sorted(sites)
        ],
    }
    return envelope


def row_expression(text: str, dialect: str) -> exp.Expr:
    if not (found := one_expression(text, dialect)) or found.find(exp.Star):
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


def lineage(reading: CompiledProject, node: Node) -> set[str]:
    """The model and those above it."""
    ids = [node.unique_id]
    for id in ids:
        ids += [one for one in reading.manifest.parent_map.get(id, []) if one not in ids]
    return {id for id in ids if id.startswith("model.")}


def in_ancestor(reading: CompiledProject, placement: Placement, targets: list[Any]) -> bool:
    say, inputs = placement.reasoning.append, ", ".join(placement.inputs) or "no column"
    common = [
        reading.manifest.nodes[id] for id in sorted(set.intersection(*(lineage(reading, one) for one in targets)))
    ]
    say(f"The expression reads {inputs}.")
    if not common:
        say("The targets have no model above them in common.")
    for node in sorted(common, key=lambda one: -len(lineage(reading, one))):
        if lacking := [name for name in placement.inputs if not reading.has(node, name)]:
            say(f"{node.name} lacks {', '.join(lacking)}.")
            continue
        router = Router(reading, node, downstream(reading.manifest, {node.unique_id}), placement.column)
        try:
            if reading.has(node, placement.column):
                raise Blocked(f"it has a column `{placement.column}` already")
            routes = {one.name: router.to(one) for one in targets}
            placement.additions = [define(reading, node, placement.column, placement.text, placement.expression)]
        except Blocked as blocked:
            say(f"{node.name} has the inputs, but {blocked}.")
            continue
        placement.ancestor = node.name
        say(f"{node.name} is the lowest model that has the inputs and reaches every target, so it defines it.")
        for name, route in routes.items():
            placement.chains[name] = list(route.chain)
            placement.additions += route.additions
            if route.chain[1:]:
                say(f"{name} gets it by {' -> '.join(route.chain)}{'' if route.additions else ', through `*` alone'}.")
        return True
    return False


def per_target(reading: CompiledProject, placement: Placement, targets: list[Any]) -> None:
    placement.reasoning.append("So each target defines the column itself.")
    routers: list[Router] = []
    for node in sorted(targets, key=lambda one: len(lineage(reading, one))):
        if inherited := next(free_routes(routers, node), None):
            placement.chains[node.name] = inherited
            placement.reasoning.append(f"{node.name} gets it from {inherited[0]} through `*`.")
            continue
        try:
            placement.additions.append(define(reading, node, placement.column, placement.text, placement.expression))
        except Blocked as blocked:
            placement.reasoning.append(f"{node.name} cannot: {blocked}.")
            continue
        placement.chains[node.name] = [node.name]
        routers.append(Router(reading, node, downstream(reading.manifest, {node.unique_id}), placement.column))


def free_routes(routers: list[Router], node: Node) -> Iterator[list[str]]:
    for router in routers:
        try:
            route = router.to(node)
        except Blocked:
            continue
        if not route.additions:
            yield list(route.chain)
