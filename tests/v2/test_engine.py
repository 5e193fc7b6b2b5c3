"""What macros/engine/ spells out for v2 gives Python's answers there, and each warehouse's fragments are the same."""

import json
import random

import pytest

EACH = """
{% macro each(macro, calls) %}
  {% set answers = [] %}
  {% for arguments in fromjson(calls) %}
    {% do answers.append(dex[macro](*arguments)) %}
  {% endfor %}
  {{ print(tojson(answers)) }}
{% endmacro %}
"""
DRAW = random.Random(0)
TIES = [0.5, 2.5, 0.125, 2.675, 1.005, 0.46125, 999.5, 99.95]
NUMBERS = [0, 7, 1e-5, 1e15, 1e22, 1e-300, *TIES, *(round(DRAW.uniform(-9, 9), 4) * 2**n for n in range(-20, 40))]


@pytest.fixture(scope="module")
def twins(sandbox, twins_of):
    project = sandbox("engine").install()
    project.write("macros/each.sql", EACH)
    return twins_of(project)


def answers(run, name, calls):
    return json.loads(run("each", macro=name, calls=json.dumps(calls)))


def test_significant_digits(twins):
    calls = [(number, digits) for number in NUMBERS for digits in (1, 3, 6)]
    assert answers(twins.text_on_v2, "significant_text", calls) == [f"{one:.{digits}g}" for one, digits in calls]


def test_rounding(twins):
    calls = [(number, places) for number in NUMBERS for places in (0, 2, 4)]
    assert answers(twins.text_on_v2, "to_places", calls) == [round(*call) for call in calls]


def test_json_that_is_hashed(twins):
    values = ["Größe", "日本 😀", 'a "b" \\ \n', {"b": [None, True], "a": 1.5}]
    expected = [json.dumps(value, sort_keys=True) for value in values]
    assert answers(twins.text_on_v2, "canonical_json", [[value] for value in values]) == expected


def test_the_groups_of_each_match(twins):
    calls = [["(?m)^ (a) (b.)", " a b1\nother\n a b2", 2], ["(a)(b)", "none", 2]]
    assert answers(twins.text_on_v2, "groups_of_each", calls) == [[["a", "b1"], ["a", "b2"]], []]


@pytest.mark.parametrize("warehouse", ["snowflake", "bigquery", "databricks", "redshift"])
def test_the_dialect_of_a_cloud_warehouse(twins, warehouse):
    name = f"{warehouse}__dex_dialect"
    assert answers(twins.text_on_v2, name, [[]]) == answers(twins.text_on_v1, name, [[]])
