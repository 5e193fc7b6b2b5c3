"""Checking that two versions of a project differ in nothing but one name."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, Protocol, cast

from sqlglot import exp

from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.nodes import Dependent, Graph, Macro, Node, UnitTestDefinition
from dex.editing.aliases import Aliases, ReadBack, Wrap, without_comments
from dex.editing.clock_text import differs_only_by_clock, without_volatile_parts
from dex.editing.compiled_project import CompiledProject, Statement, key_of
from dex.editing.draft import Draft
from dex.editing.files import Files, words
from dex.editing.macro_calls import asks_for_columns
from dex.editing.paths import YAML
from dex.editing.states import lay_over, touched
from dex.errors import DexError
from dex.operations.survey import Relation
from dex.project.graph import path_of, relation_key, yaml_path_of
from dex.sql.names import sql_name
from dex.sql.names_as_data import member_name
from dex.sql.parsing import parse
from dex.sql.tree import Field, Tree, Unknown

# What differs between any two compilations.
VOLATILE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\.\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# The blurred name as a whole identifier, with what dbt adds for an ephemeral or a versioned model.
NAME = re.compile(r"(__dbt__cte__)?\0(_v\w+)?")


@dataclass(frozen=True)
class Renaming:
    """Both names are read as one, wherever they stand as a word."""

    old: str
    new: str

    def blur(self, text: str) -> str:
        names = {self.old, self.new, self.old.removeprefix("test_"), self.new.removeprefix("test_")}
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?i)(?:(?<!\w)|(?<=__)|(?<=\\[nt]))(?:{either})(?=(_v\w+)?(?!\w))", "\0", text)


@dataclass
class Version:
    """`facts` counts what dbt knows of each node, and `shapes` its SQL. `nodes` and `statements` say whose each is."""

    facts: Counter[tuple[str, ...]] = field(default_factory=Counter)
    shapes: Counter[tuple[str, ...]] = field(default_factory=Counter)
    nodes: dict[tuple[str, ...], Node] = field(default_factory=dict)
    statements: dict[tuple[str, ...], Statement] = field(default_factory=dict)


@dataclass(frozen=True)
class Renamed:
    """What has the name: its `definitions`, and for a column the `carriers` that give it out.

    `moved` has each renamed node by the key of its new relation, and `aliases` what a column's rename adds.
    """

    definitions: Sequence[Node | Macro]
    carriers: Sequence[Node]
    moved: Mapping[str, Node]
    aliases: Aliases = field(default_factory=Aliases)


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


@dataclass(frozen=True)
class Shaper:
    """Gives the statements of one version their shapes, which are equal if only the name differs."""

    project: CompiledProject
    renaming: Renaming
    renamed: Renamed
    is_after: bool

    def shape(self, statement: Statement) -> list[str]:
        id, aliases = statement.node.unique_id, self.renamed.aliases
        if statement.is_yaml:
            return shape_of(statement, self.renaming)
        if id in aliases.read_backs:
            return self._with_reads_marked(statement, aliases.read_backs[id])
        if statement.query_number is not None:
            return ["query", *shape_of(statement, self.renaming)]
        if id in aliases.wraps:
            return self._unwrapped(statement, aliases.wraps[id])
        return [*shape_of(statement, self.renaming), *self._final_names(statement)]

    def _with_reads_marked(self, statement: Statement, read_backs: Sequence[ReadBack]) -> list[str]:
        """A reader that aliases the name back must do so at each read, and be the same to the letter otherwise."""
        if statement.node.language == "python":
            code = statement.node.raw_code
            for one in read_backs:
                code = one.python_marked(code, self.is_after)
            return [code]
        sql = without_comments(statement.sql)
        for one in read_backs:
            sql = one.marked_after(sql) if self.is_after else one.marked_before(sql)
        return [" ".join(steady_text(sql).split()), str(self._parses(statement))]

    def _unwrapped(self, statement: Statement, wrap: Wrap) -> list[str]:
        """Inside the outer SELECT, the model must be what it was, and still give the column its old name."""
        if statement.node.language == "python":
            code = statement.node.raw_code
            return [str(wrap.inner_python(code)) if self.is_after else code.strip()]
        sql = wrap.inner(statement.sql) if self.is_after else without_comments(statement.sql)
        if sql is None:
            return ["the outer SELECT is not around all of it"]
        inner = self.project.resolved(statement.node, sql.strip(), statement.is_increment)
        return [*shape_of(inner, self.renaming), *output_names(inner), str(self._parses(statement))]

    def _final_names(self, statement: Statement) -> list[str]:
        """The names of a relation's columns once a column is renamed. Only a carrier's may change, and must."""
        if not self.renamed.carriers or statement.node.resource_type not in ("model", "snapshot"):
            return []
        names = output_names(statement)
        is_carrier = any(one.unique_id == statement.node.unique_id for one in self.renamed.carriers)
        if self.is_after or not is_carrier:
            return names
        return [self.renaming.new if name == self.renaming.old.lower() else name for name in names]

    def _parses(self, statement: Statement) -> bool:
        try:
            return len(parse(statement.sql, self.project.dialect)) == 1
        except Unknown:
            return False


def output_names(statement: Statement) -> list[str]:
    return [one.name.lower() for one in statement.tree.root.fields] if statement.tree else []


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


def built_after(project: CompiledProject, carriers: Collection[str], renaming: Renaming) -> dict[str, Relation] | None:
    """The warehouse's columns, once the relations with these keys are built with the new name."""
    if project.built is None:
        return None

    def name_after(key: str, name: str) -> str:
        return renaming.new if key.lower() in carriers and name.lower() == renaming.old.lower() else name

    built = {key: relation.copy() for key, relation in project.built.items()}
    for key, relation in built.items():
        relation["columns"] = {name_after(key, name): column for name, column in relation["columns"].items()}
    return built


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
    if node.resource_type in ("model", "snapshot", "test", "analysis", "operation"):
        yield from reading.statements(node)
    if reading.built is None:
        return
    if node.resource_type in ("model", "snapshot", "test", "analysis", "operation"):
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


