"""What a flag means, and what clears one."""

from fnmatch import fnmatchcase

from dex.base.config import Config
from dex.envelope import Json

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


def is_private(column: Json) -> bool:
    return bool(column.get("pii")) and not column.get("cleared") and column["pii"]["confidence"] >= WITHHELD_FROM


def is_guess(flag: Json) -> bool:
    return flag["category"] in (UNKNOWN_LINEAGE, UNTRACED)


def guess(category: str, origin: str) -> Json:
    return {"category": category, "confidence": WITHHELD_FROM, "from": origin}
