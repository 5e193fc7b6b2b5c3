"""The schemas that hold a review's tables, and that are dropped when it ends."""

import itertools
import re
import secrets
from collections.abc import Callable, Iterable, Sequence

from sqlglot import Dialect, TokenType
from sqlglot.errors import SqlglotError

from dex.commands.review.sides import Side, Table, place_of
from dex.cost.estimates import Line
from dex.cost.gate import admit
from dex.dbt_bridge.compat.scratch import Place, names_of
from dex.dbt_bridge.seeds import seed_into
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations import review
from dex.operations.survey import Survey

PREFIX = "dex_review_"
# Functions that read the table that a string names.
TABLE_BY_NAME = ("query", "query_table", "identifier")


class NeedsConfirmation(Exception):
    """The first scan was about to run, and the cost gate has an offer in place of leave."""


class Scratch:
    """A table keeps its node's name, since SQL may qualify a column by it. So each real schema gets its own."""

    def __init__(self, session: Session, survey: Survey, price: Callable[[], Iterable[Line]]) -> None:
        self._session = session
        self._survey = survey
        self._price = price
        # Two reviews may run in one warehouse at once.
        self._prefix = f"{PREFIX}{secrets.token_hex(4)}_"
        self._database: str | None = None
        self._is_open = False
        self._numbers = itertools.count()
        self._schemas: dict[tuple[str, str | None, str], str] = {}
        self._schemas_as_sql: dict[str, str] = {}

    def open(self) -> None:
        """Nothing is priced until this is first called, so a branch that needs no rows needs no confirmation."""
        if self._is_open:
            return
        self._database = review.open_scratch(self._session)
        if not admit(self._session, "review", self._price):
            raise NeedsConfirmation
        self._session.before_closing.callback(self._drop)
        self._is_open = True

    def create(self, side: Side, id: str, sql: str, header: Sequence[str] = (), variant: str = "") -> Table:
        """A table of this SELECT's rows. A node can have one for each side and `variant`."""
        table = self._table_for(side, id, variant)
        review.create_table(self._session, side.survey, table.sql, sql, header)
        if header:
            # What a header sets must not reach the next model.
            self._session.disconnect()
        return table

    def load(self, side: Side, id: str) -> Table:
        table = self._table_for(side, id, "")
        side.enter()
        seed_into(self._session, side.nodes[id], table.place)
        return table

    def literals(self, side: Side, expressions: Sequence[str]) -> list[str]:
        """Each expression's present value, as a literal of its type."""
        self.open()
        schema_sql = self._schemas_as_sql[self._schema(("values", None, ""))]
        name = f"{schema_sql}.values_{next(self._numbers)}"
        items = ", ".join(f"{one} as value_{position}" for position, one in enumerate(expressions))
        review.create_table(self._session, side.survey, name, f"select {items}")
        columns = review.table_columns(self._session, side.survey, schema_sql, name)
        return review.literals_of_row(self._session, side.survey, name, columns)

    def with_real_names(self, text: str) -> str:
        if self._prefix not in text.lower():
            return text
        real = {schema: place for place, schema in self._schemas.items()}

        def restored(found: re.Match[str]) -> str:
            _, database, schema = real[found["schema"]]
            return f"{database}{found['dot']}{schema}" if found["dot"] and database else schema

        in_database = rf"{re.escape(self._database or PREFIX)}(?P<dot>[\"`]?\.[\"`]?)"
        return re.sub(rf"(?:{in_database})?(?P<schema>{'|'.join(real)})(?!\d)", restored, text)

    def fully_named(self, sql: str) -> str:
        """SQL may leave out a parent's database, which is not always the one that holds the scratch schemas."""
        if not self._database or self._database == self._session.adapter.config.credentials.database:
            return sql
        bare_schema = rf"(?i)(?<![.\w\"`])[\"`]?{self._prefix}\d+[\"`]?\."
        return re.sub(bare_schema, lambda found: f"{self._database}.{found[0]}", sql)

    def with_real_names_in_strings(self, sql: str) -> str:
        """`dbt_utils.union_relations`, for one, writes each relation's name into the rows."""
        if not re.search(rf"(?i)'[^'\n]*{self._prefix}", sql):
            return sql
        try:
            tokens = Dialect.get_or_raise(self._session.warehouse.dialect).tokenize(sql)
        except SqlglotError:
            return sql
        for position, token in reversed(list(enumerate(tokens))):
            names_a_table = any(one.text.lower() in TABLE_BY_NAME for one in tokens[max(position - 3, 0) : position])
            if token.token_type == TokenType.STRING and not names_a_table:
                end = token.end + 1
                sql = sql[: token.start] + self.with_real_names(sql[token.start : end]) + sql[end:]
        return sql

    def _table_for(self, side: Side, id: str, variant: str) -> Table:
        self.open()
        node = side.nodes[id]
        real = place_of(node)
        schema = self._schema((side.name + variant, real.database, real.schema))
        place = Place(self._database, schema, real.name)
        return Table(place, *names_of(self._session.adapter, node, place))

    def _schema(self, purpose: tuple[str, str | None, str]) -> str:
        if purpose not in self._schemas:
            name = self._as_stored(f"{self._prefix}{next(self._numbers)}")
            self._schemas[purpose] = name
            try:
                self._schemas_as_sql[name] = review.create_schema(self._session, self._survey, self._database, name)
            except DexError as error:
                del self._schemas[purpose]
                raise DexError("prerequisite", f"A review needs leave to create a scratch schema. {error}") from None
        return self._schemas[purpose]

    def _as_stored(self, name: str) -> str:
        """In the case that means the same with quotes and without."""
        return name.upper() if self._session.warehouse.upper_cases_names else name

    def _drop(self) -> None:
        self._session.disconnect()
        for schema in self._schemas.values():
            try:
                review.drop_schema(self._session, self._survey, self._database, schema)
            except DexError as error:
                self._session.project.cost_summary.warnings.append(f"Drop the scratch schema {schema}. {error}")
