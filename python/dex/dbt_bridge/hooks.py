"""What a session needs from the layers above it. `operations.session.open_session` supplies it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from dex.dbt_bridge.failures import NotCompiled

if TYPE_CHECKING:
    from dex.dbt_bridge.session import Session


class CompileRules(TypedDict):
    """What a user's Jinja may ask of the warehouse. The macro `compile_rules` explains each key."""

    lookups: list[str]
    queries: list[str]
    writes: list[str]
    side_effects: str
    begin: str | None


@dataclass(frozen=True)
class Hooks:
    safe_error: Callable[["Session", str, bool], str]
    """Takes a warehouse's message and whether to be strict, and words it with no cell value in it."""
    compile_rules: Callable[["Session"], CompileRules]
    admit_read: Callable[["Session", str, str], NotCompiled | None]
    """Asked whether a node, by name, may send a SELECT while it compiles. None means that it may."""
