"""One parse of a project, and the macro calls that share it."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from dbt.adapters.factory import get_adapter_by_type
from dbt_common.exceptions import DbtBaseException

from dex.base.location import Project
from dex.base.transaction import locked
from dex.dbt_bridge.commands import invoke, project_flags
from dex.dbt_bridge.compat.connections import connection_set_aside, refuse_to_open, tagging
from dex.dbt_bridge.compat.macro_calls import MacroCaller
from dex.dbt_bridge.compat.moment import parsing_as_a_build
from dex.dbt_bridge.compat.own_macros import with_own_macros
from dex.dbt_bridge.compat.parsing import is_about_the_profile, noticing_whitespace, serve_project
from dex.dbt_bridge.failures import (
    BudgetReached,
    ParseError,
    StatementError,
    connection_failure,
    from_driver,
    macro_failure,
    one_line,
    root_cause,
)
from dex.dbt_bridge.hooks import CompileRules, Hooks
from dex.dbt_bridge.interrupts import on_ctrl_c
from dex.dbt_bridge.nodes import Graph
from dex.dbt_bridge.v2_project import is_for_v2, v2_refusal
from dex.dbt_bridge.workspace import prepare
from dex.errors import DexError
from dex.warehouses import warehouse_named

# The dbt commands that render Jinja, and are not meant to build anything.
READING_COMMANDS = ("test", "compile", "show")
MOST_REASONS = 3
SAVED_PARSE = "partial_parse.msgpack"


@dataclass(frozen=True)
class Parse:
    """One version of the project. `config` is dbt's reading of its dbt_project.yml and of the profile."""

    folder: Path
    manifest: Graph
    config: Any


