"""What a new model's YAML says of it."""

from collections.abc import Iterator

from sqlglot import exp

from dex.commands.mart.design import Design, Fact
from dex.commands.mart.expressions import (
    Mention,
    function_of,
    is_total,
    measures_in,
    mentions,
    minds_repeats,
    terms,
    written,
)
from dex.commands.mart.request import Request, Wanted
from dex.commands.mart.sql import AUDIT
from dex.editing.payload import Assumption, Column, Declaration, Population

AUDIT_WORDS = {"built_at": "When dbt built the row.", "dbt_invocation_id": "The dbt run that built the row."}


def declare(request: Request, name: str, key: str, design: Design, dialect: str) -> Declaration:
    grain, first = list(design.grain), design.facts[0]
    each = " and ".join([", ".join(grain[:-1]), grain[-1]] if grain[1:] else grain)
    columns = {key: Column(role="key", description=f"A hash of {each}.", null_rule="never", pii="none")}
    for wanted in request.outputs:
        whole = (design.grain | design.attributes | design.measured)[wanted.name]
        columns[wanted.name] = meaning(wanted, whole)
        if isinstance(whole, exp.Column):
            original = first.shared[Mention.of(whole)].column
            known = original.table.node.columns.get(original.name) if original.table.node else None
            columns[wanted.name].description = (
                wanted.description or (known and known.description) or f"From {original}."
            )
        if wanted.name in grain:
            columns[wanted.name].role, columns[wanted.name].null_rule = "dimension", "null where the rows have no value"
    columns |= {
        one: Column(role="attribute", description=AUDIT_WORDS[one], pii="none") for one in AUDIT if request.audit
    }
    tables = " or ".join(one.table.name for one in design.facts if not design.anchor or design.anchor in one.own)
    return Declaration(
        model=name,
        description=request.description or f"One row for each {each}.",
        grain=grain,
        population=Population(rule=f"Each {each} that has a row in {tables}."),
        columns=columns,
        assumptions=[one for fact in design.facts for one in assumptions(fact, design.anchor, dialect)] or None,
    )


def meaning(wanted: Wanted, whole: exp.Expr) -> Column:
    text = wanted.expr or wanted.name
    column = Column(role="attribute", description=wanted.description or f"{text}.", pii=wanted.pii or "none")
    if measures := measures_in(whole):
        is_bare = measures == [whole]
        column.role, column.aggregation = "measure", function_of(whole).key if is_bare else None
        column.additivity = "additive" if is_bare and is_total(whole) and minds_repeats(whole) else "non_additive"
    return column


def assumptions(fact: Fact, anchor: exp.Expr | None, dialect: str) -> Iterator[Assumption]:
    """The choices that the request left to dex, and that change a number."""
    for measure, places in (one for one in fact.own.items() if one[0] != anchor):
        if not any(terms(measure)) or any(
            places[one].column.is_repeated or places[one].path for one in mentions(measure) if not one.qualifier
        ):
            yield Assumption(
                decision=f"the rows behind {written(measure, dialect)}", chosen=fact.table.name, evidence="default"
            )
    if fact.table.narrowings:
        yield Assumption(
            decision=f"the rows of {fact.table.name}",
            chosen="as it filters them",
            evidence="precedent",
            detail="No model has them unfiltered.",
        )
