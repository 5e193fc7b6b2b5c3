"""The mart request."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from dex.editing.payload import Strict, read_as
from dex.sql.names import is_plain

MOST_COLUMNS, LONGEST_EXPRESSION = 500, 10_000
LAYER_WORDS = {"mart": "marts", "gold": "marts", "silver": "intermediate"}


def plain(name: str) -> str:
    if not is_plain(name.lower()):
        raise ValueError(
            f"`{name}` would need quoting. Use letters, digits and `_`, and no SQL keyword. `expr` may quote a name"
        )
    return name.lower()


def listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


Name = Annotated[str, AfterValidator(plain)]


class Wanted(Strict):
    """With no `expr`, the column is the field of that name."""

    name: Name
    expr: str | None = Field(default=None, max_length=LONGEST_EXPRESSION)
    pii: Annotated[
        str | None,
        BeforeValidator(lambda given: {True: "personal", False: "none"}[given] if isinstance(given, bool) else given),
    ] = None
    description: str | None = None

    @model_validator(mode="before")
    @classmethod
    def from_a_field(cls, given: object) -> object:
        return {"name": given.rpartition(".")[2], "expr": given} if isinstance(given, str) else given


class Feed(Strict):
    """How a raw table changes. `confirmed` is a person's word on the watermark, or for a large full reload."""

    kind: Literal["change_feed", "snapshot", "period_window"] | None = Field(default=None, alias="class")
    watermark: str | None = None
    confirmed: bool = False
    window: int | None = Field(default=None, gt=0, le=36_500)

    @field_validator("kind", mode="before")
    @classmethod
    def in_any_spelling(cls, given: object) -> object:
        return re.sub(r"[ -]", "_", given.lower()) if isinstance(given, str) else given

    @field_validator("window", mode="before")
    @classmethod
    def in_days(cls, given: object) -> object:
        return re.sub(r"\s*(d|days?)$", "", given) if isinstance(given, str) else given


class Request(Strict):
    name: Name | None = None
    add_to: str | None = None
    layer: Annotated[
        Literal["marts", "intermediate"] | None, BeforeValidator(lambda given: LAYER_WORDS.get(str(given), given))
    ] = None
    description: str | None = None
    grain: Annotated[list[Wanted], BeforeValidator(listed)] = Field(default=[], max_length=MOST_COLUMNS)
    columns: Annotated[list[Wanted], BeforeValidator(listed)] = Field(default=[], max_length=MOST_COLUMNS)
    sources: dict[str, Feed] = Field(default={})
    audit: bool = False

    @model_validator(mode="after")
    def is_whole(self) -> Self:
        if not self.add_to and not (self.name and self.grain):
            raise ValueError("Give `name` and `grain`, of one field or more, or `add_to`")
        if self.add_to and not self.columns:
            raise ValueError("Give the `columns` to add")
        for names in ([one.name for one in self.grain], [one.name for one in self.columns]):
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"`{twice[0]}` is listed twice")
        return self

    @property
    def outputs(self) -> list[Wanted]:
        """The grain first. An entry of `columns` may define a column of the grain."""
        given = {one.name: one for one in self.columns}
        return list(({one.name: one for one in self.grain} | given).values())


def read_request(given: object) -> Request:
    return read_as(Request, given, "The request")
