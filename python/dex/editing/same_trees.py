"""Checking that two versions of a project differ in nothing but one name."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Protocol, cast

from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.nodes import Dependent, Graph, Node, UnitTestDefinition
from dex.editing.as_if_built import as_if_built, built_after
from dex.editing.clock_text import differs_only_by_clock
from dex.editing.compiled_project import NODES_WITH_SQL, CompiledProject, Statement, key_of
from dex.editing.draft import Draft
from dex.editing.files import Files, words
from dex.editing.macro_calls import asks_for_columns
from dex.editing.paths import YAML
from dex.editing.renaming import Renamed, Renaming
from dex.editing.shapes import Shaper
from dex.editing.states import lay_over, touched
from dex.errors import DexError
from dex.project.graph import path_of, relation_key, yaml_path_of
from dex.sql.names import sql_name


@dataclass
class Version:
    """`facts` counts what dbt knows of each node, and `shapes` its SQL. `nodes` and `statements` say whose each is."""

    facts: Counter[tuple[str, ...]] = field(default_factory=Counter)
    shapes: Counter[tuple[str, ...]] = field(default_factory=Counter)
    nodes: dict[tuple[str, ...], Node] = field(default_factory=dict)
    statements: dict[tuple[str, ...], Statement] = field(default_factory=dict)


@dataclass(frozen=True)
class TreeComparison:
    """`compared` counts the statements, and `differences` has a line for each that differs in more than the name.

    Each line comes with the id of its node.
    """

    compared: int
    differences: dict[str, str]


class TreesDiffer(DexError):
    """The refusal of a rename, with what the comparison found, so that its author can try another way."""

    def __init__(self, refused: DexError, comparison: TreeComparison) -> None:
        super().__init__(refused.reason, str(refused))
        self.comparison = comparison


class SemanticElement(Protocol):
    name: str
    expr: str | None


class SemanticModel(Dependent, Protocol):
    entities: Sequence[SemanticElement]
    dimensions: Sequence[SemanticElement]
    measures: Sequence[SemanticElement]


def compare_trees(
    project: CompiledProject, draft: Draft, renaming: Renaming, renamed: Renamed, given: set[str]
) -> TreeComparison:
    """Compiles the project as it is and as the draft has it. The session is left on the draft."""
    ids = concerned(project.manifest, draft, {one.unique_id for one in renamed.definitions}, renamed.carriers)
    compiled = {identity(node, renaming) for node in resources(project.manifest) if node.unique_id in ids}
    before = version_of(Shaper(project, renaming, renamed, is_after=False), compiled)

    lay_over(project.session, draft)
    carriers = {relation_key(one): one for one in renamed.carriers}
    planned = CompiledProject(project.session, Files(draft), built_after(project, carriers.keys(), renaming))
    with as_if_built(planned, renaming, {**carriers, **renamed.moved}, is_column=bool(carriers)):
        after = version_of(Shaper(planned, renaming, renamed, is_after=True), compiled)
    return TreeComparison(after.shapes.total(), dict(differences(before, after, planned, renaming, given)))


def concerned(manifest: Graph, draft: Draft, defining: set[str], carriers: Sequence[Node]) -> set[str]:
    """The nodes whose SQL or columns can differ."""
    renamed = defining | {one.unique_id for one in carriers}
    ids = touched(manifest, draft, []) | renamed
    if carriers:
        ids -= only_neighbours(manifest, draft) - renamed
    ids |= {child for id in renamed for child in manifest.child_map.get(id, [])}
    return ids | {id for id, test in manifest.unit_tests.items() if ids & set(test.depends_on_nodes)}


def only_neighbours(manifest: Graph, draft: Draft) -> set[str]:
    """The models and their tests that the draft touches only by editing another entry of their YAML file."""
    paths = [path for path in draft.files if path.endswith(YAML) and path != PROJECT_FILE]
    as_it_is, unchanged = Draft(draft.root), set()
    for path in paths:
        before, after = (one.document(path).get("models") or [] for one in (as_it_is, draft))
        unchanged |= {(path, f"models.{entry.get('name')}") for entry in before if entry in after}

    def entry_of(node: Node) -> tuple[str | None, str]:
        if getattr(node, "test_metadata", None):
            return path_of(node), str(node.file_key_name)
        return yaml_path_of(node), f"{node.resource_type}s.{node.name}"

    others = Draft(draft.root, {path: text for path, text in draft.files.items() if path not in paths})
    return {id for id, node in manifest.nodes.items() if entry_of(node) in unchanged} - touched(manifest, others, [])


def resources(manifest: Graph) -> Iterator[Node]:
    groups = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "unit_tests")
    return (one for group in groups for one in getattr(manifest, group).values() if one.package_name != "dex")


def identity(node: Node, renaming: Renaming) -> str:
    """The same for a node before and after. A generic test's id holds its arguments, so it goes by its subject."""
    test = getattr(node, "test_metadata", None)
    return renaming.blur(f"{test.name} on {node.file_key_name}" if test else node.unique_id)


