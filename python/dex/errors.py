"""The one exception that dex raises on purpose."""

from collections.abc import Iterable, Mapping
from typing import Literal

Reason = Literal["guard", "prerequisite", "connection", "configuration", "request", "execution_failure", "internal"]


class DexError(Exception):
    """A failure that the user can act on. The message names the cause and the next step.

    `data` is what a program needs to take that step, and becomes the envelope's.
    """

    def __init__(self, reason: Reason, message: str, data: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.reason: Reason = reason
        self.data = dict(data or {})


def refusal(opening: str, problems: Iterable[str], closing: str = "") -> DexError:
    """A refused request, with a line for each problem."""
    return DexError("request", "\n".join([opening, *(f"  {one}" for one in dict.fromkeys(problems)), closing]).strip())
