"""Pricing a scan before it runs."""

from dex.commands.connect.capability import Absent, Capability, require
from dex.commands.connect.scratch import Scratch
from dex.dbt_bridge.queries import planned_cost
from dex.warehouses import BilledByBytes


def price_a_scan(scratch: Scratch) -> None:
    warehouse = scratch.session.warehouse
    if warehouse.is_free:
        raise Absent("Scans are free here, so dex neither prices nor caps them.")
    if not warehouse.explain_sql and not isinstance(warehouse, BilledByBytes):
        raise Absent("dex cannot read this warehouse's plans, so each estimate is a guess.")

    amount = planned_cost(scratch.session, f"select * from {scratch.orders}")
    require(amount is not None, "The plan does not say what the scan would read.")
    require(amount, "The plan says that a scan of a table reads nothing.")


ESTIMATES = Capability(
    name="estimates",
    tries="Price a scan without running it",
    limits=["the estimate of every command that scans, such as `dex maintain check`"],
    statements=0,
    run=price_a_scan,
)
