"""`dex transform place`: define a derived column once, as low as all of its targets can get it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from dex.envelope import Envelope
from dex.errors import DexError
from dex.plans.draft import Draft
from dex.project import Project
from dex.refactor.files import Files, refusal
from dex.refactor.reading import Reading, built_relations
from dex.refactor.rename_guards import refreshes
from dex.refactor.routes import Addition, Blocked, Router, define
from dex.runner.session import open_session
from dex.sql.names import is_plain
from dex.sql.resolve import aggregates_in, parse
from dex.sql.select_lists import masked, with_item
from dex.sql.tree import Unknown
from dex.transform.declarations import find_model
from dex.transform.plan import store
from dex.transform.refusals import refuse_what_cannot_run
from dex.transform.states import Comparison, downstream, path_of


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
        reading = Reading(session, Files(Draft(project.root)), built_relations(session))
        placement = Placement(column, expr.strip(), row_expression(expr.strip(), reading.dialect))
        for node in nodes:
            if has(reading, node, column):
                raise DexError(
                    "request", f"{draft.place(path_of(node), column)}: {node.name} has a column `{column}` already."
                )
        if not in_ancestor(reading, placement, nodes):
            per_target(reading, placement, nodes)
        envelope = Envelope(**session.call("empty_envelope"))
        envelope.data |= {"plan_id": None, "paths": []}
        if lacking := [node.name for node in nodes if node.name not in placement.chains]:
            envelope.warnings.append(f"No plan was stored, since {', '.join(lacking)} cannot get the column.")
        elif not explain:
            for one in sorted(set(placement.additions), key=lambda one: -one.end):
                draft.files[one.file.path] = with_item(draft.text(one.file.path) or "", one.end, one.item)
            envelope.warnings += checked(reading, draft, placement, nodes)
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
    try:
        parsed = parse(text, dialect)
    except Unknown:
        parsed = []
    if (
        len(parsed) != 1
        or not isinstance(parsed[0], exp.Condition | exp.Interval)
        or parsed[0].find(exp.Query, exp.Star)
        or ";" in masked(text)
    ):
        raise DexError("request", "--expr must be one SQL expression over columns, with no alias, subquery or Jinja.")
    if any(one.comments for one in parsed[0].walk()):
        raise DexError("request", "--expr cannot hold a comment.")
    if aggregates_in(parsed[0]) or parsed[0].find(exp.Window):
        raise DexError(
            "request", "--expr must work on one row. An aggregate or a window means something else in each model."
        )
    if qualified := next((one for one in parsed[0].find_all(exp.Column) if one.table), None):
        raise DexError(
            "request", f"Name the columns in --expr without a table: `{qualified.name}`, not `{qualified.sql()}`."
        )
    return parsed[0]


def has(reading: Reading, node: Any, name: str) -> bool:
    return name.lower() in map(str.lower, reading.columns(node) or ())


def lineage(reading: Reading, node: Any) -> set[str]:
    """The model and those above it."""
    ids = [node.unique_id]
    for id in ids:
        ids += [one for one in reading.manifest.parent_map.get(id, []) if one not in ids]
    return {id for id in ids if id.startswith("model.")}


def in_ancestor(reading: Reading, placement: Placement, targets: list[Any]) -> bool:
    say, inputs = placement.reasoning.append, ", ".join(placement.inputs) or "no column"
    common = [
        reading.manifest.nodes[id] for id in sorted(set.intersection(*(lineage(reading, one) for one in targets)))
    ]
    say(f"The expression reads {inputs}.")
    if not common:
        say("The targets have no model above them in common.")
    for node in sorted(common, key=lambda one: -len(lineage(reading, one))):
        if lacking := [name for name in placement.inputs if not has(reading, node, name)]:
            say(f"{node.name} feeds every target, but lacks {', '.join(lacking)}.")
            continue
        router = Router(reading, node, downstream(reading.manifest, {node.unique_id}), placement.column)
        try:
            if has(reading, node, placement.column):
                raise Blocked(f"it has a column `{placement.column}` already")
            routes = {one.name: router.to(one) for one in targets}
            placement.additions = [define(reading, node, placement.column, placement.text, placement.expression)]
        except Blocked as blocked:
            say(f"{node.name} feeds every target and has the inputs, but {blocked}.")
            continue
        placement.ancestor = node.name
        say(f"{node.name} is the lowest model that feeds every target and has the inputs, so it defines the column.")
        for name, route in routes.items():
            placement.chains[name] = list(route.chain)
            placement.additions += route.additions
            if route.chain[1:]:
                say(f"{name} gets it by {' -> '.join(route.chain)}{'' if route.additions else ', through `*` alone'}.")
        return True
    return False


def per_target(reading: Reading, placement: Placement, targets: list[Any]) -> None:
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


def free_routes(routers: list[Router], node: Any) -> Iterator[list[str]]:
    for router in routers:
        try:
            route = router.to(node)
        except Blocked:
            continue
        if not route.additions:
            yield list(route.chain)


def flaws(reading: Reading, node: Any) -> set[str]:
    found = set()
    for statement in reading.statements(node):
        found |= {f"would break, as {statement.trouble}"} if statement.trouble else set()
        for query in statement.tree.root.walk() if statement.tree else ():
            counts = Counter(one.name.lower() for one in query.fields)
            found |= {f"would have two columns named `{name}`" for name, count in counts.items() if count > 1}
        is_ambiguous = statement.tree and any(
            len(fields := statement.tree.bindings.get(id(one), [])) > 1
            and not one.is_star
            and not any(field.source and field.source.open for field in fields)
            for one in statement.tree.root.node.root().find_all(exp.Column)
        )
        found |= {"would read a name that two of its inputs have"} if is_ambiguous else set()
    return found


def checked(reading: Reading, draft: Draft, placement: Placement, targets: list[Any]) -> list[str]:
    """Refuses a draft whose new column, carried by `*`, breaks a model below. Returns what the user should know."""
    session, column = reading.session, placement.column
    edited = {id for id, node in reading.manifest.nodes.items() if path_of(node) in draft.files}
    ids = sorted(id for id in downstream(reading.manifest, edited) if id.startswith(("model.", "snapshot.")))
    nodes = reading.manifest.nodes
    before = {id: (flaws(reading, nodes[id]), has(reading, nodes[id], column)) for id in ids}
    change = Comparison(session, draft, [], parses_now=True)
    after = Reading(session, Files(draft), reading.built)
    nodes = after.manifest.nodes
    gained = [nodes[id] for id in ids if has(after, nodes[id], column) and not before[id][1]]
    problems = [
        f"{path_of(nodes[id])}: {nodes[id].name} {flaw}."
        for id in ids
        for flaw in sorted(flaws(after, nodes[id]) - before[id][0])
    ]
    problems += [
        f"{path_of(node)}: {node.name} has an enforced contract, which must list `{column}` first."
        for node in gained
        if node.resource_type == "model"
        and node.config.contract.enforced
        and column not in map(str.lower, node.columns)
    ]
    wanted = {node.unique_id for node in targets}
    problems += [
        f"{path_of(nodes[id])}: {nodes[id].name} would not get it."
        for id in sorted(wanted)
        if after.columns(nodes[id]) and nodes[id] not in gained
    ]
    if problems:
        raise refusal(f"dex will not place {column}, and has changed nothing:", problems)
    refuse_what_cannot_run(change, {})
    on_chain = {name for chain in placement.chains.values() for name in chain}
    others = [node.name for node in gained if node.name not in on_chain]
    return [*refreshes(gained), *([f"These get {column} too, through `*`: {', '.join(others)}."] if others else [])]