def version_of(shaper: Shaper, compiled: set[str]) -> Version:
    """`compiled` are the identities of the nodes whose SQL is to be compared."""
    version, reading, renaming = Version(), shaper.project, shaper.renaming
    # What dbt knows of a disabled model's tests depends on whether the parse was partial.
    for node in (one for one in resources(reading.manifest) if getattr(one.config, "enabled", True)):
        name = identity(node, renaming)
        facts = (
            name,
            *(renaming.blur(json.dumps(one, default=str, sort_keys=True)) for one in facts_of(node, renaming)),
        )
        version.facts[facts] += 1
        version.nodes[facts] = node
        if name in compiled:
            for statement in statements_of(reading, node):
                shape = (name, *shaper.shape(statement))
                version.shapes[shape] += 1
                version.statements[shape] = statement
    return version


def facts_of(node: Node, renaming: Renaming) -> list[object]:
    config = {key: value for key, value in node.config.to_dict().items() if key not in ("alias", "column_types")}
    columns = [renaming.blur(name) for name in getattr(node, "columns", [])]
    # Only under a contract does the order of the YAML decide that of the table.
    is_ordered = node.resource_type == "model" and node.config.contract.enforced
    parents = list(getattr(node, "depends_on_nodes", []))
    facts: list[object] = [config, parents, columns if is_ordered else sorted(columns)]
    return [*facts, relation_key(node) if node.resource_type == "source" else None]


def statements_of(reading: CompiledProject, node: Node) -> Iterator[Statement]:
    """A node's SQL, and a SELECT for each column that its YAML needs."""

    def reads(expression: str, relation: Node) -> Statement:
        table = key_of(relation) if getattr(relation, "is_ephemeral_model", False) else relation.relation_name
        reading.columns(relation)
        return replace(reading.resolved(node, f"select {expression} from {table}"), is_yaml=True)

    nodes = reading.manifest.nodes
    if node.resource_type in NODES_WITH_SQL:
        yield from reading.statements(node)
    if reading.built is None:
        return
    if node.resource_type in NODES_WITH_SQL:
        yield from reading.queries(node)
    if node.resource_type == "semantic_model":
        semantic = cast(SemanticModel, node)
        elements = [*semantic.entities, *semantic.dimensions, *semantic.measures]
        yield from (reads(one.expr or one.name, nodes[id]) for id in node.depends_on_nodes for one in elements)
    elif node.resource_type == "unit_test":
        model = nodes[node.depends_on_nodes[0]]
        parents = [nodes.get(id) or reading.manifest.sources[id] for id in model.depends_on_nodes]
        unit_test = cast(UnitTestDefinition, node)
        fixtures = [(model, unit_test.expect.rows)]
        fixtures += [
            (one, given.rows)
            for given in unit_test.given
            for one in parents
            if re.search(rf"['\"]{re.escape(one.name)}['\"][^'\"]*$", given.input)
        ]
        for relation, rows in fixtures:
            names = sorted({name for row in rows for name in row}) if isinstance(rows, list) else []
            yield from (reads(sql_name(name.strip().lower(), reading.dialect), relation) for name in names)
    elif node.resource_type in ("model", "snapshot", "seed"):
        keys = node.config.get("unique_key") or []
        names = [sql_name(name.strip('"').lower(), reading.dialect) for name in node.columns]
        yield from (reads(one, node) for one in [*names, *([keys] if isinstance(keys, str) else keys)])


