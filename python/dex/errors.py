"""The one exception that dex raises on purpose."""

from collections.abc import Iterable
from typing import Literal

Reason = Literal["guard", "prerequisite", "connection", "configuration", "request", "execution_failure", "internal"]


class DexError(Exception):
    """A failure that the user can act on. The message names the cause and the next step."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason: Reason = reason


def refusal(opening: str, problems: Iterable[str], closing: str = "") -> DexError:
    """A refused request, with a line for each problem."""
    return DexError("request", "\n".join([opening, *(f"  {one}" for one in dict.fromkeys(problems)), closing]).strip())
