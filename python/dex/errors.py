"""The one exception that dex raises on purpose."""

from typing import Literal

Reason = Literal["guard", "prerequisite", "connection", "configuration", "request", "execution_failure", "internal"]


class DexError(Exception):
    """A failure that the user can act on. The message names the cause and the next step."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason: Reason = reason
