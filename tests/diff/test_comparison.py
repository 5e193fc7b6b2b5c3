"""The comparison itself, on rows that are written out in SQL, and against the same comparison in plain Python."""

import random
from collections import Counter

import pytest

from dex.base.location import Options, find_project
from dex.operations.calls import open_survey
from dex.operations.difference import compare_relations, example_rows, publish_difference
from dex.operations.session import open_session

FLOAT = "double precision"
EMAIL = {"category": "email", "confidence": 1.0}


class Tables:
    def __init__(self, session):
        self.session = session
        self.survey = open_survey(session, {"no_warehouse": True})

    def relation(self, types, rows):
        """A relation with columns of these {name: type}. A cell is Python's, and is cast from its text."""
        names = ", ".join(f'"{name}"' for name in types)
        literals = [
            "(" + ", ".join(literal(cell, kind) for cell, kind in zip(row, types.values(), strict=True)) + ")"
            for row in rows or [[None] * len(types)]
        ]
        sql = f"(select * from (values {', '.join(literals)}) as v ({names}) where {bool(rows)}) as t"
        columns = self.session.call("planned_columns", survey=self.survey, described=list(types.items()), kinds={})
        return {"identifier": "db.main.things", "name": "things", "sql": sql, "columns": columns}

    def compare(self, types, rows_a, rows_b, types_b=None, **options):
        self.a, self.b = self.relation(types, rows_a), self.relation(types_b or types, rows_b)
        self.difference = compare_relations(self.session, self.survey, self.a, self.b, **options)
        return self.difference

    def published(self, **survey):
        return publish_difference(self.session, self.survey | survey, self.difference, self.a, self.b)

    def examples(self, **survey):
        return example_rows(self.session, self.survey | survey, self.difference, self.a, self.b, limit=2)


def literal(cell, kind):
    return f"cast(null as {kind})" if cell is None else f"cast('{cell}' as {kind})"


def counts(difference):
    return difference["only_a"], difference["only_b"], difference["changed"]


@pytest.fixture(scope="module")
def tables(sandbox, warehouse):
    project = sandbox("compared", warehouse)
    project.sql("select 1")
    with open_session(find_project(Options(project_dir=project.root))) as session:
        session.may_scan = True
        yield Tables(session)


def test_rows_are_matched_on_a_key_with_a_null_part(tables):
    types = {"shop_id": "int", "day": "date", "amount": "decimal(10,2)", "note": "text"}
    before = [(1, "2024-01-01", 5, "x"), (None, "2024-01-01", 6, None), (1, None, 7, ""), (2, None, 1, "y")]
    after = [(1, "2024-01-01", 5, "x"), (None, "2024-01-01", 8, None), (1, None, 7, None), (None, None, 2, "z")]
    difference = tables.compare(types, before, after)
    assert (difference["key"], counts(difference), difference["same_rows"]) == (["shop_id", "day"], (1, 1, 2), False)
    assert difference["columns"] == [
        {"name": "amount", "changed_rows": 1, "sum_a": 19, "sum_b": 22},
        {"name": "note", "changed_rows": 1, "sum_a": None, "sum_b": None},
    ]
    assert tables.examples() == {
        "columns": ["shop_id", "day", "amount", "note"],
        "only_a": [{"shop_id": 2, "day": None, "amount": 1, "note": "y"}],
        "only_b": [{"shop_id": None, "day": None, "amount": 2, "note": "z"}],
        "changed": [
            {"key": {"shop_id": 1, "day": None}, "a": {"note": ""}, "b": {"note": None}},
            {"key": {"shop_id": None, "day": "2024-01-01"}, "a": {"amount": 6}, "b": {"amount": 8}},
        ],
    }


def test_a_fanout_is_counted_as_surplus_rows(tables):
    difference = tables.compare({"id": "int", "n": "int"}, [(1, 1), (2, 2)], [(1, 1), (1, 1), (2, 2), (2, 3)])
    assert (difference["key"], counts(difference)) == (None, (0, 2, None))
    assert difference["lost_key"] == {"columns": ["id"], "duplicates": 2}
    assert tables.examples()["only_b"] == [{"id": 1, "n": 1}, {"id": 2, "n": 3}]


def test_a_label_completes_a_key_and_a_chance_key_is_not_lost(tables):
    rows = [(f"2024-01-0{day}", channel) for day in (1, 2, 3) for channel in ("ads", "mail")]
    types = {"day": "date", "channel": "text"}
    assert tables.compare(types, rows, rows)["key"] == ["day", "channel"]
    assert tables.compare(types, rows[::2], rows)["lost_key"] is None


