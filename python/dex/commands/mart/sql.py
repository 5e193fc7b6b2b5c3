"""A design, as the text of a model."""

import json
from collections.abc import Iterator, Mapping
from textwrap import indent

from sqlglot import exp

from dex.commands.mart.design import Design
from dex.commands.mart.expressions import (
    NUMBERS,
    Mention,
    function_of,
    is_total,
    measures_in,
    mentions,
    null_safe,
    or_zero,
    qualified,
    written,
)
from dex.commands.mart.facts import Fact
from dex.commands.mart.paths import Path, Place
from dex.editing.staging import free_name

AUDIT = {"built_at": "{{ dbt.current_timestamp() }}", "dbt_invocation_id": "'{{ invocation_id }}'"}
TOTALS = "at_grain"


def select(items: list[str], *clauses: str) -> str:
    return "\n".join(["select", indent(",\n".join(items), "    "), *clauses])


def config_call(settings: Mapping[str, object]) -> str:
    """Python's literals are Jinja's too."""

    def literal(value: object, depth: int) -> str:
        if not isinstance(value, dict) or not any(isinstance(one, dict) for one in value.values()):
            return repr(value)
        items = "".join(f"{'    ' * (depth + 1)}{key!r}: {literal(one, depth + 1)},\n" for key, one in value.items())
        return f"{{\n{items}{'    ' * depth}}}"

    arguments = "".join(f"    {key}={literal(value, 1)},\n" for key, value in settings.items())
    return f"{{{{ config(\n{arguments}) }}}}\n\n" if settings else ""


def where(conditions: list[str]) -> list[str]:
    return ["where " + "\n    and ".join(conditions)] if conditions else []


def as_conjunct(condition: exp.Expr) -> exp.Expr:
    return exp.paren(condition) if isinstance(condition, exp.Connector) else condition


def aliased(sql: str, name: str) -> str:
    return sql if sql.rpartition(".")[2] == name and sql.replace(".", "_").isidentifier() else f"{sql} as {name}"