class Session:
    """A parsed project, and a connection that opens when a macro first needs it."""

    def __init__(self, hooks: Hooks, project: Project, folder: Path, edits: Mapping[str, str | None]) -> None:
        self.hooks = hooks
        self.project = project
        self.edits = dict(edits)
        self.folder = folder
        self.cache = project.local
        self.progress = project.options.progress
        self.manifest: Graph = self._parse(self._flags())
        self.warehouse = warehouse_named(self.connector)
        self._connection = contextlib.ExitStack()
        self._named = False
        self._callers: list[MacroCaller] = []
        self.before_closing = contextlib.ExitStack()
        self.may_scan = self.warehouse.is_free
        self.may_read_to_compile = self.may_scan
        self.skipped_writes: dict[str, set[str]] = {}
        self._second_connection: Any = None
        self.scan_limit: float | None = None
        self.is_scanning = False
        self.limits_memory = False

    @property
    def adapter(self) -> Any:
        return get_adapter_by_type(self.connector)

    @property
    def connector(self) -> str:
        return str(self.manifest.metadata.adapter_type)

    @property
    def threads(self) -> int:
        """How many connections the profile allows."""
        return max(int(self.adapter.config.threads), 1)

    @cached_property
    def compile_rules(self) -> CompileRules:
        return self.hooks.compile_rules(self)

    def safe_error(self, message: str, strict: bool = False) -> str:
        return self.hooks.safe_error(self, message, strict)

    def call(self, macro: str, /, **arguments: object) -> Any:
        """Calls a dex macro as `dbt run-operation` does, and returns what it returns.

        dbtRunner drops an operation's return value and its exception, and dex needs both.
        """
        try:
            return self.attempt(macro, **arguments)
        except DexError:
            # On most warehouses an error spoils the transaction, so the next call starts afresh.
            self.disconnect()
            raise

    def attempt(self, macro: str, /, **arguments: object) -> Any:
        """As `call`, but after an error the connection and its temporary relations are still there."""
        self.name_connection()
        try:
            return self._macro_caller().call(macro, arguments)
        except DbtBaseException as error:
            if isinstance(origin := root_cause(error), BudgetReached):
                raise origin from None
            if from_driver(origin):
                raise StatementError(self.safe_error(str(origin))) from error
            raise macro_failure(error) from error

    def _macro_caller(self) -> MacroCaller:
        """Each parse gives a new manifest, and each dbt command a new adapter."""
        adapter = self.adapter
        for caller in self._callers:
            if caller.adapter is adapter and caller.manifest is self.manifest:
                return caller
        self._callers = [one for one in self._callers if one.adapter is adapter]
        self._callers.append(MacroCaller(adapter, self.manifest))
        return self._callers[-1]

    @contextlib.contextmanager
    def scanning(self, seconds: float | None = None) -> Iterator[None]:
        """Statements that read rows run inside this, which is where the gate meters them."""
        if not self.may_scan:
            raise DexError("internal", "dex was about to scan without passing the cost gate.")
        with self.metered(seconds):
            yield

    @contextlib.contextmanager
    def metered(self, seconds: float | None = None) -> Iterator[None]:
        earlier = self.is_scanning, self.scan_limit
        self.is_scanning, self.scan_limit = True, seconds
        try:
            yield
        finally:
            self.is_scanning, self.scan_limit = earlier

    def invoke(self, *arguments: str) -> Any:
        """Runs a dbt command on the parsed project, and returns dbt's result."""
        # The guard is built on a session, and so cannot be imported before one exists.
        from dex.dbt_bridge.read_only import without_project_writes

        is_reading = arguments[0] in READING_COMMANDS
        if is_reading:
            self.compile_rules  # noqa: B018 (dbt's threads cannot call a macro through this session)
        self.disconnect()
        guard = without_project_writes(self) if is_reading else contextlib.nullcontext()
        # The project's hooks may call an operation.
        with guard, with_own_macros(self.manifest):
            return invoke([*arguments, *self._flags()], self.manifest)

    def lay_over(self, edits: Mapping[str, str | None]) -> None:
        """Parses the project again, as these edits would leave it."""
        self.disconnect()
        prepare(self.project, edits)
        self.edits = dict(edits)
        self.manifest = self._parse(self._flags())

    def parse_beside(self, folder: Path, target: Path, may_start_from_present: bool) -> tuple[Parse, Parse]:
        """The present version, and the one in `folder`. `use` then switches between them, on one connection.

        The other's parse is saved in `target`, and a later call starts from that.
        """
        self.disconnect()
        present = Parse(self.folder, self.manifest, self.adapter.config)
        saved = target / SAVED_PARSE
        if may_start_from_present and not saved.exists():
            saved = self.cache / "target" / SAVED_PARSE
        manifest = self._parse(self._flags_for(folder, target, saved), folder)
        other = Parse(folder, manifest, self.adapter.config)
        present.config.credentials = other.config.credentials
        self.use(present)
        return present, other

    def use(self, parse: Parse) -> None:
        self.manifest = parse.manifest
        serve_project(self.adapter, parse.config, parse.manifest)

    def resume(self) -> None:
        """Takes dbt's adapter back after a command that ran outside this session."""
        self.invoke("parse")

    @property
    def database_file(self) -> Path | None:
        return self.warehouse.database_file(self.adapter.config.credentials)

    def connect(self) -> None:
        """Opens the connection now, so that a failure to connect is never taken for a bad statement."""
        # Connecting would create a missing file, and then report every table as dropped.
        if (path := self.database_file) and not path.exists():
            raise DexError("prerequisite", f"The database {path.resolve()} does not exist. Run `dbt build` first.")
        self.name_connection()
        try:
            self.adapter.connections.get_thread_connection().handle  # noqa: B018 (reading it connects)
        except Exception as error:  # Every driver has errors of its own, and dbt lets them through.
            raise connection_failure(error, self.warehouse, self.adapter.config.credentials) from None
        self._turn_off_slow_planners()

    def _turn_off_slow_planners(self) -> None:
        warehouse, connections = self.warehouse, self.adapter.connections
        if not warehouse.slow_planners_sql:
            return
        for (name,) in warehouse.fetch(connections, warehouse.slow_planners_sql).rows:
            with contextlib.suppress(DbtBaseException):  # A profile may lock the configuration.
                warehouse.fetch(connections, warehouse.planner_off_sql % name)

    def cancel(self) -> None:
        """Stops the statements that other threads are running."""
        connections = self.adapter.connections
        # PostgreSQL cancels through a second connection, which needs a name of its own.
        with contextlib.suppress(DbtBaseException), self.adapter.connection_named("dex_cancel"):
            connections.cancel_open()

    def disconnect(self) -> None:
        self._named = False
        self._close_second_connection()
        self._connection.close()

    @contextlib.contextmanager
    def second_connection(self) -> Iterator[None]:
        """Sets this thread's connection aside, with its transaction and its temporary relations, and uses another."""
        connections = self.adapter.connections
        with connection_set_aside(connections):
            if self._second_connection:
                connections.set_thread_connection(self._second_connection)
            else:
                self._second_connection = connections.set_connection_name("dex_compile")
                self._keep_from_creating_file()
            yield

    def _close_second_connection(self) -> None:
        connection, self._second_connection = self._second_connection, None
        if connection and connection.state == "open":
            self.adapter.connections.close(connection)

    def name_connection(self) -> None:
        """dbt wants a connection set aside before any Jinja runs, though it opens only on use."""
        if not self._named:
            self._connection.enter_context(self.adapter.connection_named("dex"))
            self._named = True
            self._keep_from_creating_file()

    def _keep_from_creating_file(self) -> None:
        """Opening a connection to a missing file would make an empty database."""
        if (path := self.database_file) and not path.exists():
            refuse_to_open(self.adapter.connections, f"It asks the warehouse, and {path} does not exist.")

    def _parse(self, flags: list[str], folder: Path | None = None) -> Graph:
        self.progress("Parsing the project")
        with parsing_as_a_build(), noticing_whitespace():
            result = invoke(["parse", *flags])
        if result.success:
            manifest: Graph = result.result
            return manifest
        message = one_line(result.exception).replace(str(folder or self.folder), str(self.project.root))
        if "Semantic Manifest validation failed" in message:
            message = " ".join([message, *self._semantic_failures(flags)[:MOST_REASONS]])
        if is_about_the_profile(result.exception):
            raise DexError("configuration", profile_advice(message, self.project))
        is_the_project_itself = not folder and not self.edits
        if is_the_project_itself and is_for_v2(self.project):
            raise v2_refusal(message)
        raise ParseError(message)

    def _semantic_failures(self, flags: list[str]) -> list[str]:
        """dbt gives these only to its log. Listening slows a parse, so it is done only after one has failed."""
        events: list[Any] = []
        invoke(["parse", *flags], listen=events.append)
        errors = [event for event in events if event.info.level == "error"]
        return [" ".join(one.data.msg.split()) for one in errors if one.info.name == "SemanticValidationFailure"]

    def _flags(self) -> list[str]:
        # A draft starts from the project's saved parse and never replaces it: dbt can keep a test that has since gone.
        saved = self.cache / "target" / SAVED_PARSE
        return self._flags_for(self.folder, self.cache / ("draft" if self.edits else "target"), saved)

    def _flags_for(self, folder: Path, target: Path, saved: Path) -> list[str]:
        # dbt's log can hold cell values, so dex's own calls write none.
        return [
            *project_flags(self.project, folder),
            *("--target-path", str(target), "--no-write-json"),
            *(("--partial-parse-file-path", str(saved)) if saved.exists() else ("--no-partial-parse",)),
            *("--log-path", str(self.cache / "logs"), "--log-level-file", "none"),
        ]


