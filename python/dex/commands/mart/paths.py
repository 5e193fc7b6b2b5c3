"""Where a field is, as seen from one table: in it, or along joins that cannot repeat its rows."""

import difflib
import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from dex.commands.mart.expressions import Mention
from dex.commands.mart.tables import Catalogue, Column, Table
from dex.errors import DexError
from dex.project.conventions.layers import LAYERS
from dex.sql.tree import Origin

MOST_JOINS = 4
# For a missing field, names are suggested by their likeness from 0 to 1, to which sharing a word adds.
MOST_SUGGESTIONS = 5
LEAST_LIKENESS = 0.55
SHARED_WORD_BONUS = 0.3


@dataclass(frozen=True)
class Hop:
    """`ours` equal `theirs`, which are a key of their table."""

    ours: tuple[Column, ...]
    theirs: tuple[Column, ...]

    @property
    def table(self) -> Table:
        return self.theirs[0].table

    @property
    def is_same_rows(self) -> bool:
        return any(set(key) <= set(self.ours) for key in self.ours[0].table.keys)


Path = tuple[Hop, ...]


@dataclass(frozen=True)
class Place:
    path: Path
    column: Column

    @property
    def needs(self) -> list[Column]:
        """The columns that staging has yet to select."""
        join_columns = [one for hop in self.path for one in (*hop.ours, *hop.theirs)]
        return [one for one in (self.column, *join_columns) if one.raw]

    @property
    def cost(self) -> tuple[int, ...]:
        return (bool(self.needs), *cost_of(self.path))


def foreign_keys(path: Path) -> tuple[Column, ...]:
    """They say in what capacity the last table is meant."""
    return tuple(hop.ours[0] for hop in path if not hop.is_same_rows)


def cost_of(path: Path) -> tuple[int, ...]:
    tables = [hop.table for hop in path]
    return (
        sum(one.narrowings for one in tables),
        len(path),
        -sum(LAYERS.index(one.layer) for one in tables),
        -sum(one.depth for one in tables),
    )


class Ambiguous(DexError):
    def __init__(self, mention: Mention, candidates: Iterable[str]) -> None:
        listed = sorted(set(candidates))
        super().__init__("request", f"`{mention}` is ambiguous. Write it as one of: {', '.join(listed)}.")


