"""Seeded edits of a project's models: defects, harmless rewrites, and added and dropped columns."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from dex.editing.source_map import SourceMap, Written
from dex.sql.mutants import Mutable, Place
from dex.sql.parsing import only_statement
from dex.sql.tokens import Tokens, aligned
from dex.sql.tree import Unknown

DIALECT = "duckdb"
SHARES = {"mutant": 70, "harmless": 10, "added column": 10, "dropped column": 10}
HARMLESS = {
    "a comment": "-- Reviewed.\n{code}",
    "a subquery": "select * from (\n{code}\n) as rewritten",
    "a CTE and a true filter": "with rewritten as (\n{code}\n)\nselect * from rewritten where 1 = 1",
    "an empty union": "with rewritten as (\n{code}\n)\nfrom rewritten union all from rewritten where false",
}
# How many unchanged words on either side may be rewritten with a defect, to find its place in the user's own layout.
MARGINS = sorted(product(range(4), repeat=2), key=sum)
CONTEXT_STEP = 8


@dataclass(frozen=True)
class Model:
    """`code` is its file, and `sql` what that compiles to. An ephemeral model has no `columns`."""

    name: str
    path: str
    code: str
    sql: str
    columns: list[str]


@dataclass(frozen=True)
class Edit:
    model: Model
    kind: str
    detail: str
    code: str


def edit_numbered(models: list[Model], number: int, seed: int) -> Edit:
    """The same for the same arguments, whatever was generated before."""
    chance = random.Random(f"{seed}/{number}")
    [kind] = chance.choices(list(SHARES), list(SHARES.values()))
    for model in chance.sample(models, len(models)):
        if found := next(edits_of(model, kind, chance), None):
            return Edit(model, kind, *found)
    raise SystemExit(f"No model of this project can take an edit of the kind `{kind}`.")


def edits_of(model: Model, kind: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    """A description, and the file's new text."""
    wrapped = f"from (\n{model.code}\n) as edited"
    if kind == "mutant":
        yield from mutants_of(model, chance)
    elif kind == "harmless":
        name = chance.choice(list(HARMLESS))
        yield name, HARMLESS[name].format(code=model.code)
    elif len(model.columns) > 1:
        column = chance.choice(model.columns)
        if kind == "added column":
            yield f"from {column}", f'select *, "{column}" is null as is_left_empty {wrapped}'
        else:
            yield column, f'select * exclude ("{column}") {wrapped}'


def mutants_of(model: Model, chance: random.Random) -> Iterator[tuple[str, str]]:
    try:
        mutable = Mutable(model.sql, DIALECT)
    except Unknown:
        return
    for place in chance.sample(list(mutable.sites), len(mutable.sites)):
        if splice := splice_of(mutable, place, model.sql):
            start, end, text = splice
            detail = f"{mutable.sites[place].operator}: `{model.sql[start:end]}` -> `{text}`"
            yield " ".join(detail.split()), in_the_file(model, *splice) or around_the_code(model, *splice)


def splice_of(mutable: Mutable, place: Place, sql: str) -> tuple[int, int, str] | None:
    """A span of `sql`, and the text in its place that makes the mutant."""
    plain, mutant, own = (lower_case_tokens(text) for text in (mutable.sql(None), mutable.sql(place), sql))
    if plain.words == mutant.words:
        return None
    lead = shared_start(plain.words, mutant.words)
    tail = shared_start(plain.words[lead:][::-1], mutant.words[lead:][::-1])
    in_own = aligned(plain, own)
    wanted = only_statement(mutant.text, DIALECT).sql(DIALECT, comments=False)
    for left, right in MARGINS:
        first, last = lead - left, len(plain.words) - 1 - tail + right
        if first > last or first not in in_own or last not in in_own:
            continue
        start, end = span_of(own, in_own[first], in_own[last])
        last_new = len(mutant.words) - 1 - tail + right
        text = mutant.text[slice(*span_of(mutant, first, last_new))] if last_new >= first else ""
        try:
            if only_statement(sql[:start] + text + sql[end:], DIALECT).sql(DIALECT, comments=False) == wanted:
                return start, end, text
        except Unknown:
            continue
    return None


def lower_case_tokens(sql: str) -> Tokens:
    tokens = Tokens(sql)
    tokens.words = [word if word.startswith("'") else word.lower() for word in tokens.words]
    return tokens


def shared_start(one: list[str], other: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def span_of(tokens: Tokens, first: int, last: int) -> tuple[int, int]:
    return tokens.starts[first], tokens.starts[last] + len(tokens.words[last])


def in_the_file(model: Model, start: int, end: int, text: str) -> str | None:
    """None unless the file spells that span just as it compiles."""
    origin = SourceMap(model.code, model.sql).between(start, end)
    if not isinstance(origin, Written) or origin.in_loop or model.code[slice(*origin.span)] != model.sql[start:end]:
        return None
    return model.code[: origin.span[0]] + text + model.code[origin.span[1] :]


def around_the_code(model: Model, start: int, end: int, text: str) -> str:
    """Jinja wrote the span, so Jinja replaces it, with enough of its surroundings to tell it from any other."""
    sql, low, high = model.sql, start, end
    while sql.count(sql[low:high]) > 1:
        low, high = max(low - CONTEXT_STEP, 0), high + CONTEXT_STEP
    old, new = (json.dumps(one, ensure_ascii=False) for one in (sql[low:high], sql[low:start] + text + sql[end:high]))
    return f"{{% set original %}}{model.code.strip()}{{% endset %}}\n{{{{ original | replace({old}, {new}) }}}}\n"
