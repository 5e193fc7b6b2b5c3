"""Laying out a review's models and exposures, from left to right."""

from collections import defaultdict
from statistics import fmean

from dex.envelope import Json
from dex.reports.graph import GAP_Y, ROW_STEP, Box, Drawing, curve, fitted_width, without_shortcuts
from dex.reports.review_parts import VERDICTS

MOST_BOXES = 120
GAP_X = 40
# Room for the longest verdict and kind.
NARROWEST = 176
LONGEST_LABEL = 48


def drawn_models(data: Json) -> list[Json]:
    """Parents first. When they are too many, the edited and then the worst are kept."""
    ranks = list(VERDICTS)
    ranked = sorted(data["models"], key=lambda one: (not one["edited"], ranks.index(one["verdict"])))
    kept = {one["name"] for one in ranked[:MOST_BOXES]}
    return [one for one in data["models"] if one["name"] in kept]


def review_drawing(data: Json) -> Drawing | None:
    boxes: dict[str, Box] = {}
    parents: dict[str, set[str]] = {}
    for one in drawn_models(data):
        above = set(one["parents"]) & boxes.keys()
        # Edges show the way that a change travels, which is never through an unchanged model.
        changed = {name for name in above if boxes[name].state != "unchanged"}
        parents[one["name"]] = changed or (above if one["verdict"] == "unchanged" else set())
        boxes[one["name"]] = box_of(one, f"edited {one['kind']}" if one["edited"] else one["kind"])
    for one in data["exposures"][:MOST_BOXES]:
        # An exposure may share its name with a model.
        parents[f"exposure {one['name']}"] = set(one["models"]) & boxes.keys()
        boxes[f"exposure {one['name']}"] = box_of(one, "exposure")
    if len(boxes) < 2:
        return None
    parents = without_shortcuts(parents)
    columns = in_columns(parents)
    rows = max(map(len, columns))
    x = 0
    for names in columns:
        # Each box goes near its parents, so that few curves cross.
        names.sort(key=lambda name: fmean([boxes[parent].y for parent in parents[name]] or [0]))
        width = fitted_width((boxes[name] for name in names), NARROWEST)
        top = (rows - len(names)) * ROW_STEP // 2
        for row, name in enumerate(names):
            boxes[name].x, boxes[name].y, boxes[name].width = x, top + row * ROW_STEP, width
        x += width + GAP_X
    curves = sorted(curve(boxes[parent], boxes[name]) for name, above in parents.items() for parent in above)
    return Drawing(list(boxes.values()), curves, x - GAP_X, rows * ROW_STEP - GAP_Y)


def box_of(node: Json, kind: str) -> Box:
    return Box(0, 0, node["name"], kind, node["verdict"], longest_label=LONGEST_LABEL)


def in_columns(parents: dict[str, set[str]]) -> list[list[str]]:
    depths: dict[str, int] = {}
    columns = defaultdict(list)
    for name, above in parents.items():
        depths[name] = max((depths[parent] + 1 for parent in above), default=0)
        columns[depths[name]].append(name)
    return [columns[depth] for depth in sorted(columns)]
