"""What a plan does to rows, to totals and to what lies downstream."""

from collections import Counter
from collections.abc import Iterator

from dex.envelope import Json
from dex.reports import review_parts as review
from dex.reports.answers import joined
from dex.reports.terminal import counted, listed

IMPACTS = {"breaking": "affected", "unknown": "perhaps affected", "additive": "not affected"}
MOST_DOWNSTREAM_NAMES = 6


def plan_headline(models: list[Json]) -> str:
    """Of the model whose rows move most. One that was not measured comes before one that stays the same."""
    first = max(models, key=lambda one: (abs(one["net_delta"] or 0), len(moved_columns(one)), one["net_delta"] is None))
    others = f", among {counted(len(models), 'edited model')}" if len(models) > 1 else ""
    return effect_in_words(first) + others


def plan_lead(data: Json) -> list[str]:
    readers = [one for model in data["row_attribution"] for one in model["downstream"]]
    affected = {(one["kind"], one["name"]) for one in readers if one["impact"] == "breaking"}
    counts = Counter(kind for kind, _ in sorted(affected))
    reach = joined([counted(number, kind.replace("_", " ")) for kind, number in counts.items()])
    intent = (data.get("intent") or "").rstrip(".")
    sentences = [intent and f"The plan: {intent}.", reach and f"Downstream, it affects {reach}."]
    return [one for one in sentences if one]


def moves_numbers(models: list[Json]) -> bool:
    """Or may, for all that was measured."""
    return any(one["net_delta"] != 0 or moved_columns(one) for one in models)


def effect_in_words(model: Json) -> str:
    name, before, after = model["model"], model["baseline_rows"], model["authored_rows"]
    if before is None or after is None:
        return f"The effect on {name} was not measured"
    if before != after:
        return f"{name} goes from {before:,} to {counted(after, 'row')} ({review.change_in_words(before, after)})"
    kept = f"{name} keeps {counted(after, 'row')}"
    if moved := moved_columns(model):
        return f"{kept}, with other values in {counted(len(moved), 'column')}"
    if model["columns"].get("rows_added") or model["columns"].get("rows_removed"):
        return f"{kept}, but not the same ones"
    return kept


def moved_columns(model: Json) -> list[Json]:
    changes = model["columns"].get("changes", [])
    return [one for one in changes if one["changed_rows"] or one["total_before"] != one["total_after"]]


def model_parts(model: Json) -> Iterator[str | review.Table]:
    yield from review.column_tables(moved_columns(model))
    yield from review.tables(
        ["Edit", "SQL", ">Its effect on rows"], [review.clause_row(one) for one in model["changes"]]
    )
    reasons = [one["reason"] for one in model["changes"] if not one["attributed"]] + [model["columns"].get("reason")]
    yield from filter(None, dict.fromkeys(reasons))


def downstream(model: Json) -> Iterator[tuple[str, list[str]]]:
    """Each kind of impact in words, with the names that it falls on."""
    for impact, words in IMPACTS.items():
        readers = [one for one in model["downstream"] if one["impact"] == impact]
        readers.sort(key=lambda one: (one["kind"] != "exposure", one["kind"] != "metric"))
        names = [one["name"] if one["kind"] == "model" else f"{one['name']} ({one['kind']})" for one in readers]
        if names:
            yield words, list(dict.fromkeys(names))


def downstream_lines(model: Json) -> Iterator[str]:
    for words, names in downstream(model):
        yield f"{words.capitalize()} downstream: {listed(names, MOST_DOWNSTREAM_NAMES)}."