class Finder:
    """It sees only the `layer` of the model that is planned, and those below."""

    def __init__(self, catalogue: Catalogue, layer: str) -> None:
        self.catalogue, self.field_of = catalogue, catalogue.field_of
        self.tables = [one for one in catalogue.tables if LAYERS.index(one.layer) <= LAYERS.index(layer)]
        self._keyed: dict[Origin, list[tuple[Column, ...]]] = defaultdict(list)
        for key in (key for table in self.tables for key in table.keys):
            self._keyed[self.field_of(key[0])].append(key)
        self._paths: dict[Table, dict[Table, list[Path]]] = {}
        self._holders: dict[Mention, list[Column]] = {}

    def holders(self, mention: Mention) -> list[Column]:
        """The columns of that name, and those that are a copy of a raw column of that name."""
        if mention not in self._holders:
            every = [*self.tables, *(one for one in self.catalogue.by_key.values() if one.layer == "raw")]
            own = [one for one in every if one.name.lower() == mention.qualifier]
            named = [one.columns[mention.name] for one in own or every if mention.name in one.columns]
            found = [one for one in named if one.table.layer != "raw"]
            # Once a model has the name, it no longer means the raw column that the model cleaned.
            cleaned = {one.table.raw for one in found if not one.raw}
            roots = {one.root for one in named if one.table.layer == "raw" and one.table not in cleaned}
            copies = (one for table in self.tables for one in table.columns.values() if one.root in roots)
            is_known = not mention.qualifier or own or any(mention.qualifier in one.columns for one in self.tables)
            self._holders[mention] = list(dict.fromkeys([*found, *copies])) if is_known else []
        return self._holders[mention]

    def nearest(self, mention: Mention) -> list[str]:
        columns = {
            name: one
            for table in sorted(self.tables, key=lambda one: (bool(one.node), one.depth))
            for name, one in table.columns.items()
        }
        words = set(mention.name.split("_"))

        def likeness(name: str) -> float:
            bonus = SHARED_WORD_BONUS if words & set(name.split("_")) else 0
            return difflib.SequenceMatcher(None, name, mention.name).ratio() + bonus

        closest = sorted(columns, key=likeness, reverse=True)[:MOST_SUGGESTIONS]
        return [str(columns[name]) for name in closest if likeness(name) > LEAST_LIKENESS]

    def reachable(self, start: Table, mention: Mention) -> list[Place]:
        paths = self._paths_from(start)
        return [Place(path, one) for one in self.holders(mention) for path in paths.get(one.table, [])]

    def places(self, start: Table, mention: Mention, keep: Callable[[Place], bool] | None = None) -> list[Place]:
        """Every way from a table to the one field that is meant, the best first."""
        found = list(filter(keep, self.reachable(start, mention)))
        if mention.qualifier and not any(
            mention.qualifier in (one.column.table.name.lower(), one.column.root[0].rpartition(".")[2]) for one in found
        ):
            found = [
                one
                for one in found
                if any(key.name.lower() == mention.qualifier for hop in one.path for key in hop.ours)
            ]
        fewest = min((self._loops(start, one.path) for one in found), default=0)
        found = preferred([one for one in found if self._loops(start, one.path) == fewest], mention)
        found.sort(key=lambda one: one.cost)
        self.require_one_field(found, mention)
        self._require_one_role(found, mention)
        return found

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

    def require_one_field(self, places: list[Place], mention: Mention) -> None:
        if len(best := {self.field_of(one.column): one.column for one in reversed(places)}) > 1:
            raise Ambiguous(mention, map(str, best.values()))

    def _require_one_role(self, places: list[Place], mention: Mention) -> None:
        """A model may have copied a column from part of the way, so a chain of keys that ends another is the same."""
        chains = {}
        for one in places:
            keys = foreign_keys(one.path)
            if self.field_of(one.column) != one.column.root:
                keys = (*keys, one.column)
            chains[tuple(key.root for key in keys)] = keys
        whole = [
            keys
            for roots, keys in chains.items()
            if not any(other != roots and other[len(other) - len(roots) :] == roots for other in chains)
        ]
        if len(whole) > 1 and foreign_keys(places[0].path):
            shared = set.intersection(*({key.root for key in keys} for keys in whole))
            raise Ambiguous(
                mention, (f"{key.name}.{mention.name}" for keys in whole for key in keys if key.root not in shared)
            )

    def _paths_from(self, start: Table) -> dict[Table, list[Path]]:
        """The best path to each table, in each role."""
        if start not in self._paths:
            found = defaultdict(list)
            seen = set()
            order = itertools.count()
            queue: list[tuple[tuple[int, ...], int, Path]] = [((), next(order), ())]
            while queue:
                path = heapq.heappop(queue)[2]
                table = path[-1].table if path else start
                if (state := (table, tuple(one.root for one in foreign_keys(path)))) not in seen:
                    seen.add(state)
                    found[table].append(path)
                    for hop in self._hops(table) if len(path) < MOST_JOINS else ():
                        cost = Place((*path, hop), hop.theirs[0]).cost
                        heapq.heappush(queue, (cost, next(order), (*path, hop)))
            self._paths[start] = found
        return self._paths[start]

    def _hops(self, table: Table) -> Iterator[Hop]:
        fields = defaultdict(list)
        for column in table.columns.values():
            fields[self.field_of(column)].append(column)
        for key in (key for one in list(fields) for key in self._keyed.get(one, [])):
            for ours in itertools.product(*(fields.get(self.field_of(one), []) for one in key)):
                if ours != key:
                    yield Hop(ours, key)


def preferred(places: list[Place], mention: Mention) -> list[Place]:
    """What a model calls by the name, before a raw column that goes by another or is not selected."""

    def is_plainly_meant(one: Place) -> bool:
        is_own_new_column = not one.path and not one.column.table.node
        return is_own_new_column or (one.column.name.lower() == mention.name and not one.column.raw)

    return [one for one in places if is_plainly_meant(one)] or places
