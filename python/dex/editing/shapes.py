"""A statement's shape: its SQL in a form that a rename leaves as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from dex.editing.aliases import ReadBack, Wrap, without_comments
from dex.editing.clock_text import without_volatile_parts
from dex.editing.compiled_project import CompiledProject, Statement
from dex.editing.renaming import Renamed, Renaming
from dex.sql.names_as_data import member_name
from dex.sql.parsing import parse
from dex.sql.tree import Field, Tree, Unknown

# What differs between any two compilations.
VOLATILE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d\.\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# The blurred name as a whole identifier, with what dbt adds for an ephemeral or a versioned model.
NAME = re.compile(r"(__dbt__cte__)?\0(_v\w+)?")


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
