"""One defect that can be planted in a statement."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

Edit = tuple[exp.Expr, str, object]
"""A node, one of its arguments, and that argument's new value."""


class Anchor(NamedTuple):
    """Where a defect is written: a node's first token, or the nearest `word` before the node or after it."""

    node: exp.Expr
    word: str | None = None
    step: int = -1


@dataclass(frozen=True)
class Site:
    """In `defect` and `test`, {before} and {after} stand for the SQL. `rule` is the behaviour at stake, as a name."""

    operator: str
    anchor: Anchor
    edits: list[Edit]
    before: exp.Expr | str
    after: exp.Expr | str
    defect: str
    rule: str
    test: str


def replacing(node: exp.Expr, new: exp.Expr | None) -> Edit:
    assert node.parent and node.arg_key
    old = node.parent.args[node.arg_key]
    if not isinstance(old, list):
        return node.parent, node.arg_key, new
    return node.parent, node.arg_key, [new if one is node else one for one in old if new or one is not node]


def swap(operator: str, node: exp.Expr, new: exp.Expr, defect: str, rule: str, test: str) -> Site:
    """A site that puts `new` in the place of `node`."""
    symbol = r"[<>!=]+|[-+*/%]|and|or|is"
    anchor = Anchor(node.this, symbol, 1) if isinstance(node, exp.Binary) else Anchor(node)
    loose = isinstance(new, exp.Binary) and isinstance(node.parent, exp.Binary | exp.Unary | exp.Predicate)
    edit = replacing(node, exp.Paren(this=new) if loose and not isinstance(node.parent, exp.Paren) else new)
    return Site(operator, anchor, [edit], node, new, defect, rule, test)


def recast(node: exp.Expr, kind: type[exp.Expr]) -> exp.Expr:
    """The node's operands under another operator or function."""
    return kind(**{key: value for key, value in node.copy().args.items() if key in kind.arg_types})


def column_of(node: exp.Expr) -> str | None:
    """The name of the select item that the node is part of."""
    item = node.find_ancestor(exp.Alias, exp.Select)
    return item.alias if isinstance(item, exp.Alias) else None


def topic_of(node: exp.Expr) -> str:
    """A word for what the node is about: its select item, or else the first column that it reads."""
    read = node.find(exp.Column) or (node.parent and node.parent.find(exp.Column))
    return column_of(node) or (read.name if read else "rows")
