"""The schema in which the deep test works, and its tables of made-up rows."""

import secrets
from collections.abc import Mapping, Sequence
from functools import cached_property

from dex.commands.connect.capability import Absent, Failed, NotRun
from dex.dbt_bridge.session import Session
from dex.errors import DexError
from dex.operations import connect, review
from dex.operations.calls import fetch_rows, open_survey
from dex.operations.connect import MadeUpRow
from dex.operations.survey import Family, JobOptions, Relation, Survey

PREFIX = "dex_connect_"
ORDER_COLUMNS: dict[str, Family] = {"order_id": "integer", "status": "text"}
ORDERS = [(str(number), "paid" if number % 2 else "sent") for number in range(1, 21)]


def doubling_sql(table: str) -> str:
    return f"insert into {table} select * from {table}"


class Scratch:
    """It refuses a target that looks like production. Nothing is made before `create`."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.kind = connect.scratch_kind(session)
        self.database = review.open_scratch(session) if self.kind else None
        # Two tests may run in one warehouse at once.
        self.schema = self.as_stored(f"{PREFIX}{secrets.token_hex(4)}")
        self.survey: Survey = open_survey(session, self.options | {"no_warehouse": True})
        self._schema_sql: str | None = None

    @property
    def options(self) -> JobOptions:
        """For a job that sees this schema, and nothing of the project."""
        return {"called_from_python": True, "only_schemas": [(self.database, self.schema)], "scan": True}

    @property
    def sql(self) -> str:
        """The schema's name in a statement."""
        self.require_schema()
        return str(self._schema_sql)

    @property
    def exists(self) -> bool:
        return self._schema_sql is not None

    def require_schema(self) -> None:
        if not self.exists:
            raise NotRun("It needs the scratch schema.")

    def require_kind(self) -> None:
        if not self.kind:
            raise Absent("dex knows no safe place for scratch relations here, so it does not review or mutate.")

    def create(self) -> None:
        self.require_kind()
        self._schema_sql = review.create_schema(self.session, self.survey, self.database, self.schema)
        self.session.before_closing.callback(self._drop_if_left)

    def drop(self) -> None:
        review.drop_schema(self.session, self.survey, self.database, self.schema)
        self._schema_sql = None

    def select_of(self, columns: Mapping[str, Family], rows: Sequence[MadeUpRow]) -> str:
        return connect.made_up_rows_sql(self.session, self.survey, columns, rows)

    def table(self, name: str, columns: Mapping[str, Family], rows: Sequence[MadeUpRow]) -> str:
        """Makes a table, and returns its name as SQL."""
        table = f"{self.sql}.{self.session.warehouse.quote(name)}"
        connect.create_ordinary_table(self.session, self.survey, table, self.select_of(columns, rows))
        return table

    def orders_table(self, name: str) -> str:
        """A table of the plainest kind, for a capability that changes its rows."""
        return self.table(name, ORDER_COLUMNS, ORDERS)

    @cached_property
    def orders(self) -> str:
        """One that the others share."""
        return self.orders_table("orders")

    def double_rows(self, table: str) -> None:
        connect.change_scratch(self.session, self.survey, doubling_sql(table))

    def count_rows(self, table: str) -> int:
        with self.session.scanning():
            [[rows]] = fetch_rows(self.session, f"select count(*) from {table}")
        return int(str(rows))

    def relations(self) -> dict[str, Relation]:
        """What the catalog has in the schema, by name in lower case."""
        found = open_survey(self.session, self.options)["relations"].values()
        return {relation["name"].lower(): relation for relation in found}

    def relation(self, name: str) -> Relation:
        if found := self.relations().get(name.lower()):
            return found
        raise Failed(f"The catalog does not list `{name}`, which dex has just made.")

    def as_stored(self, name: str) -> str:
        """In the case that means the same with quotes and without."""
        return name.upper() if self.session.warehouse.upper_cases_names else name

    def _drop_if_left(self) -> None:
        if not self.exists:
            return
        self.session.disconnect()
        try:
            self.drop()
        except DexError:
            self.session.project.cost_summary.warnings.append(f"Drop the scratch schema {self.schema}: dex could not.")
