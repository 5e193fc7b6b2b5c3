"""Warnings about a design that is sound, but may not be what the request means."""

from collections.abc import Iterator

from dex.commands.mart.claims import Evidence, Matches
from dex.commands.mart.design import Design
from dex.commands.mart.expressions import minds_repeats, terms
from dex.commands.mart.finder import passes
from dex.commands.mart.paths import Basis
from dex.commands.mart.relationships import LEAST_MATCHED_SHARE
from dex.commands.mart.repeats import Repeats
from dex.commands.mart.tables import Table


def cautions(design: Design, repeats: Repeats, via: list[str]) -> list[str]:
    warnings = [
        *poor_matches(design, repeats.evidence),
        *other_rows(design),
        *allowed_repeats(design, repeats),
        *unused_via(design, via),
    ]
    return list(dict.fromkeys(warnings))


def poor_matches(design: Design, evidence: Evidence) -> Iterator[str]:
    claims = [Matches(hop.ours, hop.theirs, LEAST_MATCHED_SHARE) for hop in design.hops if hop.basis > Basis.DECLARED]
    if evidence.session.may_scan:
        evidence.count(claims)
    for claim in claims:
        if evidence.verdict(claim) is False:
            yield f"{evidence.says(claim)}. The others have null for that table's fields."


def other_rows(design: Design) -> Iterator[str]:
    tables = [one.table for one in design.facts if not design.anchor]
    for table in tables:
        for above in (one for one in ancestors(table) if one in tables and one.narrowings < table.narrowings):
            yield (
                f"Some measures are over {table.name}, which filters its rows, and some over all of {above.name}."
                f" To have them all over the same rows, give `from: {table.name}`."
            )


def ancestors(table: Table) -> list[Table]:
    return [table.parent, *ancestors(table.parent)] if table.parent else []


def allowed_repeats(design: Design, repeats: Repeats) -> Iterator[str]:
    """A column that the request names, or that its model computes, is added up as it is, though it may repeat."""
    for fact in design.facts:
        for measure, places in fact.own.items():
            for [mention] in (one for one in terms(measure) if len(one) == 1 and minds_repeats(measure)):
                column = places[mention].column
                if places[mention].path or column.is_measure:
                    continue
                for doubtful in filter(None, (column, column.lineage[-1].unscaled)):
                    if not repeats.is_proven_once(doubtful):
                        yield f"Aggregating `{mention}` {repeats.harm(doubtful)}."


def unused_via(design: Design, via: list[str]) -> Iterator[str]:
    places = [place for fact in design.facts for _, place in fact.places]
    for name in dict.fromkeys([*via, *(name for one in design.shape.fields for name in one.via)]):
        if not any(passes(place, name) for place in places):
            yield f"`via: {name}` was not used: no join of the model is on that column, or to that model."
