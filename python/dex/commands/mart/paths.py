"""Chains of joins that cannot repeat the rows of the table that they start from."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

from dex.commands.mart.claims import Claim, Columns
from dex.commands.mart.tables import Column, Table
from dex.project.conventions.layers import LAYERS
from dex.sql.tree import Origin

MOST_JOINS = 4
MOST_INFERRED_JOINS = 3


class Basis(IntEnum):
    """Why two tables are taken to join, the surest first."""

    DECLARED = 0
    REQUEST = 1
    PROJECT_SQL = 2
    NAMES = 3


@dataclass(frozen=True, eq=False)
class Hop:
    """`ours` equal `theirs`, which are a key of their table if the `claims` hold."""

    ours: Columns
    theirs: Columns
    is_same_rows: bool  # it leads to more columns of the same thing, such as from an order to its totals
    basis: Basis = Basis.DECLARED
    is_reverse: bool = False  # it leads from a key to a foreign key, which is seldom unique
    claims: tuple[Claim, ...] = ()
    scopes: Columns = ()  # the last of `ours`, which many joins share, such as a tenant

    @property
    def key_columns(self) -> Columns:
        """Those of `ours` that tell it from other joins."""
        return tuple(one for one in self.ours if one not in self.scopes)

    @property
    def table(self) -> Table:
        return self.theirs[0].table

    def __str__(self) -> str:
        return " and ".join(f"{ours} = {theirs}" for ours, theirs in zip(self.ours, self.theirs, strict=True))


Path = tuple[Hop, ...]


@dataclass(frozen=True)
class Place:
    """A column, as it is reached from some table."""

    path: Path
    column: Column

    @property
    def needs(self) -> list[Column]:
        """The columns that staging has yet to select."""
        join_columns = [one for hop in self.path for one in (*hop.ours, *hop.theirs)]
        return [one for one in (self.column, *join_columns) if one.raw]

    @property
    def claims(self) -> list[Claim]:
        return [one for hop in self.path for one in hop.claims]

    @property
    def basis(self) -> Basis:
        """That of its least sure join."""
        return max((hop.basis for hop in self.path), default=Basis.DECLARED)

    @property
    def is_inferred(self) -> bool:
        return self.basis is not Basis.DECLARED

    @property
    def follows_a_declared_relationship(self) -> bool:
        return not self.is_inferred and any(hop.ours[0].root != hop.theirs[0].root for hop in self.path)

    @property
    def reversals(self) -> int:
        return sum(hop.is_reverse for hop in self.path)

    @property
    def foreign_keys(self) -> Columns:
        """They say in what capacity the last table is meant."""
        return tuple(hop.ours[0] for hop in self.path if not hop.is_same_rows)

    @property
    def roles(self) -> tuple[Origin, ...]:
        return tuple(one.role for one in self.foreign_keys)

    @property
    def cost(self) -> tuple[int, ...]:
        """Of two ways to one field, the cheaper loses fewer matches, is surer, shorter, and more refined."""
        tables = [hop.table for hop in self.path]
        return (
            bool(self.needs),
            self.reversals,
            sum(bool(one.staged_by) for one in tables),
            sum(one.narrowings for one in tables),
            self.basis,
            len(self.path),
            sum(len(hop.claims) for hop in self.path),
            -sum(LAYERS.index(one.layer) for one in tables),
            -sum(one.depth for one in tables),
        )


def paths_from(start: Table, hops_from: Callable[[Table], Iterable[Hop]]) -> dict[Table, list[Path]]:
    """The best path to each table in each role, along declared joins and along any."""
    found: dict[Table, list[Path]] = defaultdict(list, {start: [()]})
    seen: set[tuple[Table, tuple[Origin, ...], bool]] = {(start, (), False)}
    order = itertools.count()
    queue: list[tuple[tuple[int, ...], int, Place]] = []

    def extend(path: Path, table: Table) -> None:
        for hop in hops_from(table):
            if is_worth_following(path, hop):
                place = Place((*path, hop), hop.theirs[0])
                if state_of(place) not in seen:
                    heapq.heappush(queue, (place.cost, next(order), place))

    extend((), start)
    while queue:
        place = heapq.heappop(queue)[2]
        if state_of(place) not in seen:
            seen.add(state_of(place))
            found[place.column.table].append(place.path)
            if leads_on(place):
                extend(place.path, place.column.table)
    return found


def state_of(place: Place) -> tuple[Table, tuple[Origin, ...], bool]:
    return place.column.table, place.roles, place.is_inferred


def leads_on(place: Place) -> bool:
    """An inferred path ends at a table whose own SQL may repeat the key that it is joined on."""
    if not place.is_inferred:
        return len(place.path) < MOST_JOINS
    last = place.path[-1]
    is_doubtful = last.is_reverse or (last.claims and last.theirs[0].may_repeat)
    return len(place.path) < MOST_INFERRED_JOINS and not is_doubtful


def is_worth_following(path: Path, hop: Hop) -> bool:
    """Past its first join, an inferred path follows only foreign keys that belong to the table that it has reached."""
    if not path or all(one.basis is Basis.DECLARED for one in (*path, hop)):
        return True
    is_same_key = hop.ours[0] is path[-1].theirs[0]
    repeats_a_role = any(one.ours[0].role == hop.ours[0].role for one in path)
    changes_key_twice = hop.is_same_rows and any(one.is_same_rows for one in path)
    return not (is_same_key or repeats_a_role or changes_key_twice or hop.is_reverse or hop.ours[0].is_borrowed)
