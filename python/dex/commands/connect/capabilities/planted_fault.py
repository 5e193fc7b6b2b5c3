"""A snapshot and two checks from end to end: one that must be quiet, and one that must find a fault."""

from dex.commands.connect.capability import Capability, require
from dex.commands.connect.measuring import findings_since, snapshot_of
from dex.commands.connect.scratch import Scratch

TABLE = "watched"
FAULT = "key_lost_uniqueness"


def plant_and_find(scratch: Scratch) -> None:
    table = scratch.orders_table(TABLE)
    baseline = snapshot_of(scratch, TABLE)
    false_alarms = [one["code"] for one in findings_since(scratch, TABLE, baseline)]
    require(not false_alarms, f"A check of an unchanged table reports {', '.join(false_alarms)}.")

    scratch.double_rows(table)
    found = [one["code"] for one in findings_since(scratch, TABLE, baseline)]
    require(FAULT in found, f"Every row was loaded twice, and a check does not report {FAULT}.")


PLANTED_FAULT = Capability(
    name="planted fault",
    tries="Snapshot, load rows twice, and check",
    limits=["`dex maintain snapshot`", "`dex maintain check`"],
    statements=8,
    run=plant_and_find,
)
