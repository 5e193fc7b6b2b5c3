"""Whether a table holds each value of a column once, where its SQL and its tests leave that open."""

from collections.abc import Iterator

from dex.commands.mart.claims import Claim, Columns, Evidence, SameRowCount, Unique, in_words
from dex.commands.mart.identities import Identities
from dex.commands.mart.tables import Column, Table
from dex.sql.row_flow import Link

Proof = tuple[Claim, ...]


class Repeats:
    def __init__(self, identities: Identities, evidence: Evidence) -> None:
        self.catalogue = identities.catalogue
        self.identities = identities
        self.evidence = evidence

    def is_possible(self, column: Column) -> bool:
        is_key = (column,) in column.table.keys
        return not is_key and (column.may_repeat or self._is_foreign_key(column))

    def proof_of_once(self, column: Column) -> Proof | None:
        """Claims that may hold, and would show that no value is there twice. None if there are none."""
        if not self.is_possible(column):
            return ()
        if whole := self._first_likely(self._proofs_by_own_key(column)):
            return whole
        steps = [self._first_likely(self._proofs_of_step(one)) for one in column.lineage if one.may_repeat_original]
        if self._is_foreign_key(column) or not all(steps):
            return None
        return tuple(claim for proof in steps for claim in proof or ())

    def is_proven_once(self, column: Column) -> bool:
        """It counts until that is decided, where the session may scan."""
        while (proof := self.proof_of_once(column)) is not None:
            if all(map(self.evidence.verdict, proof)):
                return True
            self.evidence.count(proof)
        return False

    def harm(self, column: Column) -> str:
        """What aggregating a column with no proof does, and why."""
        doubtful = (one for one in column.lineage if one.may_repeat_original)
        step = next((one for one in doubtful if not self._first_likely(self._proofs_of_step(one))), column)
        claims = [one for proof in (*self._proofs_by_own_key(column), *self._proofs_of_step(step)) for one in proof]
        if refuted := [one for one in claims if self.evidence.verdict(one) is False]:
            counts = self.evidence.says(refuted[0])
            return f"would count a value more than once, since {column.table.name} repeats it: {counts}"
        return f"may count a value more than once, since {self._cause(step)}"

    def _cause(self, step: Column) -> str:
        table = step.table
        if not step.original or not step.may_repeat_original:
            return f"{step} is a foreign key with no `unique` test"
        if step.is_joined:
            ours = next(self._keys_of_joined(step), None)
            test = f"no `unique` test covers {in_words(ours)}" if ours else "no test says that each row matches another"
            return f"{table.name} takes it from a join to {step.original.table.name}, and {test}"
        if not table.open_joins:
            return f"{table.name} regroups the rows of {step.original.table.name}"
        link = table.open_joins[0]
        if theirs := self._joined_columns(link):
            return f"{table.name} joins {theirs[0].table.name}, and no `unique` test covers {in_words(theirs)}"
        return f"{table.name} joins {link['name']}, and no `unique` test covers a key of {table.name}"

    def _is_foreign_key(self, column: Column) -> bool:
        return self.catalogue.field_of(column) != column.root

    def _first_likely(self, proofs: Iterator[Proof]) -> Proof | None:
        return next((one for one in proofs if self.evidence.may_hold(one)), None)

    def _proofs_by_own_key(self, column: Column) -> Iterator[Proof]:
        """One count can vouch for a whole chain of models: that of the first one's key, in the last."""
        if self._is_foreign_key(column):
            yield (Unique((column,)),)
            return
        steps = [one for one in column.lineage if one.may_repeat_original]
        if not steps or column.is_borrowed or any(one.table.merges_rows for one in steps):
            return
        if first := steps[-1].original:
            for key in self.identities.likely_keys(first.table):
                if copies := copies_of(key, column.table, are_joined=False):
                    yield (Unique(copies, allows_nulls=False),)

    def _proofs_of_step(self, step: Column) -> Iterator[Proof]:
        """Each would show that one model has no row of the column's previous table twice."""
        table = step.table
        if not step.original or not table.flow:
            return
        above = step.original.table
        if step.is_joined:
            yield from ((Unique(one),) for one in self._keys_of_joined(step))
            yield from self._proofs_of_children(step)
            return
        for key in self.identities.likely_keys(above):
            if copies := copies_of(key, table, are_joined=False):
                # Grouping by what is no key would merge values, which the counts of the result cannot show.
                is_key = (Unique(key, allows_nulls=False),) if table.merges_rows and key not in above.keys else ()
                yield (Unique(copies, allows_nulls=False), *is_key)
        if table.merges_rows or table.flow["splits_rows"]:
            return
        if not table.flow["may_drop_rows"] and all(one["pairs"] for one in table.open_joins):
            yield (SameRowCount(table, above),)
        joined = [self._joined_columns(one) for one in table.open_joins]
        if joined and all(joined):
            yield tuple(map(Unique, joined))

    def _proofs_of_children(self, step: Column) -> Iterator[Proof]:
        """In `orders left join items`, an item is there once if its order is, and no other join repeats it."""
        table, link = step.table, self._link_of(step)
        if not link or not link["on_spine"] or not table.flow or table.merges_rows or table.flow["splits_rows"]:
            return
        ours = self._own_columns(link)
        others = [self._joined_columns(one) for one in table.open_joins if one is not link]
        if ours and all(one.table is table.parent for one in ours) and all(others):
            yield tuple(map(Unique, [ours, *others]))

    def _keys_of_joined(self, step: Column) -> Iterator[Columns]:
        """The columns of a model that say which row of a joined table a value is from."""
        if not step.original or not (link := self._link_of(step)):
            return
        for key in self.identities.likely_keys(step.original.table):
            if copies := copies_of(key, step.table, are_joined=True):
                yield copies
        if copies := copies_of(self._own_columns(link), step.table, are_joined=False):
            yield copies

    def _link_of(self, step: Column) -> Link | None:
        """The join that brings the column, if only one can."""
        links = step.table.flow["links"] if step.table.flow else []
        found = [one for one in links if step.original and self._joined_table(one) is step.original.table]
        return found[0] if len(found) == 1 else None

    def _own_columns(self, link: Link) -> Columns:
        return tuple(filter(None, (self.catalogue.column_at(ours) for ours, _ in link["pairs"])))

    def _joined_table(self, link: Link) -> Table | None:
        return self.catalogue.by_key.get(link["subset_of"] or "")

    def _joined_columns(self, link: Link) -> Columns:
        """The columns whose uniqueness would keep the join from repeating a row."""
        columns = (self.catalogue.column_at(theirs) for _, theirs in link["pairs"])
        return tuple(one for one in columns if one and one.table is self._joined_table(link))


def copies_of(key: Columns, table: Table, are_joined: bool) -> Columns | None:
    """The table's copies of these columns, by way of a join or of its driving parents."""

    def is_copy(column: Column, wanted: Column) -> bool:
        chain = column.lineage
        return wanted in chain and any(one.is_joined for one in chain[: chain.index(wanted)]) == are_joined

    found = [next((one for one in table.columns.values() if is_copy(one, wanted)), None) for wanted in key]
    return tuple(filter(None, found)) if all(found) else None
