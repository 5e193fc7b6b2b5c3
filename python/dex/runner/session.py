"""One parse of a project, and the macro calls that share it."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dbt.adapters.factory import get_adapter_by_type
from dbt.cli.main import dbtRunner
from dbt_common.exceptions import DbtBaseException

from dex.errors import DexError
from dex.project import Project
from dex.runner import duckdb_file
from dex.runner.compiled_macros import load_compiled_macros
from dex.runner.failures import ParseError, connection_failure, macro_failure, one_line, raised_in
from dex.runner.workspace import workspace

# dex speaks for itself, and neither phones home nor writes dbt's log, which can hold cell values.
QUIET = [
    *("--log-level", "none", "--log-level-file", "none", "--no-use-colors", "--no-debug", "--no-print"),
    *("--no-send-anonymous-usage-stats", "--no-version-check", "--no-write-json"),
]


class Session:
    """A parsed project, and a connection that opens when a macro first needs it."""

    def __init__(self, project: Project, folder: Path) -> None:
        self.project = project
        self.folder = folder
        self.progress = project.options.progress
        self.manifest = self._parse()
        load_compiled_macros(self.manifest)
        self._connection = contextlib.ExitStack()
        self._named = False

    @property
    def adapter(self) -> Any:
        return get_adapter_by_type(self.connector)

    @property
    def connector(self) -> str:
        return str(self.manifest.metadata.adapter_type)

    def call(self, macro: str, /, **arguments: Any) -> Any:
        """Calls a dex macro as `dbt run-operation` does, and returns what it returns.

        dbtRunner drops an operation's return value and its exception, and dex needs both.
        """
        self._name_connection()
        try:
            return self.adapter.execute_macro(macro, project="dex", kwargs=arguments, macro_resolver=self.manifest)
        except DbtBaseException as error:
            # On most warehouses an error spoils the transaction, so the next call starts afresh.
            self.disconnect()
            raise macro_failure(error) from error

    def invoke(self, *arguments: str) -> Any:
        """Runs a dbt command on the parsed project, and returns dbt's result."""
        self.disconnect()
        return invoke([*arguments, *self._flags()], self.manifest)

    def connect(self) -> None:
        """Opens the connection now, so that a failure to connect is never taken for a bad statement."""
        duckdb_file.require_file(self.adapter.config.credentials)
        self._name_connection()
        try:
            self.adapter.connections.get_thread_connection().handle  # noqa: B018 (reading it connects)
        except Exception as error:  # Every driver has errors of its own, and dbt lets them through.
            raise connection_failure(error) from error

    def disconnect(self) -> None:
        self._named = False
        self._connection.close()

    def _name_connection(self) -> None:
        if not self._named:
            self._connection.enter_context(self.adapter.connection_named("dex"))
            self._named = True

    def _parse(self) -> Any:
        self.progress("Parsing the project")
        result = invoke(["parse", *self._flags()])
        if result.success:
            return result.result
        message = one_line(result.exception).replace(str(self.folder), str(self.project.root))
        if raised_in("load_profile", result.exception):
            raise DexError("configuration", profile_advice(message, self.project))
        raise ParseError(message)

    def _flags(self) -> list[str]:
        project = self.project
        return [
            *QUIET,
            *("--project-dir", str(self.folder), "--profiles-dir", str(project.profiles_dir)),
            *("--target-path", str(project.local / "target"), "--log-path", str(project.local / "logs")),
            *("--vars", json.dumps(dict(project.options.vars), default=str)),
            *(("--target", project.target) if project.target else ()),
        ]


def invoke(arguments: list[str], manifest: Any = None) -> Any:
    result = dbtRunner(manifest=manifest).invoke(arguments)
    if isinstance(result.exception, KeyboardInterrupt):
        raise result.exception
    return result


def profile_advice(message: str, project: Project) -> str:
    _, missing, adapter = message.partition("Could not find adapter type ")
    if missing:
        return f"The profile needs an adapter that is not installed. Run `pip install dbt-{adapter.rstrip('!')}`."
    return f"dbt could not use {project.profiles_dir / 'profiles.yml'}: {message}"


@contextlib.contextmanager
def parsed_session(project: Project) -> Iterator[Session]:
    with workspace(project) as folder:
        session = Session(project, folder)
        credentials = session.adapter.config.credentials
        # Relative paths in a profile or a view mean the folder that dbt is run from.
        with contextlib.chdir(duckdb_file.working_folder(credentials, project.root)):
            try:
                require_agreement(session)
                yield session
            finally:
                session.disconnect()
                session.adapter.cleanup_connections()
                duckdb_file.release(session.adapter)


def require_agreement(session: Session) -> None:
    """The profile decides the connection. A flag that says otherwise is a mistake, never an override."""
    options = session.project.options
    if options.connector not in (None, session.connector):
        raise DexError(
            "configuration", f"--connector is {options.connector}, but the dbt target is {session.connector}."
        )
    database = duckdb_file.path_of(session.adapter.config.credentials)
    if options.path and (database is None or database.resolve() != options.path):
        raise DexError(
            "configuration", f"--path is {options.path}, but the dbt target uses {database or session.connector}."
        )
