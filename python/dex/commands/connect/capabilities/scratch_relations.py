"""Building, replacing and fingerprinting the relations in which test mutation tries a model."""

from dex.commands.connect.capability import Capability, require
from dex.commands.connect.scratch import ORDER_COLUMNS, ORDERS, Scratch
from dex.operations.connect import build_trials


def build_and_compare(scratch: Scratch) -> None:
    scratch.require_kind()
    schema = scratch.sql if scratch.kind == "schema" else None
    one_changed = [(ORDERS[0][0], "lost"), *ORDERS[1:]]
    selects = [scratch.select_of(ORDER_COLUMNS, rows) for rows in (ORDERS, ORDERS[::-1], one_changed)]
    original, reordered, changed = build_trials(scratch.session, scratch.survey, schema, selects)

    families = {name.lower(): column["family"] for name, column in original["columns"].items()}
    require(families == ORDER_COLUMNS, "dex misreads the columns of a scratch view.")
    require(original["rows"] == len(ORDERS), f"A scratch table has {original['rows']} of its {len(ORDERS)} rows.")
    require(original["hash"] == reordered["hash"], "The same rows in another order have another hash.")
    require(original["hash"] != changed["hash"], "A changed row leaves the hash as it was.")


SCRATCH_RELATIONS = Capability(
    name="scratch relations",
    tries="Build, replace and hash a model's rows",
    limits=["`dex transform test --mutate`"],
    statements=12,
    run=build_and_compare,
)
