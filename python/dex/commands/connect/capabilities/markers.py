"""Telling from metadata that a table is unchanged, which lets a check skip its scan."""

from dex.commands.connect.capability import Absent, Capability, require
from dex.commands.connect.scratch import Scratch
from dex.operations.reuse import Reuse
from dex.warehouses import Warehouse

TABLE = "marked"


def change_and_compare(scratch: Scratch) -> None:
    session, warehouse = scratch.session, scratch.session.warehouse
    has_an_api = type(warehouse).marker is not Warehouse.marker
    if not has_an_api and not warehouse.markers_sql(scratch.database or "", scratch.schema):
        raise Absent("No metadata proves a table unchanged, so each check scans it again.")

    table = scratch.orders_table(TABLE)
    relation = scratch.relation(TABLE)
    before = Reuse(session).marker(relation)
    require(before, "dex finds no marker for a table, so each check would scan it again.")
    require(Reuse(session).marker(relation) == before, "The marker of an unchanged table has changed.")

    scratch.double_rows(table)
    is_noticed = Reuse(session).marker(relation) != before
    require(is_noticed, "An insert leaves the marker as it was, so a check would miss the new rows.")


CHANGE_MARKERS = Capability(
    name="change markers",
    tries="Notice an insert from metadata alone",
    limits=["`dex maintain check`", "`dex maintain snapshot`", "`dex explore profile`"],
    statements=2,
    run=change_and_compare,
)
