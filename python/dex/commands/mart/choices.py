"""The refusals of a design: a question that the request can settle, or a table that cannot serve."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import TypedDict, TypeVar

from dex.commands.mart.claims import Claim
from dex.errors import DexError

Item = TypeVar("Item")


class Option(TypedDict):
    """To take it, `write` this in the field's place. Where it has a `via`, giving that does as well."""

    write: str
    via: str | None
    joins: list[str]


class Ambiguous(DexError):
    """Counting the `claims` may yet rule out some of the options."""

    def __init__(self, field: str, options: Iterable[Option], claims: Iterable[Claim] = ()) -> None:
        by_text = {one["write"]: one for one in options}
        advice = f"Write it as one of: {', '.join(sorted(by_text))}" if by_text else "Give a nearer model as `from`"
        message = f"`{field}` is ambiguous. {advice}."
        if vias := sorted({one["via"] for one in by_text.values() if one["via"]}):
            message += f" Or give `via`, as one of: {', '.join(vias)}."
        choice = {"field": field, "options": [by_text[text] for text in sorted(by_text)]}
        super().__init__("request", message, {"choices": [choice]})
        self.claims = list(claims)


def written_as(text: str) -> Option:
    return {"write": text, "via": None, "joins": []}


class Progress(IntEnum):
    """How far a table got before it failed, which is the order of the checks."""

    UNREACHABLE = 0
    REPEATED = 1
    VARIES_IN_GRAIN = 2


class Unusable(DexError):
    """A table cannot serve, though another may."""

    def __init__(self, message: str, progress: Progress) -> None:
        super().__init__("guard", message)
        self.progress = progress


def keep_least(items: Sequence[Item], rank: Callable[[Item], int]) -> list[Item]:
    least = min(map(rank, items), default=0)
    return [one for one in items if rank(one) == least]
