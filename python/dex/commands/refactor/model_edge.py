"""Renaming a column as it leaves its model, where the item that defines it cannot be edited."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from sqlglot import exp

from dex.commands.refactor.name_uses import without_fields
from dex.commands.refactor.renaming_lists import NoAlias, python_string, renaming_list, spelling
from dex.dbt_bridge.nodes import Node
from dex.editing.aliases import Wrap
from dex.editing.compiled_project import CompiledProject, Statement, unaliased_expression
from dex.editing.files import Site
from dex.editing.source_map import SourceMap, Written, code_span, starts_in
from dex.editing.templates import is_in_a_block
from dex.sql.select_lists import INDENT, Span, item_span, masked
from dex.sql.tree import Field, Query, named

# What may stand before a model's SELECT, and stays before the outer one.
PREAMBLE = re.compile(
    r"(?:[\s\ufeff]+|--[^\r\n{]*(?:\{\{[^\r\n]*)?(?=[\r\n])|/\*(?:(?!\{%).)*?\*/|\{#.*?#\}"
    r"|\{\{-?\s*config\s*\((?:\"[^\"]*\"|'[^']*'|[^\"'])*?\)\s*-?\}\}|\{%-?\s*set\s+\w+\s*=.*?%\})*",
    re.DOTALL,
)
SUBQUERY_ALIAS = "before_rename"


@dataclass
class Edge:
    sites: list[Site]
    wrap: Wrap | None = None
    warnings: list[str] = field(default_factory=list)


def edge_of(project: CompiledProject, node: Node, old: str, new: str, must_wrap: bool) -> Edge:
    """The smallest edit: an alias on an expression that has none, a `rename` on the last star, or an outer SELECT."""
    file = project.file_of(node)
    if project.columns(node) is None:
        doubt = f"dex cannot list the columns of {node.name}. Build it first"
        raise NoAlias(Site(file, (0, 0), "definition", doubt=doubt))
    if node.language == "python":
        return wrapped_python(project, node, old, new)
    statements = project.statements(node)
    if not must_wrap:
        for edit in (alias_on_expression, renaming_on_star):
            # An incremental model's two statements must agree on it.
            sites = {edit(project, one, old, new) for one in statements}
            if len(sites) == 1 and (site := sites.pop()):
                return Edge([site])
    return wrapped(project, node, old, new)


def definition_at(project: CompiledProject, statement: Statement, span: Span, becomes: str) -> Site:
    return Site(project.file_of(statement.node), span, "definition", becomes, owned=True)


def last_output(statement: Statement, name: str) -> tuple[Query, Field] | None:
    root = statement.tree.root if statement.tree else None
    outputs = named(root.fields, name) if root and isinstance(root.node, exp.Select) else []
    return (root, outputs[0]) if root and len(outputs) == 1 else None


def alias_on_expression(project: CompiledProject, statement: Statement, old: str, new: str) -> Site | None:
    """For a column that is an expression with no alias, where the file spells its end."""
    last = last_output(statement, old)
    computed = unaliased_expression(last[1]) if last else None
    if not computed or not computed.item:
        return None
    starts = starts_in([computed.item])
    if not starts:
        return None
    _, end = item_span(statement.sql, outside_brackets(statement.sql, min(starts)))
    place = SourceMap.of(project, statement).between(end - 1, end)
    if not isinstance(place, Written) or place.in_loop:
        return None
    return definition_at(project, statement, (place.span[1], place.span[1]), f" as {new}")


def outside_brackets(sql: str, position: int) -> int:
    """An item's first name may be inside its brackets, as in `cast(a as int)`. This steps out of those."""
    code = masked(sql)
    while (before := code[: item_span(sql, position)[0]].rstrip()).endswith("("):
        position = len(before) - 2
    return position


def renaming_on_star(project: CompiledProject, statement: Statement, old: str, new: str) -> Site | None:
    """A `rename` on the `*` that gives the column, or a change to the one that it has."""
    star = last_star(project, statement, old, new)
    if star is None:
        return None
    item = f"{without_fields(spelling(project, statement.node, old))} as {{}}"
    renamings = star.args.get("rename") or []
    if not any(star.args.values()):
        span = always_written(project, statement, star)
        return span and definition_at(project, statement, (span[1], span[1]), f" rename ({item})")
    if earlier := [one for one in renamings if one.alias.lower() == old.lower()]:
        span = always_written(project, statement, earlier[0].args["alias"])
        return span and definition_at(project, statement, span, "{}")
    span = always_written(project, statement, renamings[-1].args["alias"]) if renamings else None
    if span and project.file_of(statement.node).text[span[1] :].lstrip().startswith(")"):
        return definition_at(project, statement, (span[1], span[1]), f", {item}")
    return None


def always_written(project: CompiledProject, statement: Statement, node: exp.Expr) -> Span | None:
    """Where the file spells a name or a star, unless that is in a branch or a loop."""
    if "start" not in node.meta:
        return None
    place = SourceMap.of(project, statement).between(node.meta["start"], node.meta["end"] + 1)
    if not isinstance(place, Written) or is_in_a_block(project.file_of(statement.node).text, place.span[0]):
        return None
    return place.span