class Writer:
    """`as_text` is the warehouse's cast to text, for a project without dbt-utils."""

    def __init__(self, design: Design, dialect: str, key: str, as_text: str | None, audit: bool) -> None:
        self.design = design
        self.dialect = dialect
        self.key = key
        self.as_text = as_text
        self.audit = audit
        self.dimensions = design.shape.grain | design.shape.attributes
        self.names = {one: name for name, one in reversed(design.shape.measured.items()) if one in measures_in(one)}
        if design.anchor:
            self.names.setdefault(design.anchor, "rows_in_model")
        for measure in (one for fact in design.facts for one in fact.own if one not in self.names):
            name = "_".join(
                [function_of(measure).key, *(one.name for one in mentions(measure)[:1] if one.name.isidentifier())]
            )
            taken = {*self.names.values(), *self.dimensions, *design.shape.measured}
            self.names[measure] = free_name(name, taken)

    def model(self) -> str:
        facts = self.design.facts
        if len(facts) == 1:
            steps = {TOTALS: self._fact(facts[0])}
        else:
            steps = {f"{one.table.name}_{TOTALS}": self._fact(one) for one in facts}
            names = list(steps)
            steps["stacked"] = "\n\nunion all\n\n".join(self._stacked(n, names) for n in range(len(facts)))
            steps[TOTALS] = self._merged()
        ctes = "".join(f"{name} as (\n\n{indent(sql, '    ')}\n\n),\n\n" for name, sql in steps.items())
        kept = [f"{TOTALS}.{self.names[anchor]} > 0"] if (anchor := self.design.anchor) else []
        kept += [self._over_totals(as_conjunct(one)) for one in self.design.shape.having]
        last = select(list(self._outputs()), f"from {TOTALS}", *where(kept))
        return f"with\n\n{ctes.rstrip().removesuffix(',')}\n\n{last}\n"

    def _fact(self, fact: Fact) -> str:
        aliases: dict[Path, str] = {(): fact.table.name}
        clauses = [f"from {{{{ {fact.table.reference} }}}} as {self._table(fact.table.name)}"]
        for path in (place.path[: n + 1] for _, place in fact.places for n in range(len(place.path))):
            if path not in aliases:
                hop = path[-1]
                name = hop.table.name
                aliases[path] = name if name not in aliases.values() else f"{name}_{len(aliases)}"
                on = "\n    and ".join(
                    f"{self._column(aliases[path[:-1]], ours.name)} = {self._column(aliases[path], theirs.name)}"
                    for ours, theirs in zip(hop.ours, hop.theirs, strict=True)
                )
                clauses.append(
                    f"left join {{{{ {hop.table.reference} }}}} as {self._table(aliases[path])}\n    on {on}"
                )

        def text(expression: exp.Expr, places: dict[Mention, Place]) -> str:
            def placed(node: exp.Expr) -> exp.Expr:
                place = places[Mention.of(node)] if isinstance(node, exp.Column) else None
                return qualified(aliases[place.path], place.column.name, self.dialect) if place else node

            safe = null_safe(expression, lambda one: places[Mention.of(one)].column.family in NUMBERS)
            return written(safe.transform(placed), self.dialect)

        items = [aliased(text(one, fact.shared), name) for name, one in self.dimensions.items()]
        items += [aliased(text(one, places), self.names[one]) for one, places in fact.own.items()]
        clauses += where([text(as_conjunct(one), fact.shared) for one in self.design.shape.where])
        if fact.own or not fact.is_at_grain:
            clauses.append(self._group_by())
        return select(items, *clauses)

    def _stacked(self, number: int, steps: list[str]) -> str:
        """Stacking needs no join, so a row that only one table has, or whose grain has a null, is kept."""
        items = [self._column(steps[number], name) for name in self.dimensions]
        for home, fact in enumerate(self.design.facts):
            for measure in fact.own:
                name = self.names[measure]
                if home == number:
                    items.append(self._column(steps[number], name))
                elif is_total(measure):
                    items.append(f"0 as {name}")
                elif number == 0 and home > 1:
                    # PostgreSQL takes two bare nulls in a row for text, so the first gets the measure's type.
                    items.append(f"(select {steps[home]}.{name} from {steps[home]} limit 0) as {name}")
                else:
                    items.append(f"null as {name}")
        return select(items, f"from {self._table(steps[number])}")

    def _merged(self) -> str:
        items = [f"stacked.{name}" for name in self.dimensions]
        for measure in (one for fact in self.design.facts for one in fact.own):
            function = function_of(measure)
            name = self.names[measure]
            kind: type[exp.Expr] = exp.Max
            if is_total(measure):
                kind = exp.Sum
            elif isinstance(function, exp.LogicalOr | exp.LogicalAnd):
                kind = type(function)
            items.append(f"{written(kind(this=exp.column(name, 'stacked')), self.dialect)} as {name}")
        return select(items, "from stacked", self._group_by())

    def _outputs(self) -> Iterator[str]:
        yield f"{self._surrogate_key()} as {self.key}"
        yield from (f"{TOTALS}.{name}" for name in self.dimensions if name not in self.design.shape.hidden)
        yield from (aliased(self._over_totals(whole), name) for name, whole in self.design.shape.measured.items())
        yield from (f"{sql} as {name}" for name, sql in AUDIT.items() if self.audit)

    def _over_totals(self, formula: exp.Expr) -> str:
        known = {one: name for name, one in self.dimensions.items()} | self.names

        def at_grain(node: exp.Expr) -> exp.Expr:
            if node in known and not isinstance(node, exp.Literal):
                column = exp.column(known[node], TOTALS)
                is_bare_sum = isinstance(function_of(node), exp.Sum) and not isinstance(node.parent, exp.Coalesce)
                return or_zero(column) if is_bare_sum else column
            return node

        return written(null_safe(formula.transform(at_grain), lambda _: False), self.dialect)

    def _surrogate_key(self) -> str:
        columns = [f"{TOTALS}.{name}" for name in self.design.shape.grain]
        if not self.as_text:
            return f"{{{{ dbt_utils.generate_surrogate_key({columns!r}) }}}}"
        parts = [json.dumps(f"coalesce({self.as_text.lower() % one}, '_null_')") for one in columns]
        return "{{ dbt.hash([\n" + "".join(f"    {one},\n" for one in parts) + """] | join(" || '|' || ")) }}"""

    def _group_by(self) -> str:
        return "group by " + ", ".join(str(n + 1) for n in range(len(self.dimensions)))

    def _table(self, name: str) -> str:
        return written(qualified("", name, self.dialect), self.dialect)

    def _column(self, table: str, name: str) -> str:
        return written(qualified(table, name, self.dialect), self.dialect)
