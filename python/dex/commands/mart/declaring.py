"""What a new model's YAML says of it."""

from collections.abc import Iterator

from sqlglot import exp

from dex.commands.mart.claims import Evidence, Matches
from dex.commands.mart.design import Design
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
from dex.commands.mart.facts import Fact
from dex.commands.mart.paths import Basis
from dex.commands.mart.request import Request, Wanted
from dex.commands.mart.sql import AUDIT
from dex.editing.payload import Assumption, Column, Declaration, Population

AUDIT_WORDS = {"built_at": "When dbt built the row.", "dbt_invocation_id": "The dbt run that built the row."}


def declare(request: Request, key: str, design: Design, evidence: Evidence, dialect: str) -> Declaration:
    shape, first = design.shape, design.facts[0]
    grain = list(shape.grain)
    each = " and ".join([", ".join(grain[:-1]), grain[-1]] if grain[1:] else grain)
    columns = {key: Column(role="key", description=f"A hash of {each}.", null_rule="never", pii="none")}
    for wanted in request.outputs:
        whole = (shape.grain | shape.attributes | shape.measured)[wanted.name]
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
    assumptions = [
        *(one for fact in design.facts for one in about_rows(fact, design.anchor, dialect)),
        *about_names(design),
        *about_joins(design, evidence),
    ]
    return Declaration(
        model=request.name or "",
        description=request.description or f"One row for each {each}.",
        grain=grain,
        population=Population(rule=f"Each {each} that has a row in {tables}{where(request.filter)}."),
        columns=columns,
        assumptions=assumptions or None,
    )


def where(conditions: list[str]) -> str:
    parts = [f"({one})" for one in conditions] if len(conditions) > 1 else conditions
    return f", where {' and '.join(parts)}" if parts else ""


def meaning(wanted: Wanted, whole: exp.Expr) -> Column:
    text = wanted.expr or wanted.name
    text = f"The {wanted.time_grain} of {text}" if wanted.time_grain else text
    description = wanted.description or f"{text}{where(wanted.filter)}."
    column = Column(role="attribute", description=description, pii=wanted.pii or "none")
    if measures := measures_in(whole):
        is_bare = measures == [whole]
        column.role, column.aggregation = "measure", function_of(whole).key if is_bare else None
        column.additivity = "additive" if is_bare and is_total(whole) and minds_repeats(whole) else "non_additive"
    return column


def about_rows(fact: Fact, anchor: exp.Expr | None, dialect: str) -> Iterator[Assumption]:
    """The choices that the request left to dex, and that change a number."""
    for measure, places in (one for one in fact.own.items() if one[0] != anchor):
        if not any(terms(measure)) or any(
            places[one].column.may_repeat or places[one].path for one in mentions(measure) if not one.qualifier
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


def about_names(design: Design) -> Iterator[Assumption]:
    for mention in design.shape.fields:
        read = dict.fromkeys(place.column for fact in design.facts for one, place in fact.places if one == mention)
        if mention in design.guesses or len({one.root for one in read}) > 1:
            yield Assumption(
                decision=f"what `{mention}` means",
                chosen=" and ".join(map(str, read)),
                evidence="default",
                detail="Several models have a field of this name.",
            )


def about_joins(design: Design, evidence: Evidence) -> Iterator[Assumption]:
    for hop in design.hops:
        decision = f"the join to {hop.table.name}"
        if hop.basis is Basis.REQUEST:
            yield Assumption(decision=decision, chosen=str(hop), evidence="request")
        elif hop.basis is Basis.PROJECT_SQL:
            yield Assumption(decision=decision, chosen=str(hop), evidence="precedent")
        elif hop.basis is Basis.NAMES:
            yield Assumption(decision=decision, chosen=str(hop), evidence="data", detail="By the columns' names.")
    for claim in design.claims:
        if not isinstance(claim, Matches):
            detail = f"When it was planned, {evidence.says(claim)}."
            yield Assumption(decision="what no test said", chosen=str(claim), evidence="data", detail=detail)
