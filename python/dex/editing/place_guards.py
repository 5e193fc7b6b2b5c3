"""What a new column would do to the models, tests and snapshots that it reaches unasked."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.queries import describe
from dex.editing.compiled_project import CompiledProject
from dex.editing.draft import Draft
from dex.editing.files import Files
from dex.editing.macro_calls import column_askers
from dex.editing.refusals import refuse_what_cannot_run
from dex.editing.states import Comparison
from dex.errors import DexError, refusal
from dex.project.graph import downstream, path_of
from dex.sql.implicit_reads import BY_SET_OPERATION, row_uses, set_operation_of, star_uses
from dex.sql.tree import Field, Query, Tree, Unknown, named


@dataclass(frozen=True)
class NameUse:
    """What a node's SQL does with one column name. `meanings` has, for each mention, the sources that it reads."""

    is_output: bool
    flaws: set[str]
    meanings: Counter[tuple[str, ...]]

    @classmethod
    def of(cls, project: CompiledProject, node: Node, column: str) -> "NameUse":
        flaws, meanings = set[str](), Counter[tuple[str, ...]]()
        for statement in project.statements(node):
            if statement.tree:
                flaws.update(flaws_of(statement.tree, column))
                meanings.update(meanings_of(statement.tree, column))
            else:
                flaws.add(f"would break, as {statement.trouble}")
        return cls(project.has(node, column), flaws, meanings)


@dataclass(frozen=True)
class NewColumns:
    """`gainers` has the nodes that get each column, and `change` the project before and after."""

    gainers: dict[str, list[Node]]
    change: Comparison


def check_new_columns(project: CompiledProject, draft: Draft, targets: Mapping[str, Sequence[Node]]) -> NewColumns:
    """Refuses a draft where a new column breaks something or changes its rows.

    `targets` has the models that must get each column. The session is left on the draft.
    """
    nodes = project.manifest.nodes
    edited = {id for id, node in nodes.items() if path_of(node) in draft.files}
    ids = sorted(id for id in downstream(project.manifest, edited) if id.startswith(("model.", "snapshot.")))
    before = {column: {id: NameUse.of(project, nodes[id], column) for id in ids} for column in targets}

    change = Comparison(project.session, draft, [], parses_now=True)
    after = CompiledProject(project.session, Files(draft), project.built)
    gained: dict[str, list[Node]] = {}
    problems: list[str] = []
    for column, wanted in targets.items():
        lacked_it = [after.manifest.nodes[id] for id in ids if not before[column][id].is_output]
        gained[column] = [node for node in lacked_it if after.has(node, column)]
        problems += whole_list_readers(after, gained[column], column)
        problems += new_flaws(after, before[column], column)
        problems += missed_targets(after, wanted, gained[column])
    if problems:
        raise refusal(f"dex will not place {', '.join(targets)}, and has changed nothing:", problems)
    refuse_what_cannot_run(change, {})
    refuse_unknown_function(change)
    return NewColumns(gained, change)


def new_flaws(after: CompiledProject, before: Mapping[str, NameUse], column: str) -> Iterator[str]:
    for id, earlier in before.items():
        node = after.manifest.nodes[id]
        now = NameUse.of(after, node, column)
        flaws = now.flaws - earlier.flaws
        if earlier.meanings - now.meanings:
            flaws.add(f"would read the new column where it now means its own `{column}`")
        for flaw in sorted(flaws):
            yield f"{after.files.draft.place(path_of(node), column)}: {node.name} {flaw}."


def missed_targets(after: CompiledProject, wanted: Sequence[Node], gained: Sequence[Node]) -> Iterator[str]:
    gained_ids = {node.unique_id for node in gained}
    for node in wanted:
        if node.unique_id not in gained_ids and after.columns(after.manifest.nodes[node.unique_id]):
            yield f"{path_of(node)}:1: {node.name} would not get it."


def flaws_of(tree: Tree, column: str) -> Iterator[str]:
    def is_column(one: Field) -> bool:
        return one.name.lower() == column

    for query in tree.root.walk():
        if sum(map(is_column, query.fields)) > 1:
            yield f"would have two columns named `{column}`"
        if is_union_all(query):
            uses = [] if branches_agree(query, column) else [BY_SET_OPERATION]
        else:
            uses = list(star_uses(query, is_column))
        yield from (f"would get it through `*`, where {why}" for why in uses)
    yield from (f"would change, as {why}" for why in row_uses(tree, is_column))


def is_union_all(query: Query) -> bool:
    operation = set_operation_of(query)
    return isinstance(operation, exp.Union) and not operation.args.get("distinct")


def branches_agree(query: Query, column: str) -> bool:
    """Whether each branch has the column in the same place, so that no other column is paired anew."""
    places = {tuple(map(branch.fields.index, named(branch.fields, column))) for branch in query.branches}
    return len(places) <= 1 or bool(query.node.args.get("by_name"))


def meanings_of(tree: Tree, column: str) -> Iterator[tuple[str, ...]]:
    for mention in tree.root.node.root().find_all(exp.Column):
        if mention.name.lower() == column:
            yield tuple(one.source.alias if one.source else "" for one in tree.bindings.get(id(mention), []))


def whole_list_readers(project: CompiledProject, gained: Sequence[Node], column: str) -> Iterator[str]:
    """Whatever depends on the whole list of a relation's columns."""
    ids = {node.unique_id for node in gained}
    children = {child.unique_id: child for node in gained for child in project.children(node)}
    listing_all = []
    for child in children.values():
        if hasattr(child, "test_metadata"):
            if compares_all_columns(child) and set(child.depends_on_nodes) - ids:
                place = project.files.draft.place(path_of(child), "equality")
                yield f"{place}: the test {child.name} would compare unlike columns."
            continue
        for site in column_askers(project.manifest, project.files, child):
            listing_all.append(child)
            if site.form != "star" and "union_relations" not in child.raw_code:
                yield f"{site.place}: {child.name} works on every column of a relation, so its rows may change."
    for node in [*gained, *listing_all]:
        yield from fixed_column_lists(project, node, column)
    yield from sql_fixtures(project, ids)


def compares_all_columns(test: Node) -> bool:
    return test.test_metadata.name == "equality" and not test.test_metadata.kwargs.get("compare_columns")


def fixed_column_lists(project: CompiledProject, node: Node, column: str) -> Iterator[str]:
    if node.resource_type == "snapshot" and node.config.get("check_cols") == "all":
        place = project.files.draft.place(path_of(node), "check_cols")
        yield f"{place}: the snapshot {node.name} would store every row again."
    is_declared = column in map(str.lower, node.columns)
    if node.resource_type == "model" and node.config.contract.enforced and not is_declared:
        yield f"{path_of(node)}:1: {node.name} has an enforced contract, which must list `{column}` first."


def sql_fixtures(project: CompiledProject, ids: set[str]) -> Iterator[str]:
    for test in project.manifest.unit_tests.values():
        has_sql_fixture = test.expect.format == "sql" or any(given.format == "sql" for given in test.given)
        if has_sql_fixture and test.depends_on_nodes[0] in ids:
            place = project.files.draft.place(path_of(test), test.name)
            yield f"{place}: the SQL fixtures of {test.name} would lack the column."


def refuse_unknown_function(change: Comparison) -> None:
    if not change.has_warehouse or not change.edited:
        return
    try:
        describe(change.session, change.planned_sql(change.edited[0]))
    except Unknown:
        return
    except DexError as error:
        if "function" in str(error).lower() and "does not exist" in str(error):
            raise DexError("request", f"The expression would not run. {error}") from None
