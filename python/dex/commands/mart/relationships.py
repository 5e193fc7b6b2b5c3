"""The joins that lead from a table to one row of another: declared, or inferred from the project's SQL and names."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dex.commands.mart.claims import Claim, Columns, Matches, Unique
from dex.commands.mart.expressions import NUMBERS
from dex.commands.mart.identities import KEY_SUFFIXES, Identities, entity_names
from dex.commands.mart.paths import Basis, Hop
from dex.commands.mart.tables import Catalogue, Column, Table
from dex.sql.tree import Origin

# Where a name only resembles a key's, this share of the rows must find their parent.
LEAST_MATCHED_SHARE = 0.5

Pair = tuple[Column, Column]
Roots = tuple[Origin, ...]


@dataclass(frozen=True)
class Edge:
    """Any copies of `ours` may be joined to copies of `theirs` that are unique in their table."""

    ours: Roots
    theirs: Roots
    basis: Basis
    is_reverse: bool = False
    least_share: float | None = None  # of matched rows, if the join needs that evidence


class Relationships:
    """`stated` are the request's own joins, and `roles` the names that it uses as foreign keys."""

    def __init__(self, catalogue: Catalogue, tables: list[Table], stated: list[list[Pair]], roles: set[str]) -> None:
        self.catalogue = catalogue
        self.identities = Identities(catalogue)
        self._keys: dict[Origin, list[Columns]] = defaultdict(list)
        self._copies: dict[Origin, list[Column]] = defaultdict(list)
        for table in tables:
            for key in table.keys:
                self._keys[catalogue.field_of(key[0])].append(key)
            for column in table.columns.values():
                if not column.raw:
                    self._copies[column.root].append(column)
        self._edges: dict[Origin, dict[tuple[Roots, Roots], Edge]] = defaultdict(dict)
        self._hops: dict[Table, list[Hop]] = {}

        # Of two edges between the same columns, the first stands.
        for pairs in stated:
            self._add_join(pairs, Basis.REQUEST)
        for root in self.identities.roots:
            self._add(Edge((root,), (root,), Basis.PROJECT_SQL))
        for pair in catalogue.foreign_keys:
            self._add_join([pair], Basis.PROJECT_SQL)
        for pairs in self._written_joins():
            self._add_join(pairs, Basis.PROJECT_SQL)
        self._add_namesakes()
        self._add_roles(roles)

    def hops_from(self, table: Table) -> list[Hop]:
        if table not in self._hops:
            declared = list(self._declared_hops(table))
            known = {(one.ours, one.theirs) for one in declared}
            inferred = [one for one in self._inferred_hops(table) if (one.ours, one.theirs) not in known]
            self._hops[table] = declared + inferred
        return self._hops[table]

    def _add(self, edge: Edge) -> None:
        self._edges[edge.ours[0]].setdefault((edge.ours, edge.theirs), edge)

    def _written_joins(self) -> Iterator[list[Pair]]:
        column_at = self.catalogue.column_at
        for table in self.catalogue.by_key.values():
            for link in table.flow["links"] if table.flow else []:
                found = [(column_at(ours), column_at(theirs)) for ours, theirs in link["pairs"]]
                pairs = [(ours, theirs) for ours, theirs in found if ours and theirs]
                keys = [one for one in pairs if one[1].name.lower() not in self.identities.scopes]
                is_one_join = len({one.table for one, _ in keys}) == len({one.table for _, one in keys}) == 1
                if link["is_plain"] and len(pairs) == len(found) and is_one_join:
                    yield keys

    def _add_join(self, pairs: list[Pair], basis: Basis) -> None:
        """A join leads towards the side that identifies its rows or, if neither does, as it was written."""
        ours = tuple(one.root for one, _ in pairs)
        theirs = tuple(one.root for _, one in pairs)
        ours_identify, theirs_identify = (self.identities.roots.issuperset(one) for one in (ours, theirs))
        self._add(Edge(ours, theirs, basis, is_reverse=ours_identify and not theirs_identify))
        self._add(Edge(theirs, ours, basis, is_reverse=not ours_identify))

    def _add_namesakes(self) -> None:
        """`customer_id` and `billing_customer_id` may refer to the column that identifies customers."""
        keys: dict[str, set[Origin]] = defaultdict(set)
        for key in self.identities.columns:
            name = key.name.lower()
            for one in [f"{entity}_id" for entity in entity_names(key.table)] if name == "id" else [name]:
                keys[one].add(key.root)
        # An exact name comes first, since it needs less evidence.
        for column in sorted(itertools.chain(*self._copies.values()), key=lambda one: one.name.lower() not in keys):
            words = column.name.lower().split("_")
            endings = ("_".join(words[start:]) for start in range(len(words)))
            name = next((one for one in endings if one in keys), "")
            is_exact = name == column.name.lower() and name.endswith(KEY_SUFFIXES)
            for root in sorted(keys.get(name, ())):
                self._add(
                    Edge((column.root,), (root,), Basis.NAMES, least_share=0 if is_exact else LEAST_MATCHED_SHARE)
                )

    def _add_roles(self, roles: set[str]) -> None:
        """A column that the request calls a foreign key, and that leads nowhere, may refer to any table's rows."""
        roots = {one.root for one in itertools.chain(*self._copies.values()) if one.name.lower() in roles}
        for ours in sorted(one for one in roots if not self._edges[one]):
            for theirs in sorted(self.identities.roots):
                self._add(Edge((ours,), (theirs,), Basis.NAMES, least_share=LEAST_MATCHED_SHARE))

    def _declared_hops(self, table: Table) -> Iterator[Hop]:
        field_of = self.catalogue.field_of
        columns = defaultdict(list)
        for column in table.columns.values():
            columns[field_of(column)].append(column)
        for key in (key for field in columns for key in self._keys.get(field, [])):
            for ours in itertools.product(*(columns.get(field_of(one), []) for one in key)):
                if ours != key:
                    our_key, their_key = self._scopes_last(ours, key)
                    yield Hop(our_key, their_key, is_same_rows=has_key(ours), scopes=self._scopes_in(our_key))

    def _scopes_in(self, key: Columns) -> Columns:
        return tuple(one for one in key if one not in self.identities.unscoped(key))

    def _scopes_last(self, ours: Columns, theirs: Columns) -> tuple[Columns, Columns]:
        """A join is known by its first column, which a tenant must not be."""
        scopes = self._scopes_in(ours)
        pairs = sorted(zip(ours, theirs, strict=True), key=lambda pair: pair[0] in scopes)
        return tuple(one for one, _ in pairs), tuple(one for _, one in pairs)

    def _inferred_hops(self, table: Table) -> Iterator[Hop]:
        for root in dict.fromkeys(one.root for one in table.columns.values()):
            for edge in self._edges[root].values():
                targets = dict.fromkeys(one.table for one in self._copies[edge.theirs[0]])
                for ours, target in itertools.product(self._copies_in(table, edge.ours), targets):
                    for theirs in self._copies_in(target, edge.theirs):
                        if hop := self._hop(edge, ours, theirs):
                            yield hop

    def _copies_in(self, table: Table, roots: Roots) -> Iterable[Columns]:
        return itertools.product(*([one for one in self._copies[root] if one.table is table] for root in roots))

    def _hop(self, edge: Edge, ours: Columns, theirs: Columns) -> Hop | None:
        if ours == theirs or (edge.basis is Basis.NAMES and not is_comparable(ours[0], theirs[0])):
            return None
        ours, theirs = self._scopes_last(ours, theirs)
        is_own_key = all(map(self.identities.is_own, ours))
        for name in sorted(self.identities.scopes):
            our_scope, their_scope = ours[0].table.columns.get(name), theirs[0].table.columns.get(name)
            if our_scope and their_scope and not (our_scope.raw or their_scope.raw) and their_scope not in theirs:
                ours, theirs = (*ours, our_scope), (*theirs, their_scope)
        claims: list[Claim] = []
        if not has_key(theirs):
            is_part_of_a_key = any(set(theirs) < set(key) for key in theirs[0].table.keys)
            if theirs[0].is_borrowed or is_part_of_a_key:
                return None
            claims.append(Unique(theirs))
        if edge.least_share is not None:
            claims.append(Matches(ours, theirs, edge.least_share))
        is_reverse = edge.is_reverse and not has_key(theirs)
        is_same_rows = is_own_key or has_key(ours)
        return Hop(ours, theirs, is_same_rows, edge.basis, is_reverse, tuple(claims), self._scopes_in(ours))


def has_key(columns: Columns) -> bool:
    return any(set(key) <= set(columns) for key in columns[0].table.keys)


def is_comparable(ours: Column, theirs: Column) -> bool:
    return ours.family == theirs.family or (ours.family in NUMBERS and theirs.family in NUMBERS)
