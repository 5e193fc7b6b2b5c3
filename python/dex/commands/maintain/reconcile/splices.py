"""Small changes to a hand-written model's text, placed by what its compiled SQL resolves to."""

import re
from dataclasses import dataclass

from sqlglot import exp

from dex.sql.names import sql_name
from dex.sql.rows import folds
from dex.sql.select_lists import Span, with_item, without_item
from dex.sql.tree import Origin, Tree, copies


class Unplaceable(Exception):
    """The change needs a person. The message says why."""


@dataclass(frozen=True)
class Model:
    raw: str
    compiled: str
    tree: Tree

    def span_of(self, word: str, position: int) -> Span:
        """The nth mention of a word in the compiled SQL is its nth in the file, if both have as many."""
        pattern = re.compile(rf'(?i)"{re.escape(word)}"|(?<![\w"]){re.escape(word)}(?![\w"])')
        hidden = re.compile(
            r"\{#.*?#\}|\{\{-?\s*(?:source|ref|config)\s*\(.*?\}\}|(?:\"[^\"]+\"\.){2}\"[^\"]+\"", re.DOTALL
        )
        raw, compiled = (
            [found.span() for found in pattern.finditer(hidden.sub(lambda one: " " * len(one[0]), text))]
            for text in (self.raw, self.compiled)
        )
        number = next((n for n, (start, end) in enumerate(compiled) if end > position), None)
        if len(raw) != len(compiled) or number is None:
            raise Unplaceable(f"`{word}` comes from a macro or a loop")
        return raw[number]

    def mentions(self, origin: Origin) -> list[exp.Column]:
        """Where the SQL names the stored column itself, rather than a select item made from it."""
        found = []
        for column in self.tree.root.node.root().find_all(exp.Column):
            chain = [one for bound in self.tree.bindings.get(id(column), [])[:1] for one in copies(bound)]
            if chain and chain[-1].origin == origin and not any(one.listed for one in chain) and not column.is_star:
                found.append(column)
        return sorted(found, key=lambda column: -column.this.meta["start"])

    def passes_on(self, origin: Origin) -> bool:
        """Whether stars alone carry the column to the output."""
        chains = [copies(one) for one in self.tree.root.fields]
        return any(chain[-1].origin == origin and not any(one.listed for one in chain) for chain in chains)


def alias_back(model: Model, origin: Origin, old: str, new: str, has_readers: bool = True) -> str:
    """Reads the column by its new name, and gives it out by the old one."""
    keys = [
        one for query in model.tree.root.walk() for source in query.sources for pair in source.using for one in pair
    ]
    try:
        if (has_readers and model.passes_on(origin)) or any(copies(one)[-1].origin == origin for one in keys):
            raise Unplaceable("it is passed on by `*` or joined with USING")
        text = model.raw
        for column in model.mentions(origin):
            start, end = model.span_of(old, column.this.meta["start"])
            is_item = isinstance(column.parent, exp.Select)
            text = text[:start] + sql_name(new) + (f" as {text[start:end]}" if is_item else "") + text[end:]
    except Unplaceable:
        stars = list(re.finditer(r"(?i)\bselect\s+\*(?=\s+from\s+\{\{-?\s*(source|ref)\s*\()", model.raw))
        if len(stars) != 1 or len(model.tree.relations) != 1:
            raise
        return f"{model.raw[: stars[0].end()]}, {sql_name(new)} as {sql_name(old)}{model.raw[stars[0].end() :]}"
    return text


def remove_items(model: Model, origin: Origin, name: str) -> tuple[str, list[str]]:
    """The text without the select items that merely pass the column on, and the names that they gave it."""
    text, names = model.raw, []
    for column in model.mentions(origin):
        item = column.parent if isinstance(column.parent, exp.Alias) else column
        if (
            not isinstance(item.parent, exp.Select)
            or len(item.parent.expressions) < 2
            or item.parent.args.get("group")
            or item.parent.args.get("distinct")
        ):
            raise Unplaceable("the model computes with it")
        order = item.parent.args.get("order")
        if order and any(key.this.is_int for key in order.expressions):
            raise Unplaceable("the model orders by position")
        text = without_item(text, model.span_of(name, column.this.meta["start"])[0])
        names.append(item.alias_or_name)
    return text, names


def add_item(model: Model, name: str) -> str:
    """The text with one more column in its only select list."""
    queries = list(model.tree.root.walk())
    lists = [query.node for query in queries if any(one.listed for one in query.fields)]
    if (
        len(lists) != 1
        or len(model.tree.relations) != 1
        or any(folds(model.tree, one) or one.branches for one in queries)
    ):
        raise Unplaceable("the model does more than rename one table's columns")
    table = lists[0].args["from_"].find(exp.Identifier)
    keyword = [found.start() for found in re.finditer(r"(?i)\bfrom\b", model.compiled[: table.meta["start"]])][-1]
    return with_item(model.raw, model.span_of("from", keyword)[0], sql_name(name))
