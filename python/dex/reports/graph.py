"""Laying out what one finding reaches, from left to right."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter

from dex.envelope import Finding, Json

# A box and the gaps around it, in pixels.
WIDTH = 136
HEIGHT = 38
GAP_X = 26
GAP_Y = 10
ROW_STEP = HEIGHT + GAP_Y

MOST_COLUMNS = 6
MOST_ROWS = 5
LONGEST_LABEL = 36
# Of the 12-pixel monospace that names are set in.
CHARACTER_WIDTH = 7.3
PADDING = 16


@dataclass
class Box:
    x: int
    y: int
    title: str
    kind: str
    state: str
    width: int = WIDTH
    longest_label: int = LONGEST_LABEL

    @property
    def label(self) -> str:
        """A long name loses its middle, since names that share a prefix differ at their end."""
        if len(self.title) <= self.longest_label:
            return self.title
        half = (self.longest_label - 1) // 2
        return f"{self.title[:half]}…{self.title[-half:]}"


@dataclass
class Drawing:
    boxes: list[Box]
    curves: list[str]
    width: int
    height: int


def fitted_width(boxes: Iterable[Box], narrowest: int = WIDTH) -> int:
    """Of a column that shows each of these boxes' labels."""
    return max([narrowest, *(round(len(box.label) * CHARACTER_WIDTH) + PADDING for box in boxes)])


def reached(finding: Finding, graph: Json) -> dict[str, set[str]]:
    """Each node that the finding reaches, with the nearest such nodes above it."""
    nodes = graph["nodes"]
    start = set(graph["starts"].get(finding["id"], []))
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


def without_shortcuts(parents: dict[str, set[str]]) -> dict[str, set[str]]:
    """Drops an edge that a longer path repeats: it would run behind the boxes between."""
    ancestors: dict[str, set[str]] = {}
    direct = {}
    for name, above in parents.items():
        further = set().union(*(ancestors[parent] for parent in above))
        ancestors[name], direct[name] = above | further, above - further
    return direct


def columns_by_depth(parents: dict[str, set[str]]) -> dict[int, list[str]]:
    """The nodes of each column. The depths that do not fit share the middle one."""
    depths: dict[str, int] = {}
    for id, above in parents.items():
        depths[id] = max((depths[one] + 1 for one in above), default=0)
    surplus = max(max(depths.values()) + 1 - MOST_COLUMNS, 0)
    middle = MOST_COLUMNS // 2 - 1
    columns = defaultdict(list)
    for id, depth in depths.items():
        column = depth if depth <= middle else max(depth - surplus, middle)
        columns[column].append(id)
    return columns


def drawing(finding: Finding, graph: Json) -> Drawing | None:
    """A long chain is folded in the middle, and a crowded column at its end. Metrics and exposures stay in sight."""
    parents = without_shortcuts(reached(finding, graph))
    if len(parents) < 2:
        return None
    nodes = graph["nodes"]
    columns = columns_by_depth(parents)

    measured = {one["identifier"] for one in finding["effects"]}
    rows = min(max(map(len, columns.values())), MOST_ROWS)
    boxes: dict[str, Box] = {}
    x = 0
    for _, ids in sorted(columns.items()):
        ids.sort(
            key=lambda id: (
                nodes[id]["kind"] not in ("exposure", "metric"),
                nodes[id]["identifier"] not in measured,
                nodes[id]["name"],
            )
        )
        folded = ids[MOST_ROWS - 1 :] if len(ids) > MOST_ROWS else []
        top = (rows - min(len(ids), MOST_ROWS)) * ROW_STEP // 2
        for row, id in enumerate(ids):
            node = nodes[id]
            y = top + min(row, MOST_ROWS - 1) * ROW_STEP
            if id in folded:
                boxes[id] = Box(x, y, f"and {len(folded):,} more", "", "reached")
            elif not parents[id]:
                boxes[id] = Box(x, y, node["name"], node["kind"], "cause")
            else:
                state = "effect" if node["identifier"] in measured else "reached"
                boxes[id] = Box(x, y, node["name"], node["kind"], state)
        width = fitted_width(boxes[id] for id in ids)
        for id in ids:
            boxes[id].width = width
        x += width + GAP_X
    # Within a folded column, a box takes the curves of those above it.
    feeders: dict[str, set[str]] = {}
    for id, above in parents.items():
        feeders[id] = set().union(*({one} if boxes[one].x < boxes[id].x else feeders[one] for one in above))
    curves = {curve(boxes[one], boxes[id]) for id, above in feeders.items() for one in above}
    distinct = list({(one.x, one.y): one for one in boxes.values()}.values())
    return Drawing(distinct, sorted(curves), x - GAP_X, rows * ROW_STEP - GAP_Y)


def curve(left: Box, right: Box) -> str:
    """An SVG path from the right edge of one box to the left edge of the other."""
    start_x, start_y = left.x + left.width, left.y + HEIGHT // 2
    end_x, end_y = right.x, right.y + HEIGHT // 2
    bend = GAP_X // 2
    return f"M{start_x} {start_y}C{start_x + bend} {start_y} {end_x - bend} {end_y} {end_x} {end_y}"