def profile_advice(message: str, project: Project) -> str:
    _, missing, adapter = message.partition("Could not find adapter type ")
    if missing:
        return f"The profile needs an adapter that is not installed. Run `pip install dbt-{adapter.rstrip('!')}`."
    # dbt quotes the lines around a syntax error, and a value of the wrong type. Either can be a password.
    message = re.sub(r"(Syntax error near line \d+).*", r"\1.", message)
    message = re.sub(r"(?<=invalid: ).*(?= is not (of type|valid under))", "a value", message)
    return f"dbt could not use {project.profiles_dir / 'profiles.yml'}: {message}"


@contextlib.contextmanager
def session_with(hooks: Hooks, project: Project, edits: Mapping[str, str | None]) -> Iterator[Session]:
    with locked(project.root, project.options.progress):
        session = Session(hooks, project, prepare(project, edits), edits)
        adapter = session.adapter
        with contextlib.chdir(working_folder(session)), tagging(session.warehouse, adapter.connections):
            try:
                require_agreement(session)
                with on_ctrl_c(session.cancel), session.before_closing:
                    yield session
            finally:
                session.disconnect()
                adapter.cleanup_connections()
                session.warehouse.release(adapter.connections)


def working_folder(session: Session) -> Path:
    """What relative paths in a profile or a view start from: the project, unless only the shell finds the database."""
    root, path = session.project.root, session.database_file
    if path and path.exists() and not (root / path).exists():
        return Path.cwd()
    return root


def require_agreement(session: Session) -> None:
    """The profile decides the connection. A flag or a config that says otherwise is a mistake, never an override."""
    project, database = session.project, session.database_file
    options = project.options
    for flag, key, flagged, configured, actual in [
        ("--connector", "connector", options.connector, project.config.connector, session.connector),
        ("--path", "duckdb.path", options.path, project.configured_database, database and database.resolve()),
    ]:
        if (flagged or configured) not in (None, actual):
            place = flag if flagged else f"`{key}` in .dex/config.yml"
            raise DexError(
                "configuration",
                f"{place} is {flagged or configured}, but the target in profiles.yml uses"
                f" {actual or session.connector}. Change one to match the other.",
            )
