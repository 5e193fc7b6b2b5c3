"""Telling each common type from the catalog, and measuring it exactly."""

from dex.commands.connect.capability import Capability, require
from dex.commands.connect.measuring import snapshot_of
from dex.commands.connect.scratch import Scratch
from dex.envelope import LARGEST_EXACT_INTEGER, Json
from dex.operations.survey import Family

TABLE = "typed"
# A column of each family holds these two values, and a null. The large integer shows a detour through a float.
VALUES: dict[Family, tuple[str, str]] = {
    "integer": ("-7", str(LARGEST_EXACT_INTEGER + 1)),
    "decimal": ("0.25", "1234.75"),
    "float": ("-1.5", "2.5"),
    "text": ("a", "b"),
    "boolean": ("false", "true"),
    "date": ("2024-01-31", "2024-02-29"),
    "timestamp": ("2024-01-31 09:30:00", "2024-02-29 18:45:10"),
}
HAS_NO_RANGE = ("text", "boolean")
# Spark's plain timestamp is an instant.
SAME_FAMILY = {"instant": "timestamp"}


def measure_types(scratch: Scratch) -> None:
    columns = {f"some_{family}": family for family in VALUES}
    least, greatest = zip(*VALUES.values(), strict=True)
    scratch.table(TABLE, columns, [least, greatest, [None] * len(columns)])

    for column in scratch.relation(TABLE)["columns"].values():
        expected = columns[column["name"].lower()]
        family = SAME_FAMILY.get(column["family"], column["family"])
        require(family == expected, f"dex reads the type {column['type']} as {family}, and not as {expected}.")

    [measured] = [one for one in snapshot_of(scratch, TABLE)["relations"].values() if one["name"].lower() == TABLE]
    for name, statistics in measured["columns"].items():
        require_statistics(columns[name.lower()], statistics)


def require_statistics(family: Family, statistics: Json) -> None:
    require(statistics.get("nulls") == 1, f"dex miscounts the nulls of the {family} column.")
    if family in HAS_NO_RANGE:
        return
    for end, written in zip(("min", "max"), VALUES[family], strict=True):
        # A time may come back with a fraction of zeros.
        is_exact = str(statistics.get(end)).startswith(written)
        require(is_exact, f"The {end} of the {family} column is not the value that dex wrote.")


TYPES = Capability(
    name="types",
    tries="Recognise and measure seven types",
    limits=["`dex maintain snapshot`", "`dex maintain check`", "`dex explore profile`", "`dex diff`"],
    statements=2,
    run=measure_types,
)
