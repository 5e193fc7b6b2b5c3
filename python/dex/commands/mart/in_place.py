"""Adding a column to a model from the parents that it has, with its rows left as they are."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from sqlglot import exp

from dex.commands.mart.currency import require_currency
from dex.commands.mart.expressions import (
    NUMBERS,
    Mention,
    lower_case,
    measures_in,
    mentions,
    minds_repeats,
    null_safe,
    qualified,
    terms,
    written,
)
from dex.commands.mart.paths import Ambiguous
from dex.commands.mart.tables import Catalogue, Column
from dex.dbt_bridge.nodes import Node
from dex.editing.compiled_project import CompiledProject
from dex.editing.draft import Draft
from dex.editing.place_guards import gainers
from dex.editing.routes import Addition, Blocked, addition, define, qualifier, readable
from dex.errors import DexError
from dex.project.graph import relation_key
from dex.sql.parsing import parse
from dex.sql.rows import Step, driving_relation, driving_source, is_grouped, steps
from dex.sql.tree import Field, Query, Source, copies, named, origins


class NotSupplied(Exception):
    """The model's parents, as it reads them, cannot give the column. A new model may."""


class InPlace:
    def __init__(self, reading: CompiledProject, catalogue: Catalogue, node: Node) -> None:
        self.reading, self.catalogue, self.node = reading, catalogue, node
        self.found: dict[Mention, str] = {}
        try:
            self.statement, self.tree = readable(reading, node)
        except Blocked as blocked:
            raise DexError("request", f"{blocked}, so dex cannot add to it.") from None

    def additions(self, name: str, expression: exp.Expr) -> list[Addition]:
        """Defines the column in the last query that sees all of its fields, and passes it on from there."""
        if self.reading.has(self.node, name):
            raise DexError("request", f"{self.node.name} has a column `{name}` already.")
        measures, seen = measures_in(expression), False
        outputs = [named(self.tree.root.fields, one.name) for one in mentions(expression) if not one.qualifier]
        if (
            not measures
            and len(outputs) == len(mentions(expression))
            and all(outputs)
            and any(one[0].expression for one in outputs)
        ):
            return [self._from_outputs(name, expression)]
        # A closing `select * from final` is left as it is, if `final` can take the column.
        for step in sorted(steps(self.tree), key=lambda one: len(one.later) + 1.5 * is_only_a_star(one.query)):
            fields = {one: self._field(step.query, one) for one in mentions(expression)}
            if (
                not measures
                and step.later
                and any(one.expression for mention in fields for one in named(step.query.fields, mention.name))
            ):
                continue
            if all(fields.values()) and isinstance(step.query.node, exp.Select):
                seen, known = True, {mention: one for mention, one in fields.items() if one}
                if self._keeps_the_grain(step, expression, known):
                    for measure in measures:
                        self._require_true_total(step.query, measure, known)
                    try:
                        return list(self._through(step, name, self._sql(step.query, expression, known)))
                    except Blocked as blocked:
                        raise NotSupplied(str(blocked)) from None
        if not seen:
            raise NotSupplied(f"no query of {self.node.name} has {' and '.join(map(str, mentions(expression)))}")
        why = "no query there aggregates its fields" if measures else "its fields can differ within one of its rows"
        raise DexError("guard", f"`{name}` would change the grain of {self.node.name}: {why}. Ask for a new model.")

    def _from_outputs(self, name: str, expression: exp.Expr) -> Addition:
        """For a column over what the last select list itself computes."""
        own, dialect = self.catalogue.by_key[relation_key(self.node)].columns, self.reading.dialect
        text = lower_case(null_safe(expression, lambda one: own[one.name.lower()].family in NUMBERS), dialect)
        self.found |= {one: f"{self.node.name}.{one.name}" for one in mentions(expression)}
        try:
            return define(self.reading, self.node, name, text, parse(text, dialect)[0])
        except Blocked as blocked:
            raise NotSupplied(str(blocked)) from None

    def _field(self, query: Query, mention: Mention) -> Field | None:
        def is_named(source: Source) -> bool:
            table = self.catalogue.by_key.get(driving_relation(source) or "")
            return mention.qualifier in ("", source.alias.lower(), table and table.name.lower())

        sources = [
            one for one in query.sources if is_named(one) and not (one.join and one.join.kind in ("SEMI", "ANTI"))
        ]
        found = [
            one
            for source in sorted(sources, key=lambda one: one is not driving_source(query))
            for one in named(source.fields, mention.name)
        ]
        if (
            len(
                {self.catalogue.field_of(stored) if (stored := self._stored(one)) else copies(one)[-1] for one in found}
            )
            > 1
        ):
            raise Ambiguous(mention, (f"{one.source.alias}.{one.name}" for one in found if one.source))
        return found[0] if found else None

    def _stored(self, one: Field) -> Column | None:
        origin = copies(one)[-1].origin
        table = self.catalogue.by_key.get(origin[0]) if origin else None
        return table.columns.get(origin[1]) if table and origin else None

    def _keeps_the_grain(self, step: Step, expression: exp.Expr, fields: dict[Mention, Field]) -> bool:
        query = step.query
        folds_later = any(is_grouped(one) or one.node.args.get("distinct") or one.branches for one in step.later)
        if folds_later or any(step.query in one.subqueries for one in step.later):
            return False
        bare = {
            fields[Mention.of(one)]
            for one in expression.find_all(exp.Column)
            if not one.find_ancestor(exp.AggFunc, exp.Filter)
        }
        if is_grouped(query) or query.node.args.get("distinct"):
            kept = {one.inputs[0] for one in query.fields if one.expression is None and one.inputs}
            return bare <= kept and (is_grouped(query) or not measures_in(expression))
        return not measures_in(expression)

    def _require_true_total(self, query: Query, measure: exp.Expr, fields: dict[Mention, Field]) -> None:
        first = driving_source(query)
        for term in terms(measure) if minds_repeats(measure) else ():
            stored = [self._stored(fields[one]) for one in term if fields[one].source is first]
            is_once = any(not one or one.is_measure or not one.is_repeated for one in stored)
            if not (is_once and self._joins_to_one(query)):
                raise NotSupplied(f"its joins may repeat {term[0]}, which would inflate the total")
        group = query.node.args.get("group")
        grouped = [one.name for one in self.tree.reads(group)] if group else []
        kept = [one.name for one in query.fields if not (one.expression and measures_in(one.expression))]
        inputs = [f"{source.alias}.{one.name}" for source in query.sources for one in source.fields]
        require_currency(measure, inputs, grouped + kept)

    def _joins_to_one(self, query: Query) -> bool:
        for source in query.sources:
            if source is driving_source(query):
                if source.query and not is_grouped(source.query) and not self._joins_to_one(source.query):
                    return False
            elif not (source.query and is_grouped(source.query)):
                table, on = (
                    self.catalogue.by_key.get(key := driving_relation(source) or ""),
                    source.join and source.join.args.get("on"),
                )
                matched = set(
                    origins([*(self.tree.reads(on) if on else []), *(one for pair in source.using for one in pair)])
                )
                if not table or not any(
                    {(key, one.name.lower()) for one in columns} <= matched for columns in table.keys
                ):
                    return False
        return True

    def _sql(self, query: Query, expression: exp.Expr, fields: dict[Mention, Field]) -> str:
        def placed(node: exp.Expr) -> exp.Expr:
            one = fields[Mention.of(node)] if isinstance(node, exp.Column) else None
            return (
                qualified(qualifier(one.source).rstrip(".").strip('"`'), one.name, self.reading.dialect)
                if one and one.source
                else node
            )

        def is_amount(column: exp.Column) -> bool:
            stored = self._stored(fields[Mention.of(column)])
            own = self.catalogue.by_key[relation_key(self.node)].columns.get(column.name.lower())
            return getattr(stored or own, "family", None) in NUMBERS

        for mention, one in fields.items():
            self.found[mention] = str(self._stored(one) or f"{self.node.name}.{one.name}")
        return written(null_safe(expression, is_amount).transform(placed), self.reading.dialect)

    def _through(self, step: Step, name: str, sql: str) -> Iterator[Addition]:
        yield addition(
            self.reading,
            self.statement,
            step.query,
            sql if sql.endswith(f".{name}") and " " not in sql else f"{sql} as {name}",
        )
        for inner, outer in pairwise((step.query, *step.later)):
            source = next((one for one in outer.sources if one.query is inner), None)
            if not source or not isinstance(outer.node, exp.Select):
                raise Blocked(f"{self.node.name} has a subquery or a list of column names on the way")
            if not any(
                one.is_star and one.text("table").lower() in ("", source.alias.lower())
                for one in outer.node.expressions
            ):
                yield addition(self.reading, self.statement, outer, qualifier(source) + name)


def is_only_a_star(query: Query) -> bool:
    return len(query.sources) == 1 and not any(one.listed for one in query.fields)


def refuse_a_rebuild(reading: CompiledProject, draft: Draft, targets: dict[str, list[Any]]) -> list[str]:
    """Refuses what would break or rebuild a model. Returns the others that get a column, through `*`."""
    gained = {one.name: one for some in gainers(reading, draft, targets).values() for one in some}
    reading.session.lay_over({})
    if rebuilt := [name for name, one in gained.items() if one.config.materialized == "incremental"]:
        raise DexError(
            "guard",
            f"{', '.join(rebuilt)} is incremental, and a new column would force a rebuild. Ask for a new model.",
        )
    return sorted(gained.keys() - {one.name for some in targets.values() for one in some})
