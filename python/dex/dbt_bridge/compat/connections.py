"""Reaching into an adapter and its connection manager."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, NoReturn

from dbt.adapters.contracts.connection import AdapterResponse, LazyHandle
from dbt.adapters.duckdb.environments.local import LocalEnvironment
from dbt_common.exceptions import DbtRuntimeError

from dex.dbt_bridge.compat.patching import replaced
from dex.warehouses import TAG, BilledByBytes, Rows, Warehouse

Connections = Any
"""dbt's connection manager."""
Send = Callable[[], object]
Interceptor = Callable[[Connections, str, Send], object]
"""Takes the connection manager, a statement and what sends it, and returns what that returns."""

# While statements are intercepted, the manager has this method too: some warehouses fetch past dbt's own.
FETCH_METHOD = "dex_fetch"


def fetch(warehouse: Warehouse, connections: Connections, sql: str) -> Rows:
    through: Callable[[Connections, str], Rows] = getattr(type(connections), FETCH_METHOD, warehouse.fetch)
    return through(connections, sql)


@contextmanager
def intercepting(warehouse: Warehouse, connections: Connections, interceptor: Interceptor) -> Iterator[None]:
    """Every statement of this adapter goes through `interceptor`, once, in any thread.

    The class is patched, since `dbt build` makes its own instance.
    """
    manager = type(connections)
    thread = threading.local()

    def wrapped(method: Callable[..., object]) -> Callable[..., object]:
        def send(self: Connections, sql: str, *more: object, **options: object) -> object:
            if getattr(thread, "is_inside", False) or options.get("dry_run"):
                return method(self, sql, *more, **options)
            thread.is_inside = True
            try:
                return interceptor(self, sql, lambda: method(self, sql, *more, **options))
            finally:
                thread.is_inside = False

        return send

    methods = {name: getattr(manager, name) for name in warehouse.sending_methods}
    # A bill in bytes is read from what a sending method returns, which a fetch does not pass on.
    if not isinstance(warehouse, BilledByBytes):
        methods[FETCH_METHOD] = getattr(manager, FETCH_METHOD, warehouse.fetch)
    with ExitStack() as stack:
        for name, method in methods.items():
            stack.enter_context(replaced(manager, name, wrapped(method)))
        yield


@contextmanager
def tagging(warehouse: Warehouse, connections: Connections) -> Iterator[None]:
    """Every connection of this adapter that opens meanwhile marks its statements as dex's."""
    manager = type(connections)
    open_untagged = manager.open

    def open_tagged(connection: Any) -> object:
        # The profile's own stay as they are, since `target` shows them.
        connection.credentials = copy.copy(connection.credentials)
        warehouse.tag(connection.credentials)
        return open_untagged(connection)

    with ExitStack() as stack:
        if type(warehouse).tag is not Warehouse.tag:
            stack.enter_context(replaced(manager, "open", staticmethod(open_tagged)))
        if name := warehouse.labels_method:
            labels = getattr(manager, name)
            stack.enter_context(replaced(manager, name, lambda self: {"tool": TAG} | labels(self)))
        yield


def before_release(connections: Connections, act: Callable[[Connections], None]) -> AbstractContextManager[None]:
    """`act` is called in any thread that is done with its connection."""
    manager = type(connections)
    release = manager.release

    def act_and_release(self: Connections) -> None:
        act(self)
        release(self)

    return replaced(manager, "release", act_and_release)


def around_python_jobs(adapter: Any, run: Callable[[str, Send], object]) -> AbstractContextManager[None]:
    """`run` is given a Python model's name, and what submits its job."""
    submit = type(adapter).submit_python_job

    def submit_through(self: Any, model: dict[str, Any], code: str) -> object:
        return run(model["name"], lambda: submit(self, model, code))

    return replaced(type(adapter), "submit_python_job", submit_through)


def jinja_methods(adapter: Any) -> set[str]:
    """The adapter's methods that Jinja may call. Properties, such as `behavior`, are left out."""
    return {name for name in adapter._available_ if callable(getattr(type(adapter), name, None))}


def skipped_response() -> object:
    return AdapterResponse(_message="SKIPPED")


def without_loading_sources() -> AbstractContextManager[None]:
    """dbt-duckdb loads a plugin's source into a table as soon as `source()` names it."""
    return replaced(LocalEnvironment, "load_source", lambda *_: None)


def mark_transaction(connections: Connections, is_open: bool) -> None:
    """Tells dbt of a transaction that dex began or ended in SQL."""
    connections.get_thread_connection().transaction_open = is_open


def refuse_to_open(connections: Connections, reason: str) -> None:
    """This thread's connection fails on first use."""

    def refuse(_connection: object) -> NoReturn:
        raise DbtRuntimeError(reason)

    connections.get_thread_connection().handle = LazyHandle(refuse)


@contextmanager
def connection_set_aside(connections: Connections) -> Iterator[None]:
    """Inside, this thread has no connection. Its own comes back with its transaction and its temporary relations."""
    own = connections.get_thread_connection()
    connections.clear_thread_connection()
    try:
        yield
    finally:
        connections.clear_thread_connection()
        connections.set_thread_connection(own)