def parsed_at(node: Node) -> float:
    """When dbt last read the node, in seconds. A partial parse keeps a node, and its config, from an earlier day."""
    return float(getattr(node, "created_at", 0))


def changed_facts(before: Version, after: Version) -> list[tuple[str, ...]]:
    """The facts that only one version has, but for those of a config that reads the clock."""
    gone, new = list(before.facts - after.facts), list(after.facts - before.facts)

    def is_same_node(old: tuple[str, ...], facts: tuple[str, ...]) -> bool:
        elapsed = timedelta(seconds=abs(parsed_at(after.nodes[facts]) - parsed_at(before.nodes[old])))
        return old[0] == facts[0] and differs_only_by_clock("\n".join(old), "\n".join(facts), elapsed)

    changed = []
    for facts in new:
        earlier = next((old for old in gone if is_same_node(old, facts)), None)
        if earlier:
            gone.remove(earlier)
        else:
            changed.append(facts)
    return changed or gone


def differences(
    before: Version, after: Version, reading: CompiledProject, renaming: Renaming, given: set[str]
) -> Iterator[tuple[str, str]]:
    """`given` are the files that the user wrote, which may differ so long as dex can still read them."""

    def place(node: Node, path: str | None = None) -> str:
        path = path or path_of(node)
        draft = reading.files.draft
        name = getattr(node, "file_key_name", None) or node.name
        spelt = [word for word in (renaming.old, renaming.new) if word.lower() in (draft.text(path) or "").lower()]
        return draft.place(path, spelt[0] if spelt else name.rpartition(".")[2])

    for facts in changed_facts(before, after):
        node = after.nodes.get(facts) or before.nodes[facts]
        if path_of(node) not in given:
            yield f"{place(node)}: dbt would see other settings or parents for {node.name}.", node.unique_id
    for shape in after.shapes - before.shapes:
        statement = after.statements[shape]
        node = statement.node
        earlier = [one for key, one in before.statements.items() if key[0] == shape[0]]
        if statement.is_yaml:
            where = place(node, yaml_path_of(node) if hasattr(node, "patch_path") else None)
            problem = f"the YAML of {node.name} would name the wrong column. Does it share an anchor?"
            yield f"{where}: {problem}", node.unique_id
        elif statement.trouble and statement.trouble not in [one.trouble for one in earlier]:
            yield f"{place(node)}: {node.name} would break, as {statement.trouble}.", node.unique_id
        elif path_of(node) not in given:
            yield f"{place(node)}: {node.name} would {change_in(reading, statement, renaming)}.", node.unique_id


def change_in(reading: CompiledProject, statement: Statement, renaming: Renaming) -> str:
    for query in statement.tree.root.walk() if statement.tree else ():
        for name, count in Counter(one.name.lower() for one in query.fields).most_common(1):
            if count > 1:
                return f"have two columns named `{name}`"
    if statement.query_number is not None:
        return "run another query while it compiles"
    if asks_for_columns(reading.manifest, statement.node):
        return "compile to other SQL, since a macro in it goes by a relation's column names"
    if words(renaming.new, reading.files.draft.text(path_of(statement.node)) or ""):
        return f"compile to other SQL: `{renaming.new}` would become data there, or mean something else"
    return "compile to other SQL"