def shape_of(statement: Statement, renaming: Renaming) -> list[str]:
    """The SQL without its spelling of the name: each column stands for the place that it is read from."""
    tree = statement.tree
    if not tree:
        return ["unread", renaming.blur(steady_text(statement.sql))]

    def is_renaming(node: exp.Expr) -> bool:
        """Whether it is the `old as new` of `* rename (old as new)`."""
        is_in_star = isinstance(node.parent, exp.Star) and node.arg_key == "rename"
        return is_in_star and renaming.blur(node.this.name) == renaming.blur(node.alias) == "\0"

    shape = []
    syntax = [one for one in tree.root.node.root().dfs(prune=is_renaming) if not is_renaming(one)]
    read_from = [one for one in syntax if isinstance(one.parent, exp.From | exp.Join)]
    tables = {id(one): number for number, one in enumerate(read_from)}
    for node in syntax:
        if member := member_name(node):
            # A struct's member has its name whether the SQL gives one or takes the column's.
            shape.append(f"member {member.lower()}")
        if is_member_label(node):
            continue
        is_label = isinstance(node, exp.Identifier) and node.arg_key == "alias" and isinstance(node.parent, exp.Alias)
        if (isinstance(node, exp.Alias) or is_label) and renaming.blur(node.alias or node.name) == "\0":
            continue
        values = [str(one) for one in node.args.values() if isinstance(one, str | bool)]
        text = steady_text(" ".join([node.key, *values]))
        is_name = isinstance(node, exp.Identifier) and NAME.fullmatch(renaming.blur(node.name))
        shape.append(renaming.blur(text) if is_name else text)
        shape += [place_of(one, tables, renaming) for one in tree.bindings.get(id(node), ())]
    return [*shape, *name_counts(tree)]


def steady_text(sql: str) -> str:
    return without_volatile_parts(VOLATILE.sub("", sql))


def is_member_label(node: exp.Expr) -> bool:
    """Whether this is the `a :=` or the `as a` of a struct's member."""
    label = node.parent if isinstance(node, exp.Identifier) else node
    return isinstance(label, exp.PropertyEQ | exp.Alias) and member_name(label) is not None


def place_of(one: Field, tables: dict[int, int], renaming: Renaming) -> str:
    if one.source:
        is_listed = not one.source.open and one in one.source.fields
        column = one.source.fields.index(one) if is_listed else renaming.blur(one.name)
        return f"{tables.get(id(one.source.node))}.{column}"
    if one.item:
        return f"item {one.item.index}"
    return place_of(one.inputs[0], tables, renaming) if one.inputs else ""


def name_counts(tree: Tree) -> list[str]:
    """How many names each query gives, and how many keys it joins on, since the new name may meet one that is there."""
    counts = []
    for query in tree.root.walk():
        distinct_names = {one.name.lower() for one in query.fields}
        key_counts = [len(one.using) for one in query.sources]
        counts.append(str([len(distinct_names), len(query.fields), *key_counts]))
    return counts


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


@contextmanager
def as_if_built(
    reading: CompiledProject, renaming: Renaming, relations: dict[str, Node], is_column: bool
) -> Iterator[None]:
    """Macros that ask the warehouse about a relation get what it will answer once the rename is built.

    `relations` maps each relation's key after the rename to its node before.
    """
    adapter = reading.session.adapter
    ask, find, execute = adapter.get_columns_in_relation, adapter.get_relation, adapter.execute
    new_name = re.compile(rf"(?i)(?<!\w){re.escape(renaming.new)}(?!\w)")

    def run(sql: str, *more: Any, **options: Any) -> Any:
        is_about_them = any(node.identifier in sql or key.rpartition(".")[2] in sql for key, node in relations.items())
        return execute(new_name.sub(renaming.old, sql) if is_about_them else sql, *more, **options)

    def look_up(database: str, schema: str, identifier: str) -> Any:
        node = relations.get(".".join(filter(None, [database, schema, identifier])).lower())
        found = find(database, schema, node.identifier if node else identifier)
        return found and found.incorporate(path={"identifier": identifier})

    def answer(relation: Any) -> list[Any]:
        node = relations.get(relation_key(relation))
        columns = ask(relation.incorporate(path={"identifier": node.identifier}) if node else relation)
        is_renamed = [bool(node and is_column and one.column.lower() == renaming.old.lower()) for one in columns]
        return [replace(one, column=renaming.new) if yes else one for one, yes in zip(columns, is_renamed, strict=True)]

    adapter.get_columns_in_relation, adapter.get_relation, adapter.execute = answer, look_up, run
    try:
        yield
    finally:
        del adapter.get_columns_in_relation, adapter.get_relation, adapter.execute
