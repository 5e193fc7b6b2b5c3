"""A review's conclusion, in a sentence that a reviewer can act on."""

import math
import re

from dex.commands.review.edits import listed
from dex.commands.review.metrics import MetricChange, relative_change
from dex.commands.review.publishing import ReviewedModel
from dex.editing.attribution import AttributedChange
from dex.envelope import Finding

CLAUSE_NAMES = {"predicate": "filter", "join": "join", "source": "source", "grain": "grouping"}
SMALLEST_SHOWN_SHARE = 0.001
# From here on a rise reads better as a multiple.
DOUBLING = 1


def summary_of(models: list[ReviewedModel], metrics: list[MetricChange], findings: list[Finding]) -> str:
    sentences = [conclusion(models, metrics)]
    unknown = with_verdict(models, "unknown")
    if unknown and (with_verdict(models, "data_changes") or with_verdict(models, "breaks")):
        sentences.append(f"The effect on {names(unknown)} is unknown.")
    # A model that breaks is a finding too, and has been named.
    if findings and not with_verdict(models, "breaks"):
        worst = findings[0]["severity"]
        alike = sum(one["severity"] == worst for one in findings)
        sentences.append(f"The branch brings {counted(alike, f'{worst} finding')}.")
    return " ".join(sentences)


def conclusion(models: list[ReviewedModel], metrics: list[MetricChange]) -> str:
    if broken := with_verdict(models, "breaks"):
        others = f", as {'does' if len(broken) == 2 else 'do'} {counted(len(broken) - 1, 'more model')}"
        return f"{broken[0]['name']} breaks{others if broken[1:] else ''}: {broken[0]['reason']}"
    changed = with_verdict(models, "data_changes")
    moved = next((one for one in metrics if relative_change(one["before"], one["after"])), None)
    if moved:
        causes = [one for one in changed if one["name"] in above(models, moved["models"])]
        cause = main_cause(causes, changed) if causes else "its definition changed"
        return f"{movement(moved['label'], moved['before'], moved['after'])}: {cause}."
    if changed:
        # The edit that reaches furthest is the news.
        chains = [
            [one for one in changed if root["name"] in above(models, [one["name"]])] for root in roots_of(changed)
        ]
        chain = max(chains, key=lambda one: (len(one), rows_touched(one[0])))
        return f"{largest_effect(chain)}: {main_cause(chain[:1], changed)}."
    if unknown := with_verdict(models, "unknown"):
        return f"The effect on {names(unknown)} is unknown. {unknown[0]['reason']}"
    if additive := with_verdict(models, "additive"):
        return f"No existing number changes: the branch only adds to {names(additive)}."
    if edited := [one for one in models if one["edited"]]:
        return f"No number changes: {names(edited)} still {'gives' if len(edited) == 1 else 'give'} the same rows."
    return "No number changes: the branch changes no model."


def largest_effect(changed: list[ReviewedModel]) -> str:
    """The total that moves most, furthest downstream. Failing that, how many models change."""
    read = {parent for model in changed for parent in model["parents"]}
    for group in ([one for one in changed if one["name"] not in read], changed):
        totals = [
            (f"The total of {model['name']}.{column['name']}", column["total_before"], column["total_after"])
            for model in group
            for column in model["columns"]
            if column["total_before"] and relative_change(column["total_before"], column["total_after"])
        ]
        if totals:
            return movement(*max(totals, key=lambda one: abs(relative_change(one[1], one[2]))))
    return f"{counted(len(changed), 'model')} {'changes' if len(changed) == 1 else 'change'}"


def movement(name: str, before: float | None, after: float | None) -> str:
    share = relative_change(before, after)
    if math.isinf(share):
        return f"{name} goes from 0 to {after:,.10g}"
    if before is not None and after is not None and min(before, after) < 0:
        return f"{name} goes from {before:,.10g} to {after:,.10g}"
    if share >= DOUBLING:
        return f"{name} becomes {share + 1:,.3g} times as large"
    size = f"{abs(share):.1%}" if abs(share) >= SMALLEST_SHOWN_SHARE else f"by less than {SMALLEST_SHOWN_SHARE:.1%}"
    return f"{name} {'rises' if share > 0 else 'falls'} {size}"


def above(models: list[ReviewedModel], names: list[str]) -> set[str]:
    """With the named models themselves."""
    reached = set(names)
    for model in reversed(models):
        if model["name"] in reached:
            reached.update(model["parents"])
    return reached


def roots_of(changed: list[ReviewedModel]) -> list[ReviewedModel]:
    return [one for one in changed if one["edited"]] or changed[:1]


def main_cause(causes: list[ReviewedModel], changed: list[ReviewedModel]) -> str:
    """What the most telling of `causes` does, and how many of all the `changed` models have edits besides."""
    roots = roots_of(causes)
    clauses = [(model, clause) for model in roots for clause in model["changes"] if clause["delta"]]
    if clauses:
        model, clause = max(clauses, key=lambda one: abs(one[1]["delta"] or 0))
        delta = clause["delta"] or 0
        rows = f"{'adds' if delta > 0 else 'drops'} {counted(abs(delta), 'row')}"
        cause = f"{clause_name(clause)} in {model['name']} {rows}"
    else:
        model = max(roots, key=rows_touched)
        cause = what_happens_in(model)
    others = len(roots_of(changed)) - 1
    return (
        f"{cause}, and {counted(others, 'other edited model')} {'changes' if others == 1 else 'change'} too"
        if others
        else cause
    )


def clause_name(clause: AttributedChange) -> str:
    name = CLAUSE_NAMES.get(clause["kind"], "clause")
    if joined := re.match(r"join to `(.*?)`", clause["detail"]):
        name = f"join to {joined[1]}"
    if clause["prior"] is None:
        return f"the new {name}"
    return f"removing the {name}" if clause["authored"] is None else f"the changed {name}"


def rows_touched(model: ReviewedModel) -> int:
    return sum(count or 0 for count in (model["rows_added"], model["rows_removed"], model["rows_changed"]))


def what_happens_in(model: ReviewedModel) -> str:
    name, before, after = model["name"], model["rows_before"], model["rows_after"]
    if after is None:
        return f"{name} is removed"
    own_cause = model["cause"].partition(";")[0]
    why = "" if own_cause.startswith("its ") else f", as {own_cause}"
    if before is not None and before != after:
        return f"{name} {'gains' if after > before else 'loses'} {counted(abs(after - before), 'row')}{why}"
    if columns := [one["name"] for one in model["columns"] if one["changed_rows"]]:
        return f"{name} has another {listed(columns)} in {counted(model['rows_changed'] or 0, 'row')}{why}"
    if rows := model["rows_added"]:
        return f"{name} has other values in {counted(rows, 'row')}{why}"
    for kind, verb in (("removed", "loses"), ("retyped", "has another type for"), ("added", "groups its rows also by")):
        if columns := [one["column"] for one in model["schema_changes"] if one["kind"] == kind]:
            return f"{name} {verb} {listed(columns)}{why}"
    return f"{name} has other columns{why}"


def with_verdict(models: list[ReviewedModel], verdict: str) -> list[ReviewedModel]:
    return [one for one in models if one["verdict"] == verdict]


def names(models: list[ReviewedModel]) -> str:
    return listed(one["name"] for one in models)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
