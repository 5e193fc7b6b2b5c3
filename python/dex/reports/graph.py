"""Laying out what one finding reaches, from left to right."""

from collections import defaultdict
from dataclasses import dataclass
from graphlib import TopologicalSorter

from dex.envelope import Finding, Json

WIDTH, HEIGHT, GAP_X, GAP_Y = 150, 34, 26, 10
MOST_COLUMNS, MOST_ROWS, LONGEST_LABEL = 6, 5, 21


@dataclass
class Box:
    x: int
    y: int
    title: str
    kind: str
    state: str

    @property
    def label(self) -> str:
        return self.title if len(self.title) <= LONGEST_LABEL else self.title[: LONGEST_LABEL - 1] + "…"


@dataclass
class Drawing:
    boxes: list[Box]
    curves: list[str]
    width: int
    height: int


def reached(finding: Finding, graph: Json) -> dict[str, set[str]]:
    """Each node that the finding reaches, with the nearest such nodes above it."""
    nodes, start = graph["nodes"], set(graph["starts"].get(finding["id"], []))
    named = {
        "model": finding["impacted_models"],
        "snapshot": finding["impacted_models"],
        "metric": finding["impacted_metrics"],
        "exposure": finding["impacted_exposures"],
    }
    shown: dict[str, set[str]] = {}
    nearest: dict[str, set[str]] = {}
    for id in TopologicalSorter({id: one["parents"] for id, one in nodes.items()}).static_order():
        above = set().union(*(nearest.get(parent, ()) for parent in nodes[id]["parents"]))
        if id in start or (above and nodes[id]["name"] in named.get(nodes[id]["kind"], ())):
            shown[id], nearest[id] = above, {id}
        elif nodes[id]["kind"] in ("semantic_model", "saved_query"):
            nearest[id] = above
    return shown


def drawing(finding: Finding, graph: Json) -> Drawing | None:
    """A long chain is folded in the middle, and a crowded column at its end. Metrics and exposures stay in sight."""
    parents, nodes = reached(finding, graph), graph["nodes"]
    if len(parents) < 2:
        return None
    depths: dict[str, int] = {}
    for id, above in parents.items():
        depths[id] = max((depths[one] + 1 for one in above), default=0)
    surplus, middle = max(max(depths.values()) + 1 - MOST_COLUMNS, 0), MOST_COLUMNS // 2 - 1
    columns = defaultdict(list)
    for id, depth in depths.items():
        columns[depth if depth <= middle else max(depth - surplus, middle)].append(id)

    measured = {one["identifier"] for one in finding["effects"]}
    rows, boxes = min(max(map(len, columns.values())), MOST_ROWS), dict[str, Box]()
    for number, ids in columns.items():
        ids.sort(
            key=lambda id: (
                nodes[id]["kind"] not in ("exposure", "metric"),
                nodes[id]["identifier"] not in measured,
                nodes[id]["name"],
            )
        )
        folded = ids[MOST_ROWS - 1 :] if len(ids) > MOST_ROWS else []
        top = (rows - min(len(ids), MOST_ROWS)) * (HEIGHT + GAP_Y) // 2
        for row, id in enumerate(ids):
            node, place = nodes[id], (number * (WIDTH + GAP_X), top + min(row, MOST_ROWS - 1) * (HEIGHT + GAP_Y))
            state = "cause" if not parents[id] else "effect" if node["identifier"] in measured else "reached"
            boxes[id] = (
                Box(*place, f"and {len(folded):,} more", "", "reached")
                if id in folded
                else Box(*place, node["name"], node["kind"], state)
            )
    curves = {
        curve(boxes[one], boxes[id]) for id, above in parents.items() for one in above if boxes[one].x < boxes[id].x
    }
    distinct = list({(one.x, one.y): one for one in boxes.values()}.values())
    return Drawing(distinct, sorted(curves), len(columns) * (WIDTH + GAP_X) - GAP_X, rows * (HEIGHT + GAP_Y) - GAP_Y)


def curve(left: Box, right: Box) -> str:
    start, y, end = left.x + WIDTH, left.y + HEIGHT // 2, right.y + HEIGHT // 2
    return f"M{start} {y}C{start + GAP_X // 2} {y} {right.x - GAP_X // 2} {end} {right.x} {end}"
