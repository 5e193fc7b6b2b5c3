"""What a flag means, and what clears one."""

from fnmatch import fnmatchcase

from dex.base.config import Config
from dex.operations.survey import Column, Flag

# The confidence from which a flag withholds a column's values.
WITHHELD_FROM = 0.5

# Two categories stand for "dex cannot tell". They last only until it can.
UNKNOWN_LINEAGE = "unknown lineage"
UNTRACED = "untraced table"


def is_cleared(config: Config, identifier: str, column: str) -> bool:
    return is_overridden(config, f"{identifier}.{column}")


def is_overridden(config: Config, place: str) -> bool:
    """`place` is a column's full name, `database.schema.relation.column`."""
    name = f".{place}".lower()
    return any(fnmatchcase(name, f"*.{one.pattern.replace('[', '[[]')}") for one in config.pii_overrides)


def private_flag(column: Column) -> Flag | None:
    """The column's flag, if that withholds its values."""
    flag = column.get("pii")
    return flag if flag and not column.get("cleared") and flag["confidence"] >= WITHHELD_FROM else None


def is_private(column: Column) -> bool:
    return private_flag(column) is not None


def is_guess(flag: Flag) -> bool:
    return flag["category"] in (UNKNOWN_LINEAGE, UNTRACED)


def guess(category: str, origin: str) -> Flag:
    return {"category": category, "confidence": WITHHELD_FROM, "from": origin}
