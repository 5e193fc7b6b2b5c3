"""dex tells you whether a dbt project is still right."""

from dex.api import Dex
from dex.envelope import Envelope, Finding
from dex.errors import DexError

__all__ = ["Dex", "DexError", "Envelope", "Finding"]
