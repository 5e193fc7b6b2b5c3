"""Planting one defect at a time in a SELECT."""

import re
from collections import Counter
from typing import TypedDict

from sqlglot import exp

from dex.sql.mutants import conditions, shapes, values
from dex.sql.mutants.site import Anchor, Site, column_of
from dex.sql.parsing import only_statement
from dex.sql.tokens import Tokens, aligned

FINDERS = (
    *(conditions.comparisons, conditions.connectors, conditions.filters, conditions.joins),
    *(values.cases, values.aggregates, values.arithmetic, values.null_guards, values.constants),
    *(shapes.distinct_rows, shapes.unions, shapes.grouping, shapes.windows, shapes.orders),
)
Place = tuple[int, str, int]
"""A site's token, its operator, and its number among the sites that share those."""


class Description(TypedDict):
    """A defect as a report gives it. `scope` is the CTE that it is in, and `rule` names the behaviour at stake."""

    operator: str
    scope: str | None
    column: str | None
    before: str
    after: str
    defect: str
    rule: str
    suggested_test: str


class Mutable:
    """A statement's sites, in the order of its text. Those in an inlined ephemeral model are that model's own."""

    def __init__(self, sql: str, dialect: str) -> None:
        self.dialect, self.tokens = dialect, Tokens(sql)
        self.statement = only_statement(sql, dialect)
        sites, seen = dict[Place, Site](), Counter[tuple[int, str]]()
        nodes = self.statement.dfs(prune=lambda node: isinstance(node, exp.CTE) and "__dbt__cte__" in node.alias)
        for site in [site for node in nodes for find in FINDERS for site in find(node)]:
            key = self._token(site.anchor), site.operator
            sites[*key, seen[key]] = site
            seen[key] += 1
        self.sites = dict(sorted(sites.items()))

    def sql(self, place: Place | None) -> str:
        """The statement with the defect at `place`. With none, or one that it lacks, as sqlglot writes it."""
        edits = self.sites[place].edits if place in self.sites else []
        saved = [(node, key, node.args.get(key)) for node, key, _ in edits]
        try:
            for node, key, value in edits:
                node.set(key, value)
            return self.statement.sql(self.dialect, comments=False, pretty=True)
        finally:
            for node, key, value in saved:
                node.set(key, value)

    def span(self, place: Place) -> tuple[int, int]:
        """Where the site's token stands in the statement's text."""
        token = place[0]
        start = self.tokens.starts[token]
        return start, start + len(self.tokens.words[token])

    def describe(self, place: Place) -> Description:
        site = self.sites[place]
        before, after = (
            one if isinstance(one, str) else one.sql(self.dialect, comments=False) for one in (site.before, site.after)
        )
        quoted = {"before": f"`{shortened(before, after)}`", "after": f"`{shortened(after, before)}`"}
        cte = site.anchor.node.find_ancestor(exp.CTE)
        return {
            "operator": site.operator,
            "scope": cte.alias if cte else None,
            "column": column_of(site.anchor.node),
            "before": before,
            "after": after,
            "defect": site.defect.format(**quoted),
            "rule": site.rule,
            "suggested_test": site.test.format(**quoted),
        }

    def _token(self, anchor: Anchor) -> int:
        # sqlglot keeps the positions of names, literals and functions only.
        node: exp.Expr | None = anchor.node
        while node and not (starts := [one.meta["start"] for one in node.walk() if "start" in one.meta]):
            node = node.parent
        index = self.tokens.at((max if anchor.step > 0 else min)(starts, default=0))
        return self.tokens.find(anchor.word, index, anchor.step) if anchor.word else index


class Variant:
    """The same model compiled otherwise, as for a unit test. It has a defect only where it has the same code."""

    def __init__(self, model: Mutable, sql: str) -> None:
        self.text, self._own = sql, Mutable(sql, model.dialect)
        self._tokens = aligned(model.tokens, self._own.tokens)

    def sql(self, place: Place) -> str:
        here = (self._tokens.get(place[0], -1), place[1], place[2])
        return self._own.sql(here) if here in self._own.sites else self.text


def shortened(sql: str, other: str, most: int = 70) -> str:
    """At most about so many characters of `sql`, around the place where it starts to differ from `other`."""
    shared = next((n for n, (a, b) in enumerate(zip(sql, other, strict=False)) if a != b), 0)
    is_long = max(len(sql), len(other)) > most
    start = max(shared - most // 2, 0) if is_long else 0
    end = start + most
    # Both cuts move outwards, so that no name is left in part.
    for name in re.finditer(r"\w+", sql):
        start = name.start() if name.start() < start < name.end() else start
        end = name.end() if name.start() < end < name.end() else end
    opening = "…" if start else ""
    ending = "…" if len(sql) > end else ""
    return opening + sql[start:end] + ending
