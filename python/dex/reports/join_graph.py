"""Laying out a map's joins: each table stands above those that it points to."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from dex.reports.graph import CHARACTER_WIDTH, HEIGHT, PADDING, Box
from dex.reports.map_parts import Join, MappedTable

MOST_TABLES = 80
LONGEST_LABEL = 32
SWEEPS = 4
# In pixels. Groups of joined tables stand side by side up to the width of a page.
GAP_X = 10
GAP_Y = 40
GROUP_GAP = 32
PAGE_WIDTH = 1040
LANE_WIDTH = 4

# A place in a row. A table has one, and so has the lane in which the joins to a table pass a row on their way.
Slot = tuple[str, int]


@dataclass(frozen=True)
class JoinDrawing:
    """`left_out` counts the joined tables that did not fit."""

    boxes: list[tuple[MappedTable, Box]]
    curves: list[tuple[Join, str]]
    width: int
    height: int
    left_out: int


def join_drawing(tables: list[MappedTable]) -> JoinDrawing | None:
    joins = [join for table in tables for join in table.joins_out if join.child is not join.parent]
    degrees = Counter(anchor for join in joins for anchor in ends(join))
    kept = {anchor for anchor, _ in degrees.most_common(MOST_TABLES)}
    joins = [join for join in joins if kept.issuperset(ends(join))]
    if not joins:
        return None
    boxes: list[tuple[MappedTable, Box]] = []
    curves: list[tuple[Join, str]] = []
    left = top = width = bottom = 0
    for group in sorted(connected(joins), key=len, reverse=True):
        layout = Layout(group)
        if left and left + layout.width > PAGE_WIDTH:
            left, top = 0, bottom + GROUP_GAP
        layout.place(left, top)
        boxes += [(table, layout.boxes[anchor]) for anchor, table in layout.tables.items()]
        curves += [(join, layout.path(join)) for join in group]
        width = max(width, left + layout.width)
        left += layout.width + GROUP_GAP
        bottom = max(box.y for _, box in boxes) + HEIGHT
    return JoinDrawing(boxes, curves, width, bottom, len(degrees) - len(boxes))


def ends(join: Join) -> tuple[str, str]:
    return join.child.anchor, join.parent.anchor


def connected(joins: list[Join]) -> Iterator[list[Join]]:
    """The joins in groups that share no table."""
    groups: list[set[str]] = []
    for join in joins:
        touched = [group for group in groups if group.intersection(ends(join))]
        groups = [group for group in groups if group not in touched] + [set(ends(join)).union(*touched)]
    for group in groups:
        yield [join for join in joins if join.child.anchor in group]


def row_numbers(joins: list[Join]) -> dict[str, int]:
    """Each table is as near to what it points to as can be. A join that would close a circle has no say."""
    parents = defaultdict(list)
    for child, parent in map(ends, joins):
        parents[child].append(parent)
    heights: dict[str, int] = {}

    def visit(table: str, path: set[str]) -> int:
        if table not in heights:
            ahead = [one for one in parents[table] if one not in path]
            heights[table] = max((visit(one, path | {one}) + 1 for one in ahead), default=0)
        return heights[table]

    tallest = max(visit(table, {table}) for join in joins for table in ends(join))
    return {table: tallest - height for table, height in heights.items()}


def box_of(table: MappedTable) -> Box:
    schema, _, name = table.name.rpartition(".")
    box = Box(0, 0, name, schema[:LONGEST_LABEL], "table", longest_label=LONGEST_LABEL)
    box.width = round(max(len(box.label), len(box.kind)) * CHARACTER_WIDTH) + PADDING
    return box


class Layout:
    """One group of joined tables. No curve passes behind a box, so none seems to end where it does not."""

    def __init__(self, joins: list[Join]) -> None:
        self.tables = {table.anchor: table for join in joins for table in (join.child, join.parent)}
        self.boxes = {anchor: box_of(table) for anchor, table in self.tables.items()}
        self.numbers = row_numbers(joins)
        self.neighbours: dict[Slot, list[Slot]] = defaultdict(list)
        for join in joins:
            for upper, lower in pairwise(self.route(join)):
                self.neighbours[upper].append(lower)
                self.neighbours[lower].append(upper)
        self.rows: list[list[Slot]] = [[] for _ in range(max(self.numbers.values()) + 1)]
        for slot in self.neighbours:
            self.rows[slot[1]].append(slot)
        self.width = max(sum(map(self.room_for, row)) for row in self.rows)
        self.middles: dict[Slot, int] = {}
        self.top = 0

    def place(self, left: int, top: int) -> None:
        """Each slot moves towards its neighbours, so that few curves cross."""
        self.top = top
        for row in self.rows:
            self.spread(row, left)
        for row in (self.rows + self.rows[::-1]) * SWEEPS:
            row.sort(key=lambda slot: fmean(self.middles[one] for one in self.neighbours[slot]))
            self.spread(row, left)
        for anchor, box in self.boxes.items():
            number = self.numbers[anchor]
            box.x, box.y = self.middles[anchor, number] - box.width // 2, self.top_of(number)

    def route(self, join: Join) -> list[Slot]:
        """From top to bottom."""
        upper, lower = sorted(ends(join), key=self.numbers.__getitem__)
        below = range(self.numbers[upper] + 1, self.numbers[lower] + 1)
        return [(upper, self.numbers[upper]), *((lower, number) for number in below)]

    def room_for(self, slot: Slot) -> int:
        anchor, number = slot
        return (self.boxes[anchor].width if self.numbers[anchor] == number else LANE_WIDTH) + GAP_X

    def spread(self, row: list[Slot], left: int) -> None:
        spare = (self.width - sum(map(self.room_for, row))) // len(row)
        for slot in row:
            room = self.room_for(slot) + spare
            self.middles[slot] = left + room // 2
            left += room

    def top_of(self, number: int) -> int:
        return self.top + number * (HEIGHT + GAP_Y)

    def path(self, join: Join) -> str:
        """An SVG path from the child to the parent."""
        route = self.route(join)
        places = [(self.middles[slot], self.top_of(slot[1]) + offset) for slot in route for offset in (0, HEIGHT)][1:-1]
        if route[0][0] != join.child.anchor:
            places.reverse()
        steps = [
            f"C{x} {(y + to_y) // 2} {to_x} {(y + to_y) // 2} {to_x} {to_y}"
            for (x, y), (to_x, to_y) in pairwise(places)
        ]
        return f"M{places[0][0]} {places[0][1]}{''.join(steps)}"
