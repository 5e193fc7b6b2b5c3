"""SLayer's own verdict on model files. It runs as a program, since importing SLayer changes sqlglot for the process.

It reads {path: document} as JSON, and writes a list of problems.
"""

import json
import sys
from importlib.metadata import version
from typing import Any

from pydantic import ValidationError
from slayer.core.enums import BUILTIN_AGGREGATIONS, normalize_aggregation_name
from slayer.core.models import SlayerModel
from slayer.engine.syntax import AggCall, parse_expr

from dex.project.semantic_layers.neutral import validation_problems

INSTEAD = {
    "entities": "SLayer has no entities: use `primary_key` on a column, and `joins`.",
    "dimensions": "SLayer calls them `columns`.",
    "agg": "The aggregation is part of `formula`, as in `amount:sum`.",
    "agg_time_dimension": "SLayer has only the model's `default_time_dimension`.",
}


def aggregations(node: object) -> list[str]:
    if isinstance(node, tuple | list):
        return [name for one in node for name in aggregations(one)]
    inner = aggregations(list(vars(node).values())) if hasattr(node, "model_dump") else []
    return [node.agg, *inner] if isinstance(node, AggCall) else inner


def problems_of(path: str, document: dict[str, Any], custom: set[str]) -> list[str]:
    try:
        model = SlayerModel.model_validate(document, extra="forbid")
    except ValidationError as error:
        found = validation_problems(path, document, SlayerModel, error)
        hints = [INSTEAD.get(str(one["loc"][-1]), "") if one["loc"] else "" for one in error.errors()]
        return [
            f"{one} {hint}".strip() + f" (motley-slayer {version('motley-slayer')})"
            for one, hint in zip(found, hints, strict=True)
        ]
    found = []
    for measure in model.measures:
        place = f"{path}, measure `{measure.name or measure.formula}`"
        try:
            used = {normalize_aggregation_name(name) for name in aggregations(parse_expr(measure.formula))}
        except Exception as error:  # SLayer's errors have no common base.
            found.append(f"{place}: {str(error).splitlines()[0]}")
        else:
            found += [
                f"{place}: `{name}` is not an aggregation." for name in sorted(used - BUILTIN_AGGREGATIONS - custom)
            ]
    return found


if __name__ == "__main__":
    documents = json.load(sys.stdin)
    custom = {
        str(one.get("name"))
        for given in documents.values()
        for one in given.get("aggregations") or []
        if isinstance(one, dict)
    }
    print(json.dumps([one for path, document in documents.items() for one in problems_of(path, document, custom)]))
