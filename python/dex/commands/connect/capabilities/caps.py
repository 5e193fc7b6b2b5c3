"""Having the server limit a statement, and taking the limit away again."""

import re

from dex.commands.connect.capability import Absent, Capability, Failed, require
from dex.commands.connect.scratch import Scratch
from dex.dbt_bridge.failures import StatementError
from dex.dbt_bridge.session import Session
from dex.operations.calls import fetch_rows
from dex.operations.connect import send
from dex.warehouses import BilledByBytes

# No server has this limit by chance. It is shown in seconds or in milliseconds, with or without its unit.
SECONDS = 137
SHOWN = re.compile(rf"{SECONDS}(\.0+)?s?|{SECONDS * 1000}(ms)?")
SMALLEST_CAP_BYTES = 1


def cap_and_restore(scratch: Scratch) -> None:
    session, warehouse = scratch.session, scratch.session.warehouse
    if warehouse.is_free:
        raise Absent("Scans are free here, so dex neither prices nor caps them.")
    if isinstance(warehouse, BilledByBytes):
        cap_bytes(scratch, warehouse)
    elif warehouse.can_cap(session.adapter.connections):
        cap_seconds(session)
    else:
        raise Absent("The server has no time limit that dex can set, so dex can only ask it to cancel a statement.")


def cap_seconds(session: Session) -> None:
    warehouse = session.warehouse
    own_limit = limit_in_force(session)

    send(session, str(warehouse.cap(SECONDS)))
    capped = limit_in_force(session)
    send(session, str(warehouse.uncap_sql))
    require(any(map(SHOWN.fullmatch, capped)), f"The server does not show the limit of {SECONDS} s that dex set.")
    require(limit_in_force(session) == own_limit, "The server's own limit does not come back when dex lifts its cap.")

    with session.scanning():
        fetch_rows(session, "select 1")
    require(limit_in_force(session) == own_limit, "The cap of a scan is still in force after it.")


def limit_in_force(session: Session) -> list[str]:
    """Every cell of the answer, since each warehouse has the limit in another."""
    rows = fetch_rows(session, str(session.warehouse.shown_cap_sql))
    return [str(cell) for row in rows for cell in row]


def cap_bytes(scratch: Scratch, warehouse: BilledByBytes) -> None:
    """The meter would replace this cap with its own, so the statement goes round it. A refused job is not billed."""
    session = scratch.session
    sql = f"select * from {scratch.orders}"
    warehouse.cap_bytes(session.adapter.connections, SMALLEST_CAP_BYTES)
    try:
        fetch_rows(session, sql)
    except StatementError as error:
        if not warehouse.is_over_cap(error):
            raise
    else:
        raise Failed("A scan ran although its cap was one byte.")
    finally:
        session.connect()
        warehouse.cap_bytes(session.adapter.connections, None)


CAPS = Capability(
    name="caps",
    tries="Set the server's limit, and lift it",
    limits=["`--budget` on every command that scans, such as `dex maintain check`"],
    statements=1,
    run=cap_and_restore,
)
