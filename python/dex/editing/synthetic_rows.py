"""Made-up rows for a model's inputs, with values chosen to reach the cases in its SQL."""

import contextlib
import re
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from sqlglot import exp

from dex.envelope import Json
from dex.project.guarded_query import plain
from dex.sql.tree import Origin, Tree, copies, origins

NUMBERS = ("integer", "decimal", "float")
TIMES = ("date", "timestamp", "instant")
DAYS = ("2024-01-01", "2024-01-02", "2024-02-15", "2024-07-20")


class Hints:
    """What a statement does with each stored column.

    `passing` is a value that meets its first condition, and `near` has those on and beside its constants.
    """

    def __init__(self, tree: Tree) -> None:
        self.passing: dict[Origin, Any] = {}
        self.near: dict[Origin, list[Any]] = defaultdict(list)
        self.casts: dict[Origin, str] = {}
        pairs = [pair for query in tree.root.walk() for source in query.sources for pair in source.using]
        self.keys = set(origins(one for pair in pairs for one in pair))
        for node in tree.root.node.root().walk():
            if isinstance(node, exp.Predicate | exp.Nullif) or (isinstance(node, exp.Case) and node.this):
                self._note_condition(tree, node)
            elif isinstance(node, exp.Cast) and not node.to.is_type(*exp.DataType.TEXT_TYPES):
                family = "date" if node.to.is_type(*exp.DataType.TEMPORAL_TYPES) else "integer"
                self.casts |= dict.fromkeys(origins(tree.reads(node)), family)
            elif isinstance(node, exp.Div):
                for origin in origins(tree.reads(node.expression)):
                    self.near[origin].append(0)

    def _note_condition(self, tree: Tree, node: exp.Expr) -> None:
        tested = [one.this for one in node.args["ifs"]] if isinstance(node, exp.Case) else [node]
        constants = [value for part in tested for one in part.find_all(exp.Literal) for value in constant(one)]
        read = tree.reads(node.this if isinstance(node, exp.Case) else node)
        if isinstance(node, exp.EQ | exp.In) and not constants:
            self.keys |= set(origins(read))
        for origin in origins(read):
            self.near[origin] += [moved(value, step) for value in constants for step in (0, 1, -1)]
        if constants and len(read) == 1 and (stored := copies(read[0])[-1].origin):
            step = isinstance(node, exp.GT | exp.NEQ) - isinstance(node, exp.LT)
            self.passing.setdefault(stored, moved(constants[0], step))


def constant(literal: exp.Literal) -> list[Any]:
    if isinstance(literal.parent, exp.Interval | exp.DataTypeParam):
        return []
    if not literal.is_string:
        return [plain(literal.to_py() * (-1 if isinstance(literal.parent, exp.Neg) else 1))]
    return [literal.name.replace("%", "") if isinstance(literal.parent, exp.Like | exp.ILike) else literal.name]


def moved(value: Any, step: int) -> Any:
    if not isinstance(value, str):
        return round(value + step, 9)
    with contextlib.suppress(ValueError, OverflowError):
        return (date.fromisoformat(value[:10]) + timedelta(step)).isoformat() + value[10:] if "-" in value else value
    return value


def family_of(column: Json, hints: Hints, origin: Origin) -> str:
    """Text that the model casts, or that is named as a date, has to look the part."""
    if column["family"] != "text":
        return str(column["family"])
    return hints.casts.get(origin, "date" if re.search(r"(date|_at|_on)$", column["name"]) else "text")


def nth_value(column: Json, family: str, n: int) -> Any:
    """Equal for equal `n` in any column, so that joins match."""
    day = DAYS[(n - 1) % len(DAYS)]
    values = {
        **dict.fromkeys(NUMBERS, str(n) if column["family"] == "text" else n),
        "text": None if column["type"] == "ENUM" else str(n),
        "boolean": n % 2 == 1,
        "json": "{}",
        "uuid": f"00000000-0000-0000-0000-{n:012}",
        "date": day,
        "timestamp": f"{day} {9 + n}:00:00",
        "instant": f"{day} {9 + n}:00:00+00:00",
    }
    return values.get(family)


def suits(column: Json, family: str, value: Any) -> bool:
    if not isinstance(value, str):
        digits = [int(one) for one in re.findall(r"\d+", column["type"].partition("(")[2])]
        most = 10 ** (digits[0] - sum(digits[1:])) if digits else 128 if "tiny" in column["type"].lower() else 2**31
        return column["family"] in NUMBERS and abs(value) < most and (family != "integer" or value == int(value))
    return family == "text" or (family in TIMES and bool(re.match(r"\d{4}-\d\d-\d\d", value)))


def random_values(random: Random, column: Json, hints: Hints, origin: Origin, count: int, aim: str) -> list[Any]:
    """`count` values from a small pool, so that some repeat. Constants that the SQL `aim` holds are preferred."""
    family = family_of(column, hints, origin)
    plain_values = [nth_value(column, family, n) for n in (1, 2, 3)]
    if origin not in hints.keys and column["family"] in NUMBERS and not column["is_key"]:
        amounts = [value for value in (3, 8, 20, 45, 250, 7.5, 0.25) if suits(column, family, value)]
        plain_values = random.sample(amounts, min(3, len(amounts))) or [0]
    elif origin not in hints.keys and family == "text" and not column["is_key"] and column["type"] != "ENUM":
        plain_values = ["a", "b", "c"]
    near = [value for value in hints.near.get(origin, []) if suits(column, family, value)]
    passing = [value for value in [hints.passing.get(origin)] if value is not None and suits(column, family, value)]
    aimed = [value for value in near if re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", aim)]
    pools = list(filter(None, [plain_values, near, *([aimed] * 3 if aimed else [passing])]))
    values, repeats = [random.choice(random.choice(pools))], random.choice([0, 0.3, 0.7])
    while len(values) < count:
        values.append(values[-1] if random.random() < repeats else random.choice(random.choice(pools)))
    return values


def fixture_sql(dialect: str, columns: list[Json], rows: list[Json]) -> str:
    """A SELECT of these rows, in which a column that they lack is null."""

    def typed(column: Json, value: Any) -> str:
        kind = "text" if column["type"] == "ENUM" else column["type"]
        return f"cast({exp.convert(value).sql(dialect)} as {kind}) as {column['sql']}"

    selects = ["select " + ", ".join(typed(one, row.get(one["name"])) for one in columns) for row in rows or [{}]]
    return "\nunion all\n".join(selects) + ("" if rows else " where 1 = 0")


def expected_value(value: Any) -> Any:
    """dbt compares printed values. PostgreSQL prints `1.00` and `1` apart, and only text gives a float exactly."""
    if isinstance(value, Decimal) and "." in f"{value:f}":
        return f"{value:f}"
    return repr(value) if isinstance(value, float) and len(repr(value)) > 12 else plain(value)