def test_the_keys_given_come_before_a_guess_and_an_ignored_column_is_neither_key_nor_change(tables):
    types = {"id": "int", "label": "text", "loaded": "int"}
    before, after = [(1, "a", 1), (2, "b", 2)], [(1, "a", 3), (2, "b", 4)]
    difference = tables.compare(types, before, after, keys=[["loaded"], ["gone"], ["LABEL"]], ignored=["Loaded"])
    assert (difference["key"], difference["same_rows"]) == (["label"], True)
    assert [column["name"] for column in difference["columns"]] == ["id"]


NOISE = [
    (0.1 + 0.2, 0.3),
    (0.1 + 0.2 - 0.3, 0.0),
    (1e6 + 0.01 - 1e6, 0.01),
    (1.2345678949999999, 1.2345678950000001),
    (0.0, -0.0),
    ("NaN", "NaN"),
    ("Infinity", "Infinity"),
    (None, None),
]
CHANGES = [(1e-12, 2e-12), (1000000.01, 1000000.02), ("NaN", 7.0), (1e308, -1e308), (None, 9.0), (5.0, -5.0)]


@pytest.mark.parametrize("first_column", ["id", "place"])
def test_float_noise_is_no_change_and_a_small_change_is_one(tables, first_column):
    def compare(pairs):
        sides = [[(place, pair[side]) for place, pair in enumerate(pairs)] for side in (0, 1)]
        return tables.compare({first_column: "int", "x": FLOAT}, *sides)

    assert compare(NOISE)["same_rows"]
    changes = len(CHANGES)
    assert counts(compare(NOISE + CHANGES)) == ((0, 0, changes) if first_column == "id" else (changes, changes, None))


def test_noise_is_told_from_change_in_rows_that_have_only_floats(tables):
    before, after = ([(pair[side],) for pair in NOISE + CHANGES[:2]] for side in (0, 1))
    assert counts(tables.compare({"x": FLOAT}, before, after)) == (2, 2, None)
    assert tables.examples()["only_b"] == [{"x": 2e-12}, {"x": 1000000.02}]


def test_noise_in_a_float_of_the_key_is_no_change(tables):
    assert tables.compare({"x": FLOAT}, [(0.1 + 0.2,), (1,)], [(0.3,), (1,)], keys=[["x"]])["same_rows"]


def test_a_tolerance_is_for_measures_and_does_not_add_up_along_close_values(tables):
    types = {"id": "int", "shop_id": "int", "n": "int"}
    before, after = [(1, 1000, 1000), (2, 1000, 1000)], [(1, 1001, 1005), (2, 1000, 1020)]
    difference = tables.compare(types, before, after, tolerance=0.01)
    assert [column["changed_rows"] for column in difference["columns"]] == [1, 1]
    spread = [(n,) for n in range(1000, 1100, 5)]
    assert tables.compare({"n": "int"}, spread, [(n + 1,) for (n,) in spread], tolerance=0.01)["same_rows"]
    assert not tables.compare({"n": "int"}, spread, [(1050,)] * len(spread), tolerance=0.01)["same_rows"]


def test_a_value_in_another_type_is_the_same_value(tables):
    types = {"ID": "int", "n": "decimal(9,1)", "big": "bigint", "at": "date", "old": "int", "same": "int4"}
    types_b = {"id": "bigint", "n": "decimal(9,2)", "big": "bigint", "at": "timestamp", "new": "int", "same": "integer"}
    before = [(1, "1.0", 2**60, "2024-01-01", 1, 1), (2, "2.5", 2**60, None, 1, 1)]
    after = [(1, "1.00", 2**60, "2024-01-01", 2, 1), (2, "2.50", 2**60 + 1, None, 2, 1)]
    difference = tables.compare(types, before, after, types_b)
    assert [column["name"] for column in difference["columns"] if column["changed_rows"]] == ["big"]
    assert [(change["kind"], change["column"]) for change in difference["schema_changes"]] == [
        ("retyped", "id"),
        ("retyped", "n"),
        ("retyped", "at"),
        ("added", "new"),
        ("removed", "old"),
    ]


@pytest.mark.parametrize("first_column", ["id", "place"])
def test_json_lists_and_truth_values_are_compared(tables, warehouse, first_column):
    types = {first_column: "int", "doc": "json", "items": "int[]", "is_on": "boolean", "span": "interval"}
    one, two = ("[1]", "[1, 2]") if warehouse == "duckdb" else ("{1}", "{1,2}")
    before = [(n, '{"a": 1}', one, True, "1 day") for n in range(4)]
    after = [before[0], (1, '{"a": 2}', one, True, "1 day"), (2, '{"a": 1}', two, True, "1 day")]
    difference = tables.compare(types, before, [*after, (3, '{"a": 1}', one, False, "1 day")])
    assert counts(difference) == ((0, 0, 3) if first_column == "id" else (3, 3, None))
    assert first_column == "id" or tables.examples()["only_a"][0]["is_on"] is True


