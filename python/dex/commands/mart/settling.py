"""Designing on the hope that untested keys hold, counting those that the design rests on, and trying again."""

from dex.commands.mart.choices import Ambiguous, Progress, Unusable
from dex.commands.mart.claims import Claim, Evidence
from dex.commands.mart.currency import require_one_currency
from dex.commands.mart.design import Design, Designer
from dex.commands.mart.finder import Finder
from dex.commands.mart.names import Names
from dex.commands.mart.relationships import Pair, Relationships
from dex.commands.mart.request import Request, with_nearest
from dex.commands.mart.shape import Shape
from dex.commands.mart.tables import Column, Table
from dex.errors import DexError

MOST_DOUBTS_TOLD = 2


class Settler:
    def __init__(self, names: Names, evidence: Evidence, request: Request, shape: Shape) -> None:
        self.names = names
        self.evidence = evidence
        self.shape = shape
        self.via = request.waypoints
        self.base = self._table(request.base, "from") if request.base else None
        stated = [self._pairs(one) for one in request.joins]
        roles = {*self.via, *(role for one in shape.fields for role in (*names.steps_of(one), *one.via))}
        self.relationships = Relationships(names.catalogue, names.tables, stated, roles)
        self._doubted: list[Claim] = []

    def design(self, anchor: Table | None, wants_scans: bool) -> Design:
        """Where a scan costs something, it is offered only if tests and SQL are not enough."""
        self.evidence.is_hopeful = self.evidence.session.may_scan or wants_scans
        if not self.evidence.is_hopeful:
            try:
                return self._attempt(anchor)
            except Unusable:
                self.evidence.is_hopeful = True
        while True:
            try:
                design = self._attempt(anchor)
            except Ambiguous as doubt:
                if not any(map(self.evidence.is_open, doubt.claims)):
                    raise
                self._count(doubt.claims)
            except Unusable as failure:
                raise self._explained(failure) from None
            else:
                self._count(design.claims)
                if all(map(self.evidence.verdict, design.claims)):
                    # Later counts only serve warnings, which are not worth an offer of their own.
                    self.evidence.is_hopeful = self.evidence.session.may_scan
                    return design

    def _attempt(self, anchor: Table | None) -> Design:
        finder = Finder(self.names, self.relationships, self.evidence, self.via)
        design = Designer(finder, self.shape, self.base).design(anchor)
        for fact in design.facts:
            fact.claims += require_one_currency(finder, fact, self.shape)
        return design

    def _count(self, claims: list[Claim]) -> None:
        if any(map(self.evidence.is_open, claims)):
            self.evidence.count(claims)
        self._doubted += [one for one in claims if not self.evidence.verdict(one)]

    def _explained(self, failure: Unusable) -> DexError:
        sentences = [str(failure)]
        if failure.progress is Progress.UNREACHABLE:
            doubts = list(dict.fromkeys(map(self.evidence.says, self._doubted)))
            sentences += [f"{one}." for one in doubts[:MOST_DOUBTS_TOLD]]
        if self.evidence.why_not_counted:
            sentences.append(f"Exact counts could settle it. {self.evidence.why_not_counted}")
        return DexError(failure.reason, " ".join(sentences))

    def _table(self, name: str, key: str) -> Table:
        for table in self.names.tables:
            if table.name.lower() == name.lower():
                return table
        known = [one.name for one in self.names.tables if one.node]
        raise DexError("request", with_nearest(f"`{key}`: the new model can read no model `{name}`", name, known) + ".")

    def _pairs(self, pairs: list[tuple[str, str]]) -> list[Pair]:
        return [(self._column(ours), self._column(theirs)) for ours, theirs in pairs]

    def _column(self, text: str) -> Column:
        model, _, name = text.rpartition(".")
        table = self._table(model, "via")
        if name not in table.columns:
            problem = f"`via`: {table.name} has no column `{name}`"
            raise DexError("request", with_nearest(problem, name, list(table.columns)) + ".")
        return table.columns[name]
