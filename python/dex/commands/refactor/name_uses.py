"""The sites at which a column's name is data, and what a rename adds there to keep the values."""

from collections.abc import Iterable, Iterator

from sqlglot import exp

from dex.commands.refactor.trace import Trace
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject, Statement, unaliased_expression
from dex.editing.files import Site, words
from dex.editing.source_map import SourceMap, Written, code_span, starts_in
from dex.sql.names_as_data import NAME_SENSITIVE, NameUse, NameUses, is_alias, lends_its_name, names_members
from dex.sql.select_lists import masked
from dex.sql.tree import Tree, copies

FORM = "name_as_data"


def old_name_sites(project: CompiledProject, trace: Trace, statement: Statement) -> Iterator[Site]:
    """Where values would change if the column had any other name, or were gone."""
    if statement.tree:
        yield from as_sites(project, statement, NameUses(statement.tree, trace.word, trace.carries).of_old_name())
        return
    file = project.file_of(statement.node)
    doubt = f"this may go by column names, and dex cannot read {statement.node.name}, because {statement.trouble}"
    if in_file := NAME_SENSITIVE.search(masked(file.text), *code_span(file, statement.node.raw_code)):
        yield Site(file, in_file.span(), FORM, None, doubt)
    elif in_sql := NAME_SENSITIVE.search(masked(statement.sql)):
        yield Site(file, SourceMap.of(project, statement).line_start(in_sql.start()), FORM, None, doubt)


def new_name_sites(project: CompiledProject, trace: Trace, node: Node, new: str) -> Iterator[Site]:
    """Where `new` would change values, and where the old name must be spelt out to keep them."""
    for statement in project.statements(node):
        if tree := statement.tree:
            yield from as_sites(project, statement, NameUses(tree, trace.word, trace.carries).of_new_name(new))
            yield from kept_members(project, trace, statement, tree)
            yield from as_sites(project, statement, made_up_names(trace, tree))


def made_up_names(trace: Trace, tree: Tree) -> Iterator[NameUse]:
    """The outputs such as `sum(amount)`, which have no alias and so are named after the column."""
    for output in tree.root.fields:
        computed = unaliased_expression(output)
        if not computed or not computed.item or trace.carries(output):
            continue
        if words(trace.word, output.name) and any(map(trace.carries, computed.inputs)):
            yield NameUse(computed.item, f"`{output.name}` has no alias, so its name would change too")


def as_sites(project: CompiledProject, statement: Statement, uses: Iterable[NameUse]) -> Iterator[Site]:
    source_map = SourceMap.of(project, statement)
    for use in uses:
        start = min(starts_in([use.node]), default=0)
        yield Site(project.file_of(statement.node), source_map.line_start(start), FORM, None, use.why)


def kept_members(project: CompiledProject, trace: Trace, statement: Statement, tree: Tree) -> Iterator[Site]:
    """`struct_pack(amount)` becomes `struct_pack(amount := net)`."""
    source_map, file = SourceMap.of(project, statement), project.file_of(statement.node)
    for column in tree.root.node.root().find_all(exp.Column):
        fields = [one for one in tree.bindings.get(id(column), ()) if trace.carries(one)]
        if not fields or column.name.lower() != trace.word.lower():
            continue
        if is_member_in_parentheses(column):
            at = source_map.line_start(column.this.meta["start"])
            yield Site(file, at, FORM, None, "a struct's member is named after it, so take off its parentheses first")
        if not lends_its_name(column):
            continue
        place = source_map.span(column)
        if not isinstance(place, Written):
            at = source_map.line_start(column.this.meta["start"])
            yield Site(file, at, FORM, None, "Jinja writes a struct whose member is named after it")
            continue
        start, end = place.span
        if tree.dialect == "duckdb":
            # DuckDB spells the member as the column was defined, however it is spelt here.
            chain = copies(fields[0])
            defined = next(filter(is_alias, chain), chain[-1])
            name = exp.to_identifier(defined.name, quoted=column.this.quoted or None).sql(tree.dialect)
            yield Site(file, (start, start), "struct_member", f"{without_fields(name)} := ")
        else:
            yield Site(file, (end, end), "struct_member", f" as {without_fields(column.this.sql(tree.dialect))}")


def is_member_in_parentheses(column: exp.Column) -> bool:
    """As in `struct_pack((amount))`."""
    argument: exp.Expr = column
    while isinstance(argument.parent, exp.Paren):
        argument = argument.parent
    return argument is not column and names_members(argument.parent)


def without_fields(text: str) -> str:
    """Text that `Site.becomes` writes as it is."""
    return text.replace("{", "{{").replace("}", "}}")
