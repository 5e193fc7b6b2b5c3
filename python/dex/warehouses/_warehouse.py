"""What Python needs to know of a warehouse. The defaults are portable, and a module overrides what differs.

`connections`, `credentials` and `adapter` are dbt's own objects, which have no types here.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dex.errors import DexError

Row = tuple[Any, ...]
"""A driver's own values."""

# Rough speeds of a scan, to turn a plan into seconds. The ledger calibrates the result against what was billed.
BYTES_A_SECOND = 200e6
ROWS_A_SECOND = 20e6
SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
DURATION = re.compile(rf"(\d+\.?\d*) ?({'|'.join(SECONDS_IN)})?")
TAG = "dex"
"""What an administrator finds dex's statements by."""


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    types: list[str]
    rows: list[Row]


class Warehouse:
    """A statement that is None is one that the warehouse does not offer."""

    # Reading and writing its SQL.
    sqlglot_dialect: str | None = None
    """Only where it is not the adapter's type."""
    default_schema = "main"
    views_bind_in_own_schema = False
    """Whether a bare name in a view's SQL is first looked for in the view's schema."""
    upper_cases_names = False
    """Whether the catalog has in capitals what was written without quotes."""
    renames_in_star = False
    """Whether it has `* rename (a as b)`."""
    python_projection: str | None = None
    """The call that takes a select list, as the string %s, on what `dbt.ref` gives a Python model."""
    python_query: str | None = None
    """The call on a Python model's session that runs the string %s, in which a local variable can be a table."""
    keeps_inner_order = False
    """Whether `select * from (… order by x) limit n` gives the first rows by x."""
    statement_chain: str | None = None
    """An operator that joins whole statements, as a semicolon does."""
    safe_functions = ""
    """Built-ins that compute from their arguments alone, besides the common ones. Each word is a lower-case pattern."""
    builtin_prefix = ""
    """A qualifier that a built-in function may be called with."""
    metricflow: tuple[str, str] | None = None
    """The engine's name in MetricFlow, and its renderer's module."""

    # Cost.
    is_free = False
    """Whether scans need no estimate, confirmation or budget."""
    unit: Literal["seconds", "bytes"] = "seconds"
    overhead: float = 0.5
    """What even the smallest statement costs."""
    explain_sql: str | None = None
    """Plans %s without running it. `estimate` reads the result."""
    cap_sql: str | None = None
    """Limits every later statement to %(milliseconds)d, or to whole %(seconds)d."""
    uncap_sql: str | None = None
    """Gives the connection the server's own limit back."""
    shown_cap_sql: str | None = None
    """Gives rows that hold the limit in force."""
    own_cap_sql: str | None = None
    """Gives the server's own limit, where dex may have set another before it asks."""
    longest_cap: float = (2**31 - 1) // 1000
    """In seconds."""
    seconds_in_bare_cap = 1.0
    """The unit of a limit that is shown without one."""
    submits_python_jobs = False
    """Whether a Python model runs as a job, which is no statement and has no cap."""

    # Statements that scan nothing.
    version_sql: str | None = None
    functions_sql: str | None = None
    """Lists the names of the functions that users defined."""
    markers_cost = False
    """Whether `markers_sql` starts the warehouse, and so waits for --confirm."""
    read_only_sql: str | None = None
    """Makes the connection refuse writes."""
    timeout_sql: str | None = None
    """Limits the statements of this transaction to %d milliseconds."""
    memory_sql: str | None = None
    default_memory_sql = ""
    # The bytes that hold tables which were read, and those in other use.
    cache_sql: str | None = None
    """Limits an engine that shares dex's process to the literal %s."""
    sample_sql = "%(select)s limit %(rows)d"
    """At most %(rows)d rows of %(select)s, and the same ones each time where the warehouse allows."""

    # Running statements.
    sending_methods: Sequence[str] = ("execute", "add_query")
    """The methods of dbt's connection manager through which statements leave. The meter and the guard wrap them."""
    labels_method: str | None = None
    """The method of the connection manager that gives a statement's labels, which dex adds its own to."""
    cancel_ends_connection = False
    runs_in_process = False
    """Whether statements share this machine's cores, which then set how many run at once, and not `threads`."""
    slow_planners_sql: str | None = None
    """Names the optimizers that cost a batch of probes more than they save."""
    planner_off_sql = ""
    """Turns off the optimizer %s."""

    # Setting up.
    profile: Mapping[str, object] | None = None
    """The connection settings of the target that `transform init` writes."""
    schema_keys: Sequence[str] = ("schemas",)
    """The keys of its block in `.dex/config.yml` that list the schemas to explore."""
    database_keys: Sequence[str] = ()
    """The keys there that list databases. Only an entry such as `raw.shop` names a schema."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def dialect(self) -> str:
        """sqlglot's name for its SQL, which is empty for standard SQL."""
        import sqlglot  # Commands that only read the config start faster without it.

        name = self.sqlglot_dialect or self.name
        return name if sqlglot.Dialect.get(name) else ""

    def keep_scratch_alive(self, credentials: Any) -> None:
        """Called before a review connects, where its scratch relations would otherwise end with a connection."""

    def quote(self, name: str) -> str:
        from sqlglot import exp

        return exp.to_identifier(name, quoted=True).sql(self.dialect)

    def tag(self, credentials: Any) -> None:
        """Marks the statements of a connection that is about to open, unless the profile has a mark of its own."""

    def literal(self, text: str) -> str:
        from sqlglot import exp

        return exp.Literal.string(text).sql(self.dialect)

    def sample(self, select: str, rows: int) -> str:
        return self.sample_sql % {"select": select, "rows": rows}

    def estimate(self, plan: Sequence[Row]) -> float | None:
        """The seconds that a statement would take, from the rows of `explain_sql`. None if they do not tell."""
        return None

    def can_cap(self, connections: Any) -> bool:
        """Whether the server behind this thread's connection takes `cap`."""
        return self.cap_sql is not None

    def cap(self, seconds: float) -> str | None:
        """The statement that has the server stop any later one after this long."""
        seconds = min(max(seconds, self.shortest_cap), self.longest_cap)
        return self.cap_sql % {"seconds": seconds, "milliseconds": seconds * 1000} if self.cap_sql else None

    def own_cap(self, connections: Any) -> float:
        """The seconds that the server or the profile allows a statement. With no limit, infinity."""
        rows = self.fetch(connections, str(self.own_cap_sql or self.shown_cap_sql)).rows
        for cell in (cell for row in rows for cell in row):
            if shown := DURATION.fullmatch(str(cell)):
                unit = SECONDS_IN[shown[2]] if shown[2] else self.seconds_in_bare_cap
                return float(shown[1]) * unit or math.inf
        return math.inf

    @property
    def shortest_cap(self) -> float:
        """In seconds. A shorter one would be written as 0, which means no limit."""
        return 1 if "%(seconds)" in (self.cap_sql or "") else 0.001

    def read_only(self, seconds: float) -> list[str]:
        """The statements that ready a new connection for a user's own SELECT."""
        statements = [self.read_only_sql] if self.read_only_sql else []
        if self.timeout_sql:
            statements.append(self.timeout_sql % max(seconds * 1000, 1))
        return statements

    def fetch(self, connections: Any, sql: str) -> Rows:
        """The driver's own values: a macro would get them through agate, which turns floats into decimals."""
        _, cursor = connections.add_select_query(sql)
        with connections.exception_handler("fetch"):
            rows = cursor.fetchall() or []
        names = [column[0] for column in cursor.description]
        codes = [column[1] for column in cursor.description]
        types = [connections.data_type_code_to_name(code) if isinstance(code, int) else code for code in codes]
        return Rows(names, [str(one) for one in types], [tuple(row) for row in rows])

    def markers_sql(self, database: str, schema: str) -> str | None:
        """Lists the name of each table in a schema, and a text that changes whenever its rows do."""
        return None

    def marker(self, connections: Any, identifier: str) -> str | None:
        """That text for one table, where it comes from an API and not from SQL."""
        return None

    def database_file(self, credentials: Any) -> Path | None:
        """The file that connecting would open, or create."""
        return None

    def cancel(self, connections: Any, connection: Any) -> None:
        """Stops the statement that another thread is running on `connection`."""
        connections.cancel(connection)

    def release(self, connections: Any) -> None:
        """Lets go of whatever outlasts the closed connections."""

    def connection_problem(self, message: str) -> DexError | None:
        """Advice for a failure to connect that has a known cure."""
        return None


class BilledByBytes(Warehouse, ABC):
    """A warehouse that bills what a statement reads, and says beforehand how much that is."""

    unit = "bytes"
    overhead = 0
    least_scan: int
    """What reading even the smallest table is billed."""

    @abstractmethod
    def dry_run(self, connections: Any, sql: str) -> int | None:
        """The most that the statement would be billed. None if the warehouse cannot tell."""

    @abstractmethod
    def cap_bytes(self, connections: Any, most: int | None) -> None:
        """Limits this thread's next statements. None takes the limit away again."""

    @abstractmethod
    def billed(self, result: Any) -> int | None:
        """From what one of the `sending_methods` returned. None if the warehouse does not say."""

    @abstractmethod
    def is_over_cap(self, error: Exception) -> bool: ...