def last_star(project: CompiledProject, statement: Statement, old: str, new: str) -> exp.Star | None:
    """The last SELECT's `*` that gives the column, if the warehouse can rename there and no clause would notice."""
    last = last_output(statement, old)
    if not last or not project.session.warehouse.renames_in_star:
        return None
    root, output = last
    select, source = root.node, output.inputs[0].source if output.inputs else None
    if output.listed or output.expression is not None or root.open or not source:
        return None
    for column in select.find_all(exp.Column):
        is_bare = column.parent_select is select and not column.table and not column.find_ancestor(exp.Star)
        if is_bare and column.name.lower() in (old.lower(), new):
            return None
    stars = [one for one in select.expressions if one.is_star]
    own = [one for one in stars if one.text("table").lower() in ("", source.alias.lower())]
    return own[0].find(exp.Star) if len(own) == 1 else None


def wrapped(project: CompiledProject, node: Node, old: str, new: str) -> Edge:
    """The model's own lines are not indented, so that the diff shows only what is new."""
    file = project.file_of(node)
    items = renaming_list(project, node, old, f"{spelling(project, node, old)} as {new}")
    warnings = []
    opening = [f"select {items}", "from ("]
    if not items.startswith("*"):
        opening = ["select", *(INDENT + line for line in items.replace(", ", ",\n").split("\n")), "from ("]
        warnings.append(f"{node.name} now lists its columns in an outer SELECT. Add any new one there too.")
    closing = [f") as {SUBQUERY_ALIAS}"]
    order = outer_order(project, project.statements(node)[0], old, new)
    if order:
        closing.append(f"order by {order}")
    elif order is None:
        warnings.append(f"The ORDER BY of {node.name} is now in a subquery, whose order a warehouse need not keep.")

    code_start, end = code_span(file, node.raw_code)
    preamble = PREAMBLE.match(file.text, code_start, end)
    start = preamble.end() if preamble else code_start
    wrap = Wrap(file.line_break.join(opening), file.line_break.join(closing))
    blank_line = file.line_break * 2
    sites = [
        Site(file, (start, start), "definition", without_fields(wrap.opening + blank_line), owned=True),
        Site(file, (end, end), "outer_select", without_fields(blank_line + wrap.closing), owned=True),
    ]
    return Edge(sites, wrap, warnings)


def wrapped_python(project: CompiledProject, node: Node, old: str, new: str) -> Edge:
    """What the model returned goes into a variable, and it returns a SELECT from that."""
    file, query = project.file_of(node), project.session.warehouse.python_query
    # dbt has checked that there is such a function, with two arguments and one `return` at its end.
    body = ast.parse(file.text.replace("\ufeff", "", 1)).body
    model = next(one for one in body if isinstance(one, ast.FunctionDef) and one.name == "model")
    last = model.body[-1]
    lines = re.findall(r"[^\n]*\n?", file.text)
    line_start = sum(map(len, lines[: last.lineno - 1]))
    indent = re.match(r"[ \t]+(?=return\b)", lines[last.lineno - 1])
    if not query or not indent or node.config.materialized == "incremental":
        doubt = f"{node.name} is a Python model, and dex cannot rename a column of what this one returns"
        raise NoAlias(Site(file, (line_start, line_start), "definition", doubt=doubt))

    variable = next(name for name in variable_names() if name not in file.text)
    items = renaming_list(project, node, old, f"{spelling(project, node, old)} as {new}")
    call = model.args.args[1].arg + query % python_string(f"select {items} from {variable}")
    wrap = Wrap(f"{variable} =", f"{file.line_break}{indent[0]}return {call}")
    start = line_start + indent.end()
    end = len("".join(lines[: last.end_lineno]).rstrip())
    sites = [
        Site(file, (start, start + len("return")), "definition", wrap.opening, owned=True),
        Site(file, (end, end), "outer_select", without_fields(wrap.closing), owned=True),
    ]
    return Edge(sites, wrap)


def variable_names() -> Iterator[str]:
    yield SUBQUERY_ALIAS
    yield from (f"{SUBQUERY_ALIAS}_{number}" for number in count(2))


def outer_order(project: CompiledProject, statement: Statement, old: str, new: str) -> str | None:
    """The keys of the model's last ORDER BY, for the outer SELECT. Empty if it has none, None if one is no output."""
    tree = statement.tree
    order = tree.root.node.args.get("order") if tree else None
    if not tree or not order:
        return ""
    keys = []
    for ordered in order.expressions:
        outer = ordered.copy()
        if not ordered.this.is_int and ordered.this.name.lower() != "all":
            output = output_sorted_by(statement, ordered.this)
            if output is None:
                return None
            name = new if output.name.lower() == old.lower() else spelling(project, statement.node, output.name)
            outer.set("this", exp.var(name))
        keys.append(tree.text(outer))
    return ", ".join(keys)


def output_sorted_by(statement: Statement, key: exp.Expr) -> Field | None:
    if not statement.tree or not isinstance(key, exp.Column):
        return None
    outputs = statement.tree.root.fields
    if not key.table:
        return next(iter(named(outputs, key.name)), None)
    read = statement.tree.reads(key)
    return next((one for one in outputs if one.expression is None and one.inputs == read), None)
