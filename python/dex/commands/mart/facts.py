"""Bringing one table's rows to the grain: where its dimensions and its filter's fields are."""

from dataclasses import dataclass, field

from sqlglot import exp

from dex.commands.mart.choices import Progress, Unusable
from dex.commands.mart.claims import Claim, Determines
from dex.commands.mart.expressions import Mention, mentions
from dex.commands.mart.finder import Finder
from dex.commands.mart.paths import Path, Place
from dex.commands.mart.shape import Shape
from dex.commands.mart.tables import Table

UNRELATED = (
    "Name the join, as in `via: a.b_id = b.id`, declare a relationship with a test, or run"
    " `dex explore relationships --verify`."
)


@dataclass(eq=False)
class Fact:
    """One table's rows, brought to the grain. `own` has the places of each measure's fields."""

    table: Table
    shared: dict[Mention, Place]
    is_at_grain: bool
    claims: list[Claim] = field(default_factory=list)  # beyond those of its joins
    own: dict[exp.Expr, dict[Mention, Place]] = field(default_factory=dict)

    @property
    def places(self) -> list[tuple[Mention, Place]]:
        return [one for some in (self.shared, *self.own.values()) for one in some.items()]


class Facts:
    """`named` are the tables that the request names as the home of a measure."""

    def __init__(self, finder: Finder, shape: Shape, named: set[Table]) -> None:
        self.finder = finder
        self.shape = shape
        self.named = named
        self._facts: dict[Table, Fact] = {}

    def of(self, table: Table) -> Fact:
        if table not in self._facts:
            shared = {one: self.place(table, one) for one in self.shape.grain_fields}
            grain = GrainPlaces(self.finder, table, [shared[one] for one in self.shape.plain_grain_fields])
            fact = Fact(table, shared, grain.is_key)
            for name, whole in self.shape.attributes.items():
                for mention in mentions(whole):
                    shared.setdefault(mention, self._attribute(fact, grain, name, mention))
            for mention in self.shape.filter_fields:
                if mention not in shared:
                    shared[mention] = self._filtered(table, mention)
            self._facts[table] = fact
        return self._facts[table]

    def place(self, table: Table, mention: Mention) -> Place:
        self.require_reach(table, mention)
        if place := self.finder.place(table, mention, table in self.named):
            return place
        path = ".".join((*mention.leading, mention.qualifier))
        raise Unusable(f"No `{path}` leads from {table.name} to `{mention.name}`. {UNRELATED}", Progress.UNREACHABLE)

    def require_reach(self, table: Table, mention: Mention) -> None:
        if self.finder.own(table, mention) or self.finder.reachable(table, mention):
            return
        holder = min(self.finder.names.holders(mention), key=lambda one: (one.may_repeat, -one.table.depth))
        rows = table.raw if table.raw and not table.node else table
        raise Unusable(
            f"A row of {rows.name} has no single `{mention}`: no declared or verified relationship leads from it to"
            f" one row of {holder.table.name}. {UNRELATED}",
            Progress.UNREACHABLE,
        )

    def _filtered(self, table: Table, mention: Mention) -> Place:
        try:
            return self.place(table, mention)
        except Unusable as failure:
            advice = "The request's `filter` applies to every measure. To filter only some, give it on their columns."
            raise Unusable(f"{failure} {advice}", failure.progress) from None

    def _attribute(self, fact: Fact, grain: "GrainPlaces", name: str, mention: Mention) -> Place:
        self.require_reach(fact.table, mention)
        if place := self.finder.place(fact.table, mention, fact.table in self.named, grain.settles):
            return place
        place = self.place(fact.table, mention)
        beside = tuple(one.column for one in grain.places if one.path == place.path)
        claim = Determines(beside, place.column)
        if beside and self.finder.evidence.may_hold([claim]):
            fact.claims.append(claim)
            return place
        raise Unusable(
            f"`{name}` can differ within one row of the grain. Add it to the grain, or aggregate it.",
            Progress.VARIES_IN_GRAIN,
        )


class GrainPlaces:
    """The grain's plain fields as one table reaches them, and what has one value once they do."""

    def __init__(self, finder: Finder, table: Table, places: list[Place]) -> None:
        self.table = table
        self.places = places
        self._unscoped = finder.identities.unscoped
        self._roles = {one.column.role for one in places}
        for place in places:
            for hop in place.path[-1:]:
                pairs = zip(hop.ours, hop.theirs, strict=True)
                self._roles |= {ours.role for ours, theirs in pairs if theirs is place.column}

    @property
    def is_key(self) -> bool:
        return any({one.role for one in key} <= self._roles for key in self.table.keys)

    def settles(self, place: Place) -> bool:
        return place.column.role in self._roles or self.is_key or self._fixes_a_join(place.path)

    def _fixes_a_join(self, path: Path) -> bool:
        return any({one.role for one in self._unscoped(hop.ours)} <= self._roles for hop in path)
