"""Cell values, as an envelope holds them."""

import json
import math
from decimal import Decimal


def plain(value: object) -> object:
    """A driver's value as JSON holds it, exactly."""
    if isinstance(value, dict):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, Decimal) and value.is_finite():
        return exact_number(value)
    if isinstance(value, bytes | memoryview):
        return bytes(value).hex()
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def exact_number(value: Decimal) -> int | float | str:
    """Text, where a float would lose digits."""
    if value == value.to_integral():
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else str(value)


def capped(value: object, most: int) -> object:
    text = json.dumps(value) if isinstance(value, dict | list) else value
    return text[:most] + "…" if isinstance(text, str) and len(text) > most else value
