"""Where a field is, as seen from one table: in it, or along joins that cannot repeat its rows."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from dex.commands.mart.choices import Ambiguous, Option, keep_least
from dex.commands.mart.claims import Evidence
from dex.commands.mart.expressions import Mention
from dex.commands.mart.names import Names
from dex.commands.mart.paths import Hop, Path, Place, paths_from
from dex.commands.mart.relationships import Relationships
from dex.commands.mart.tables import Table
from dex.sql.tree import Origin

# SQL has room for this many names before a column's.
MOST_WRITTEN_STEPS = 3

Chain = tuple[Origin, ...]


class Finder:
    """It follows the joins that the evidence allows when it is made. `via` is the request's own."""

    def __init__(self, names: Names, relationships: Relationships, evidence: Evidence, via: Sequence[str]) -> None:
        self.names = names
        self.identities = relationships.identities
        self.evidence = evidence
        self.field_of = names.catalogue.field_of
        self._relationships = relationships
        self._via = via
        self._hops: dict[Table, list[Hop]] = {}
        self._paths: dict[Table, dict[Table, list[Path]]] = {}

    def reachable(self, start: Table, mention: Mention) -> list[Place]:
        if start not in self._paths:
            self._paths[start] = paths_from(start, self._hops_from)
        paths = self._paths[start]
        return [Place(path, one) for one in self.names.holders(mention) for path in paths.get(one.table, [])]

    def own(self, table: Table, mention: Mention) -> list[Place]:
        if self.names.steps_of(mention):
            return []
        return preferred([Place((), one) for one in self.names.holders(mention) if one.table is table], mention)

    def place(
        self, start: Table, mention: Mention, is_named: bool, keep: Callable[[Place], bool] | None = None
    ) -> Place | None:
        """The best way to the one field that is meant. Where the request names the table, its own column is meant."""
        own = list(filter(keep, self.own(start, mention)))
        if own and is_named and not mention.via:
            return own[0]
        found = self._likeliest(start, mention, keep)
        self.require_one_field(found, mention)
        if len(rivals := self._rivals(found)) > 1:
            options = [one for rival in rivals if (one := self._option_for(rival, start, mention, keep))]
            raise Ambiguous(str(mention), options, (claim for one in found for claim in one.claims))
        return found[0] if found else None

    def _likeliest(self, start: Table, mention: Mention, keep: Callable[[Place], bool] | None) -> list[Place]:
        """The places that it may mean, the cheapest first."""
        own = list(filter(keep, self.own(start, mention)))
        steps = self.names.steps_of(mention)
        found = [one for one in filter(keep, self.reachable(start, mention)) if all(passes(one, by) for by in steps)]
        for via in [*mention.via, *([] if own else self._via)]:
            found = [one for one in found if passes(one, via)] or found

        if any(one in found and one.column.name.lower() == mention.name and not one.needs for one in own):
            # Only a declared relationship puts another table's field on a par with the table's own.
            found = [one for one in found if not one.path or one.follows_a_declared_relationship]
        found = keep_least(found, lambda one: one.is_inferred)
        found = keep_least(found, lambda one: one.reversals)
        found = keep_least(found, lambda one: self._loops(start, one.path))
        found = preferred(found, mention)
        if any(one.is_inferred for one in found):
            found = [one for one in found if not any(self._is_nearer(other, one) for other in found)]
        found.sort(key=lambda one: one.cost)
        if steps and len(self._rivals(found)) > 1:
            # A path that is written in full comes before a longer one through the same keys.
            return [one for one in found if [key.name.lower() for key in one.foreign_keys] == steps] or found
        return found

    def require_one_field(self, places: list[Place], mention: Mention) -> None:
        best = {self.field_of(one.column): one for one in reversed(places)}
        if len(best) > 1:
            steps = self.names.steps_of(mention)
            options = [option(".".join([*steps, str(one.column)]), None, one) for one in best.values()]
            raise Ambiguous(str(mention), options, (claim for one in places for claim in one.claims))

    def _hops_from(self, table: Table) -> list[Hop]:
        if table not in self._hops:
            hops = self._relationships.hops_from(table)
            self._hops[table] = [one for one in hops if self.evidence.may_hold(one.claims)]
        return self._hops[table]

    def _is_nearer(self, one: Place, other: Place) -> bool:
        """Whether `other` is no rival to `one`: it lies beyond it, takes a detour, or is less well founded."""
        is_same_field = self.field_of(one.column) == self.field_of(other.column)
        if one.roles == other.roles:
            return not is_same_field and directness(one) < directness(other)
        if is_same_field:
            is_shortcut = is_among(stops(one)[:-1], stops(other)[:-1])
            return len(one.roles) < len(other.roles) and (is_shortcut or one.basis < other.basis)
        return one.roles == other.roles[: len(one.roles)]

    def _loops(self, start: Table, path: Path) -> int:
        """How often a path comes back to a kind of row that it has seen, as from an account to its parent."""
        seen = [{self.field_of(one) for one in key} for key in start.keys]
        count = 0
        for hop in (one for one in path if not one.is_same_rows):
            key = {self.field_of(one) for one in hop.theirs}
            if key in seen:
                count += 1
            seen.append(key)
        return count

    def _chain(self, place: Place) -> Chain:
        is_foreign_key = self.field_of(place.column) != place.column.root
        return (*place.roles, place.column.role) if is_foreign_key else place.roles

    def _rivals(self, places: list[Place]) -> list[Place]:
        """A model may have copied a column from part of the way, so a chain of keys that ends another is the same."""
        if not places or not places[0].foreign_keys:
            return places[:1]
        best = {self._chain(one): one for one in reversed(places)}
        return [one for chain, one in best.items() if not any(other != chain and ends(other, chain) for other in best)]

    def _option_for(
        self, place: Place, start: Table, mention: Mention, keep: Callable[[Place], bool] | None
    ) -> Option | None:
        """The shortest way to ask for it. Each is tried first, so that an option never leads to the same question."""

        def settles(trial: Mention) -> bool:
            found = self._likeliest(start, trial, keep)
            is_the_field = {self.field_of(one.column) for one in found} == {self.field_of(place.column)}
            return is_the_field and list(map(self._chain, self._rivals(found))) == [self._chain(place)]

        given = self.names.steps_of(mention)
        for steps in spellings(place, given):
            if settles(written := replace(mention, leading=steps[:-1], qualifier=steps[-1])):
                # A `via` is offered only where it would not take the place of one that was given.
                added = [] if mention.via or self._via else [one for one in steps if one not in given]
                via = next((one for one in added if settles(replace(mention, via=(one,)))), None)
                return option(str(written), via, place)
        return None


