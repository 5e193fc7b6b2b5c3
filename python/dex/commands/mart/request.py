"""The mart request."""

import difflib
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from dex.editing.payload import Strict, read_as
from dex.sql.names import is_plain

MOST_COLUMNS, LONGEST_EXPRESSION = 500, 10_000
LAYER_WORDS = {"mart": "marts", "gold": "marts", "silver": "intermediate"}
TIME_GRAINS = ("minute", "hour", "day", "week", "month", "quarter", "year")
FILTER_KEYS = ("filter", "filters", "where")
# What other tools call a key, where the spelling would not suggest it.
KNOWN_AS = {
    "grain": ("dimensions", "group_by", "by", "keys"),
    "columns": ("measures", "metrics", "fields", "select"),
    "expr": ("sql", "formula", "agg", "column", "field"),
    "filter": ("having", "condition", "when"),
    "time_grain": ("grain", "granularity", "period", "interval"),
    "from": ("model", "table", "source", "base"),
    "via": ("join", "joins", "through", "path"),
}
EQUALITY = re.compile(r"(\w+\.\w+)\s*=\s*(\w+\.\w+)")
ALIASED = re.compile(r"(?is)(.+)\sas\s+(\w+)\s*")


def plain(name: str) -> str:
    if not is_plain(name.lower()):
        raise ValueError(
            f"`{name}` would need quoting. Use letters, digits and `_`, and no SQL keyword. `expr` may quote a name"
        )
    return name.lower()


def listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


def with_nearest(problem: str, given: str, known: list[str]) -> str:
    other_name = [one for one in known if given.lower() in KNOWN_AS.get(one, ())]
    nearest = other_name or difflib.get_close_matches(given.lower(), known, n=1)
    return f"{problem}. The nearest is `{nearest[0]}`" if nearest else problem


def known_time_grain(given: str) -> str:
    grain = "day" if given.lower() == "daily" else given.lower().removesuffix("ly")
    if grain not in TIME_GRAINS:
        raise ValueError(f"`{given}` is not one of {', '.join(TIME_GRAINS)}")
    return grain


def waypoint(given: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)?", given):
        raise ValueError(
            f"`{given}` is not a foreign key or a model. A join goes in the request's `via`, as `a.x = b.y`"
        )
    return given.lower()


def equalities(given: str) -> list[tuple[str, str]]:
    matches = [EQUALITY.fullmatch(one) for one in re.split(r"\s+and\s+", given.strip().lower())]
    pairs = [(one[1], one[2]) for one in matches if one]
    models = {(ours.partition(".")[0], theirs.partition(".")[0]) for ours, theirs in pairs}
    if len(pairs) < len(matches) or len(models) > 1:
        raise ValueError(f"`{given}` is not a join. Write `a.x = b.y`, or `a.x = b.y and a.z = b.z`")
    return pairs


def waypoint_or_join(given: str) -> str:
    return given if "=" in given and equalities(given) else waypoint(given)


Name = Annotated[str, AfterValidator(plain)]
Conditions = Annotated[list[Annotated[str, Field(max_length=LONGEST_EXPRESSION)]], BeforeValidator(listed)]


class Entry(Strict):
    """A mapping of the request. It takes each name for a filter, and names the nearest key to one that it lacks."""

    @model_validator(mode="before")
    @classmethod
    def with_known_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known = [one.alias or name for name, one in cls.model_fields.items()]
        if "filter" in known:
            filters = [listed(given[key]) for key in FILTER_KEYS if given.get(key) is not None]
            conditions = [one for some in filters for one in (some if isinstance(some, list) else [some])]
            given = {key: value for key, value in given.items() if key not in FILTER_KEYS} | {"filter": conditions}
        # A key with a bracket is the rest of an unquoted value, which has a message of its own.
        if unknown := [str(key) for key in given if key not in known and ")" not in str(key)]:
            problem = with_nearest(f"There is no key `{unknown[0]}`", unknown[0], known)
            raise ValueError(f"{problem}. The keys are {', '.join(known)}")
        return given


class Wanted(Entry):
    """With no `expr`, the column is the field of that name."""

    name: Name
    expr: str | None = Field(default=None, max_length=LONGEST_EXPRESSION)
    filter: Conditions = Field(default=[], max_length=MOST_COLUMNS)
    time_grain: Annotated[str, AfterValidator(known_time_grain)] | None = None
    via: Annotated[list[Annotated[str, AfterValidator(waypoint)]], BeforeValidator(listed)] = Field(default=[])
    pii: Annotated[
        str | None,
        BeforeValidator(lambda given: {True: "personal", False: "none"}[given] if isinstance(given, bool) else given),
    ] = None
    description: str | None = None

    @model_validator(mode="before")
    @classmethod
    def from_a_field(cls, given: object) -> object:
        if not isinstance(given, str):
            return given
        if len(given) <= LONGEST_EXPRESSION and (aliased := ALIASED.fullmatch(given)):
            return {"name": aliased[2], "expr": aliased[1]}
        return {"name": given.rpartition(".")[2], "expr": given}


class Feed(Entry):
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


class Request(Entry):
    name: Name | None = None
    add_to: str | None = None
    layer: Annotated[
        Literal["marts", "intermediate"] | None, BeforeValidator(lambda given: LAYER_WORDS.get(str(given), given))
    ] = None
    description: str | None = None
    grain: Annotated[list[Wanted], BeforeValidator(listed)] = Field(default=[], max_length=MOST_COLUMNS)
    columns: Annotated[list[Wanted], BeforeValidator(listed)] = Field(default=[], max_length=MOST_COLUMNS)
    filter: Conditions = Field(default=[], max_length=MOST_COLUMNS)
    base: str | None = Field(default=None, alias="from")
    via: Annotated[list[Annotated[str, AfterValidator(waypoint_or_join)]], BeforeValidator(listed)] = Field(default=[])
    sources: dict[str, Feed] = Field(default={})
    audit: bool = False

    @model_validator(mode="after")
    def is_whole(self) -> Self:
        if not self.add_to and not (self.name and self.grain):
            raise ValueError("Give `name` and `grain`, of one field or more, or `add_to`")
        if self.add_to and not self.columns:
            raise ValueError("Give the `columns` to add")
        if self.add_to and (self.filter or self.base):
            raise ValueError("`add_to` keeps a model's rows, so it takes no `from`, and `filter` only on a column")
        for names in ([one.name for one in self.grain], [one.name for one in self.columns]):
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"`{twice[0]}` is listed twice")
        return self

    @property
    def joins(self) -> list[list[tuple[str, str]]]:
        """Those that `via` spells out, as pairs of `model.column`."""
        return [equalities(one) for one in self.via if "=" in one]

    @property
    def waypoints(self) -> list[str]:
        """The foreign keys and models that a join should pass, where there is a choice."""
        return [one for one in self.via if "=" not in one] + [ours for pairs in self.joins for ours, _ in pairs]

    @property
    def outputs(self) -> list[Wanted]:
        """The grain first. An entry of `columns` may define a column of the grain."""
        given = {one.name: one for one in self.columns}
        return list(({one.name: one for one in self.grain} | given).values())


def read_request(given: object) -> Request:
    return read_as(Request, given, "The request")
