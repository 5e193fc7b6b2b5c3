"""Made-up rows for a model's inputs, with values chosen to reach the cases in its SQL."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from sqlglot import exp

from dex.base.cells import plain
from dex.operations.mutation import InputColumn
from dex.sql.tree import Origin, Tree, copies, origins

NUMBERS = ("integer", "decimal", "float")
TIMES = ("date", "timestamp", "instant")
DAYS = ("2024-01-01", "2024-01-02", "2024-02-15", "2024-07-20")
AMOUNTS = (3, 8, 20, 45, 250, 7.5, 0.25)
# How many different plain values a column draws from.
POOL_SIZE = 3
# How much likelier than any other pool are the constants in the SQL that the rows are aimed at.
AIMED_WEIGHT = 3
# Each column takes one of these as the chance that a value repeats the one before.
REPEAT_CHANCES = (0, 0.3, 0.7)
# YAML and dbt keep a float of up to this many characters as it is printed.
LONGEST_EXACT_FLOAT = 12

Constant = str | int | float
FixtureRow = dict[str, Constant | None]


class Hints:
    """What a statement does with each stored column.

    `passing` is a value that meets its first condition, and `near` has those on and beside its constants.
    """

    def __init__(self, tree: Tree) -> None:
        self.passing: dict[Origin, Constant] = {}
        self.near: dict[Origin, list[Constant]] = defaultdict(list)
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


def constant(literal: exp.Literal) -> list[Constant]:
    if isinstance(literal.parent, exp.Interval | exp.DataTypeParam):
        return []
    if not literal.is_string:
        number = plain(literal.to_py() * (-1 if isinstance(literal.parent, exp.Neg) else 1))
        return [number] if isinstance(number, Constant) else []
    return [literal.name.replace("%", "") if isinstance(literal.parent, exp.Like | exp.ILike) else literal.name]


def moved(value: Constant, step: int) -> Constant:
    """A number or a date, so many steps on. Other text stays as it is."""
    if not isinstance(value, str):
        return round(value + step, 9)
    if "-" in value:
        day, time = value[:10], value[10:]
        with contextlib.suppress(ValueError, OverflowError):
            return (date.fromisoformat(day) + timedelta(step)).isoformat() + time
    return value


def family_of(column: InputColumn, hints: Hints, origin: Origin) -> str:
    """Text that the model casts, or that is named as a date, has to look the part."""
    if column["family"] != "text":
        return str(column["family"])
    return hints.casts.get(origin, "date" if re.search(r"(date|_at|_on)$", column["name"]) else "text")


def nth_value(column: InputColumn, family: str, n: int) -> Constant | None:
    """Equal for equal `n` in any column, so that joins match."""
    day = DAYS[(n - 1) % len(DAYS)]
    values: dict[str, Constant | None] = {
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


def suits(column: InputColumn, family: str, value: Constant) -> bool:
    """Whether the column can hold the value."""
    if isinstance(value, str):
        return family == "text" or (family in TIMES and bool(re.match(r"\d{4}-\d\d-\d\d", value)))
    if column["family"] not in NUMBERS or abs(value) >= upper_bound(column["type"]):
        return False
    return family != "integer" or value == int(value)


def upper_bound(number_type: str) -> float:
    """From the type's precision and scale if it has them, and else that of an 8-bit or a 32-bit integer."""
    sizes = [int(size) for size in re.findall(r"\d+", number_type.partition("(")[2])]
    if sizes:
        return 10.0 ** (sizes[0] - sum(sizes[1:]))
    return 2**7 if "tiny" in number_type.lower() else 2**31


def random_values(
    random: Random, column: InputColumn, hints: Hints, origin: Origin, count: int, aim: str
) -> list[Constant | None]:
    """`count` values from a small pool, so that some repeat. Constants that the SQL `aim` holds are preferred."""
    family = family_of(column, hints, origin)
    is_key = origin in hints.keys or column["is_key"]
    near = [value for value in hints.near.get(origin, []) if suits(column, family, value)]
    aimed = [value for value in near if re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", aim)]
    passing = hints.passing.get(origin)
    pools = [plain_values(random, column, family, is_key)]
    if near:
        pools.append(near)
    if aimed:
        pools += [aimed] * AIMED_WEIGHT
    elif passing is not None and suits(column, family, passing):
        pools.append([passing])

    values = [random.choice(random.choice(pools))]
    repeat_chance = random.choice(REPEAT_CHANCES)
    while len(values) < count:
        values.append(values[-1] if random.random() < repeat_chance else random.choice(random.choice(pools)))
    return values


def plain_values(random: Random, column: InputColumn, family: str, is_key: bool) -> Sequence[Constant | None]:
    """Values that owe nothing to the model's constants. Those of keys match across inputs."""
    if not is_key and column["family"] in NUMBERS:
        amounts = [value for value in AMOUNTS if suits(column, family, value)]
        return random.sample(amounts, min(POOL_SIZE, len(amounts))) or [0]
    if not is_key and family == "text" and column["type"] != "ENUM":
        return ["a", "b", "c"]
    return [nth_value(column, family, n + 1) for n in range(POOL_SIZE)]


def fixture_sql(dialect: str, columns: list[InputColumn], rows: list[FixtureRow]) -> str:
    """A SELECT of these rows, in which a column that they lack is null."""

    def typed(column: InputColumn, value: Constant | None) -> str:
        kind = "text" if column["type"] == "ENUM" else column["type"]
        return f"cast({exp.convert(value).sql(dialect)} as {kind}) as {column['sql']}"

    selects = ["select " + ", ".join(typed(one, row.get(one["name"])) for one in columns) for row in rows or [{}]]
    return "\nunion all\n".join(selects) + ("" if rows else " limit 0")


def expected_value(value: object) -> object:
    """dbt compares printed values. PostgreSQL prints `1.00` and `1` apart, and only text gives a float exactly."""
    if isinstance(value, Decimal) and "." in f"{value:f}":
        return f"{value:f}"
    return repr(value) if isinstance(value, float) and len(repr(value)) > LONGEST_EXACT_FLOAT else plain(value)
