"""Renaming a column as it leaves its model, where the item that defines it cannot be edited."""

import re
from dataclasses import dataclass, field

from sqlglot import exp

from dex.commands.refactor.name_uses import without_fields
from dex.commands.refactor.renaming_lists import NoAlias, renaming_list, spelling
from dex.dbt_bridge.nodes import Node
from dex.editing.aliases import Wrap
from dex.editing.compiled_project import CompiledProject, Statement, unaliased_expression
from dex.editing.files import Site
from dex.editing.source_map import SourceMap, Written, code_span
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
    if node.language != "sql":
        raise NoAlias(Site(file, (0, 0), "definition", doubt=f"{node.name} is a Python model, which names it in code"))
    if project.columns(node) is None:
        doubt = f"dex cannot list the columns of {node.name}. Build it first"
        raise NoAlias(Site(file, (0, 0), "definition", doubt=doubt))
    statements = project.statements(node)
    if not must_wrap:
        if end := same_end([end_of_expression(project, one, old) for one in statements]):
            return Edge([Site(file, end, "definition", " as {}", owned=True)])
        if end := same_end([end_of_star(project, one, old, new) for one in statements]):
            renaming = f" rename ({without_fields(spelling(project, node, old))} as {{}})"
            return Edge([Site(file, end, "definition", renaming, owned=True)])
    return wrapped(project, node, old, new)


def same_end(ends: list[int | None]) -> Span | None:
    """An incremental model's two statements must agree on the place."""
    end = ends[0]
    return (end, end) if end is not None and len(set(ends)) == 1 else None


def last_output(statement: Statement, name: str) -> tuple[Query, Field] | None:
    root = statement.tree.root if statement.tree else None
    outputs = named(root.fields, name) if root and isinstance(root.node, exp.Select) else []
    return (root, outputs[0]) if root and len(outputs) == 1 else None


def end_of_expression(project: CompiledProject, statement: Statement, old: str) -> int | None:
    """Where the file's item ends, if the column is an expression with no alias."""
    last = last_output(statement, old)
    computed = unaliased_expression(last[1]) if last else None
    if not computed or not computed.item:
        return None
    starts = [one.meta["start"] for one in computed.item.walk() if "start" in one.meta]
    if not starts:
        return None
    _, end = item_span(statement.sql, outside_brackets(statement.sql, min(starts)))
    place = SourceMap.of(project, statement).between(end - 1, end)
    return place.span[1] if isinstance(place, Written) and not place.in_loop else None


def outside_brackets(sql: str, position: int) -> int:
    """An item's first name may be inside its brackets, as in `cast(a as int)`. This steps out of those."""
    code = masked(sql)
    while (before := code[: item_span(sql, position)[0]].rstrip()).endswith("("):
        position = len(before) - 2
    return position


def end_of_star(project: CompiledProject, statement: Statement, old: str, new: str) -> int | None:
    """Where the file has the last SELECT's plain `*` that gives the column, if the warehouse can rename there."""
    last = last_output(statement, old)
    if not last or not project.session.warehouse.renames_in_star:
        return None
    root, output = last
    select, source = root.node, output.inputs[0].source if output.inputs else None
    if output.listed or root.open or not source:
        return None
    bare_names = [
        one.name.lower() for one in select.find_all(exp.Column) if one.parent_select is select and not one.table
    ]
    if old.lower() in bare_names or new in bare_names:
        return None
    stars = [
        one for one in select.expressions if one.is_star and one.text("table").lower() in ("", source.alias.lower())
    ]
    star = stars[0].find(exp.Star) if len(stars) == 1 else None
    if star is None or any(star.args.values()) or "start" not in star.meta:
        return None
    place = SourceMap.of(project, statement).between(star.meta["start"], star.meta["start"] + 1)
    if not isinstance(place, Written) or is_in_a_block(project.file_of(statement.node).text, place.span[0]):
        return None
    return place.span[1]


def wrapped(project: CompiledProject, node: Node, old: str, new: str) -> Edge:
    """The model's own lines are not indented, so that the diff shows only what is new."""
    file = project.file_of(node)
    line_break = "\r\n" if "\r\n" in file.text else "\n"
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
    wrap = Wrap(line_break.join(opening), line_break.join(closing))
    blank_line = line_break * 2
    sites = [
        Site(file, (start, start), "definition", without_fields(wrap.opening + blank_line), owned=True),
        Site(file, (end, end), "outer_select", without_fields(blank_line + wrap.closing), owned=True),
    ]
    return Edge(sites, wrap, warnings)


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