def test_empty_relations_and_relations_that_share_no_column(tables):
    assert tables.compare({"id": "int", "x": FLOAT}, [], [])["same_rows"]
    assert counts(tables.compare({"id": "int", "x": FLOAT}, [], [(1, 1.0)])) == (0, 1, 0)
    assert counts(tables.compare({"x": "int"}, [(1,), (2,)], [(1,)], {"y": "int"})) == (1, 0, None)
    assert tables.examples()["only_a"] == []


@pytest.mark.parametrize("first_column", ["id", "place"])
def test_a_wide_table(tables, first_column):
    types = {first_column: "int"} | {f"c{n}": [FLOAT, "text", "int"][n % 3] for n in range(300)}
    before = [[row, *[1] * 300] for row in range(3)]
    difference = tables.compare(types, before, [*before[:2], [2, 5, *[1] * 299]])
    assert counts(difference) == ((0, 0, 1) if first_column == "id" else (1, 1, None))


def test_what_is_flagged_or_withheld_is_not_published(tables):
    types = {"person_id": "text", "salary": "int", "n": "int", "ann": "int"}
    before, after = [("p", 1, 1, 1), ("q", 2, 2, 2)], [("p", 3, 4, 1, 1), ("r", 2, 2, 2, 1)]
    tables.compare(types, before, after, types | {"bob": "int"})
    tables.a["columns"]["salary"]["pii"] = tables.b["columns"]["person_id"]["pii"] = EMAIL
    tables.session.call("withhold_columns", relation=tables.b, names=["ann", "bob"])

    published = tables.published()
    assert [(column["name"], column["sum_b"]) for column in published["columns"]] == [("salary", None), ("n", 6)]
    assert (published["schema_changes"], published["withheld_columns"]) == ([], 2)
    assert tables.examples() == {
        "columns": ["n"],
        "only_a": [{"n": 2}],
        "only_b": [{"n": 2}],
        "changed": [{"key": {}, "a": {"n": 1}, "b": {"n": 4}}],
    }
    assert [column["sum_b"] for column in tables.published(values_free=True)["columns"]] == [None, None]
    assert not any(tables.examples(values_free=True).values())


def random_row(chance):
    return (
        chance.choice([None, *range(6)]),
        chance.choice([None, "", "a", "A", "a|b"]),
        chance.choice([None, 0.0, 0.1, 0.5, -2.5]),
        chance.choice([None, 0.0, 1e9]),
        chance.choice([None, 1, 2]),
    )


def with_noise(chance, rows):
    def noisy(cell):
        return cell * (1 + chance.uniform(-1e-14, 1e-14)) if isinstance(cell, float) else cell

    return [tuple(map(noisy, row)) for row in chance.sample(rows, len(rows))]


@pytest.mark.parametrize("seed", range(12))
def test_the_counts_are_those_of_plain_python(tables, seed):
    chance = random.Random(seed)
    before = [random_row(chance) for _ in range(30)]
    after = [row if chance.random() < 0.7 else (*row[:2], *random_row(chance)[2:]) for row in before[3:]]
    after += [random_row(chance) for _ in range(3)]
    old, new = ({row[:2]: row for row in rows} for rows in (before, after))
    has_key = seed % 2
    if has_key:
        before, after = list(old.values()), list(new.values())

    types = {"part": "int", "label": "text", "x": FLOAT, "y": FLOAT, "n": "int"}
    difference = tables.compare(types, with_noise(chance, before), with_noise(chance, after), keys=[["part", "label"]])

    assert (difference["rows_a"], difference["rows_b"]) == (len(before), len(after))
    assert difference["columns"][-1]["sum_b"] == sum(row[-1] or 0 for row in after)
    if has_key:
        both = old.keys() & new.keys()
        changed = sum(old[key] != new[key] for key in both)
        assert counts(difference) == (len(old) - len(both), len(new) - len(both), changed)
        by_column = [sum(old[key][place] != new[key][place] for key in both) for place in (2, 3, 4)]
        assert [column["changed_rows"] for column in difference["columns"]] == by_column
    else:
        surplus = (Counter(before) - Counter(after)).total(), (Counter(after) - Counter(before)).total()
        assert counts(difference) == (*surplus, None)