def spellings(place: Place, given: list[str]) -> Iterator[tuple[str, ...]]:
    """The ways to write its path that keep the `given` steps: by keys alone, then with models, the shortest first."""
    keys = [key.name for key in place.foreign_keys]
    with_models = [name for hop in place.path for name in (*(key.name for key in hop.key_columns), hop.table.name)]
    for names, count in itertools.product((keys, with_models), range(1, MOST_WRITTEN_STEPS + 1)):
        for steps in itertools.combinations(map(str.lower, names), count):
            if set(given) <= set(steps):
                yield steps


def option(text: str, via: str | None, place: Place) -> Option:
    return {"write": text, "via": via, "joins": [str(hop) for hop in place.path]}


def passes(place: Place, via: str) -> bool:
    """Whether a join of the path is on this foreign key, or leads to this model."""
    names = {name for hop in place.path for key in hop.key_columns for name in (key.name, str(key))}
    names |= {hop.table.name for hop in place.path}
    return not {via, f"{via}_id"}.isdisjoint(map(str.lower, names))


def preferred(places: list[Place], mention: Mention) -> list[Place]:
    """What a model calls by the name, before a raw column that goes by another or is not selected."""

    def is_plainly_meant(one: Place) -> bool:
        is_own_new_column = not one.path and not one.column.table.node
        return is_own_new_column or (one.column.name.lower() == mention.name and not one.column.raw)

    return [one for one in places if is_plainly_meant(one)] or places


def directness(place: Place) -> tuple[int, ...]:
    return (place.column.table.is_unrefined, place.basis, place.column.is_borrowed)


def stops(place: Place) -> list[Origin]:
    """The kinds of row that a path visits."""
    return [hop.theirs[0].root for hop in place.path if not hop.is_same_rows]


def is_among(few: list[Origin], many: list[Origin]) -> bool:
    """Whether they come in the same order there."""
    remaining = iter(many)
    return all(one in remaining for one in few)


def ends(chain: Chain, ending: Chain) -> bool:
    return chain[len(chain) - len(ending) :] == ending
