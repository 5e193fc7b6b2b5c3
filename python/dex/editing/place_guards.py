"""What a new column would do to the models, tests and snapshots that it reaches unasked."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from dex.commands.refactor.column_items import by_position
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.queries import describe
from dex.editing.compiled_project import CompiledProject
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.macro_calls import column_askers
from dex.editing.refreshes import refreshes
from dex.editing.refusals import refuse_what_cannot_run
from dex.editing.states import Comparison
from dex.errors import DexError, refusal
from dex.project.graph import downstream, path_of
from dex.sql.tree import Unknown


def checked(
    reading: CompiledProject, draft: Draft, column: str, chains: dict[str, list[str]], targets: list[Any]
) -> list[str]:
    """Refuses what `gainers` does. Returns what the user should know."""
    gained = gainers(reading, draft, {column: targets})[column]
    others = [node.name for node in gained if not any(node.name in chain for chain in chains.values())]
    return [*refreshes(gained), *([f"These get {column} too, through `*`: {', '.join(others)}."] if others else [])]


def gainers(reading: CompiledProject, draft: Draft, targets: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """The nodes that get each new column. Refuses a draft where one breaks something or changes its rows."""
    nodes = reading.manifest.nodes
    edited = {id for id, node in nodes.items() if path_of(node) in draft.files}
    ids = sorted(id for id in downstream(reading.manifest, edited) if id.startswith(("model.", "snapshot.")))
    before = {
        (id, column): (
            flaws(reading, nodes[id], column),
            meanings(reading, nodes[id], column),
            reading.has(nodes[id], column),
        )
        for id in ids
        for column in targets
    }

    change = Comparison(reading.session, draft, [], parses_now=True)
    after = CompiledProject(reading.session, Files(draft), reading.built)
    nodes, gained, problems = after.manifest.nodes, dict[str, list[Any]](), list[str]()
    for column, wanted in targets.items():
        gained[column] = [nodes[id] for id in ids if not before[id, column][2] and after.has(nodes[id], column)]
        problems += bystanders(after, gained[column], column)
        for id in ids:
            found = flaws(after, nodes[id], column) - before[id, column][0]
            if before[id, column][1] - meanings(after, nodes[id], column):
                found.add(f"would read the new column where it now means its own `{column}`")
            problems += [
                f"{draft.place(path_of(nodes[id]), column)}: {nodes[id].name} {flaw}." for flaw in sorted(found)
            ]
        missed = [
            one for one in wanted if after.columns(nodes[one.unique_id]) and nodes[one.unique_id] not in gained[column]
        ]
        problems += [f"{path_of(one)}:1: {one.name} would not get it." for one in missed]
    if problems:
        raise refusal(f"dex will not place {', '.join(targets)}, and has changed nothing:", problems)
    refuse_what_cannot_run(change, {})
    refuse_unknown_function(change)
    return gained


def flaws(reading: CompiledProject, node: Node, column: str) -> set[str]:
    found = {f"would break, as {one.trouble}" for one in reading.statements(node) if one.trouble}
    for tree in (one.tree for one in reading.statements(node) if one.tree):
        for query in tree.root.walk():
            names = [one.name.lower() for one in query.fields]
            found |= {f"would have two columns named `{column}`"} if names.count(column) > 1 else set()
            whole = query.node.parent if isinstance(query.node.parent, exp.SetOperation) else query.node
            is_starred = any(one.name.lower() == column and not one.listed for one in query.fields)
            is_plain_union = isinstance(whole, exp.Union) and not whole.args.get("distinct")
            if is_starred and not is_plain_union and (why := by_position(query)):
                found.add(f"would get it through `*`, where {why}")
    return found


def meanings(reading: CompiledProject, node: Node, column: str) -> Counter[tuple[str, ...]]:
    """For each mention of the name in a node's SQL, the sources that it is read from."""
    return Counter(
        tuple(field.source.alias if field.source else "" for field in tree.bindings.get(id(one), []))
        for tree in (statement.tree for statement in reading.statements(node) if statement.tree)
        for one in tree.root.node.root().find_all(exp.Column)
        if one.name.lower() == column
    )


def bystanders(reading: CompiledProject, gained: list[Any], column: str) -> Iterator[str]:
    """Whatever depends on the whole list of a relation's columns."""
    ids, place = {one.unique_id for one in gained}, reading.files.draft.place
    starred = []
    for child in {one.unique_id: one for node in gained for one in reading.children(node)}.values():
        test = getattr(child, "test_metadata", None)
        compares_all = test and test.name == "equality" and not test.kwargs.get("compare_columns")
        if compares_all and set(child.depends_on_nodes) - ids:
            yield f"{place(path_of(child), 'equality')}: the test {child.name} would compare unlike columns."
        for site in [] if test else column_askers(reading.manifest, reading.files, child):
            starred.append(child)
            if site.form != "star" and "union_relations" not in child.raw_code:
                yield f"{site.place}: {child.name} works on every column of a relation, so its rows may change."
    for node in [*gained, *starred]:
        if node.resource_type == "snapshot" and node.config.check_cols == "all":
            yield f"{place(path_of(node), 'check_cols')}: the snapshot {node.name} would store every row again."
        elif (
            node.resource_type == "model"
            and node.config.contract.enforced
            and column not in map(str.lower, node.columns)
        ):
            yield f"{path_of(node)}:1: {node.name} has an enforced contract, which must list `{column}` first."
    for test in reading.manifest.unit_tests.values():
        spelt_out = [one for one in [*test.given, test.expect] if one.format.value == "sql"]
        if spelt_out and test.depends_on_nodes[0] in ids:
            yield f"{place(path_of(test), test.name)}: the SQL fixtures of {test.name} would lack the column."


def refuse_unknown_function(change: Comparison) -> None:
    for id in change.edited[:1] if change.has_warehouse else []:
        try:
            describe(change.session, change.planned_sql(id))
        except Unknown:
            continue
        except DexError as error:
            if "function" in str(error).lower() and "does not exist" in str(error):
                raise DexError("request", f"The expression would not run. {error}") from None
