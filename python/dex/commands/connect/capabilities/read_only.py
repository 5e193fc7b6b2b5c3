"""The two things that keep a user's own SQL from writing: the engine, and dex's guard."""

from dex.commands.connect.capability import Absent, Capability, Failed, require
from dex.commands.connect.scratch import ORDERS, Scratch, doubling_sql
from dex.dbt_bridge.failures import StatementError
from dex.dbt_bridge.read_only import ENGINE_REFUSED_A_WRITE, WriteGuard
from dex.operations.connect import send


def write_while_read_only(scratch: Scratch) -> None:
    """A query and a compilation each have their own way to make a connection read-only."""
    session = scratch.session
    statements = [session.warehouse.read_only_sql, session.compile_rules["begin"]]
    openings = list(dict.fromkeys(filter(None, statements)))
    if not openings:
        raise Absent("The engine has no read-only transaction, so only dex's own guards stop a write.")

    table = scratch.orders
    for opening in openings:
        session.disconnect()
        send(session, opening)
        try:
            with session.scanning():
                send(session, doubling_sql(table))
        except StatementError as error:
            if not ENGINE_REFUSED_A_WRITE.search(error.cause):
                raise
        else:
            raise Failed(f"The engine took an insert after `{opening}`.")


def write_while_compiling(scratch: Scratch) -> None:
    session = scratch.session
    table = scratch.orders_table("guarded")
    other_table = scratch.orders
    with WriteGuard(session).watching():
        scratch.double_rows(table)
        rows_seen = scratch.count_rows(other_table)
    require(rows_seen, "A read under the guard finds no rows.")
    require(scratch.count_rows(table) == len(ORDERS), "An insert got past the guard.")


READ_ONLY = Capability(
    name="read-only",
    tries="Have the engine refuse an insert",
    limits=["`dex explore query`", "`dex maintain verify`", "`dex review`", "`dex transform plan`"],
    statements=2,
    run=write_while_read_only,
)
WRITE_GUARD = Capability(
    name="write guard",
    tries="Skip an insert while compiling",
    limits=["`dex maintain verify`", "`dex review`", "`dex transform plan`", "`dex transform test --mutate`"],
    statements=3,
    run=write_while_compiling,
)
