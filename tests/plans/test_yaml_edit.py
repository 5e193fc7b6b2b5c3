"""Splices change one value, and no other line."""

import random

import pytest
import yaml

from dex import DexError
from dex.base.yaml_edit import REMOVE, changed, edit

MODEL = """\
  - name: m{n}   # why m{n}
    description: {description}
    config: {config}
    # about the columns of m{n}
    columns:
{indent}- name: "id"
{indent}  {tests}

{indent}- {{name: 'b', description: x}}
"""


def document(dice):
    text = "# Head.\nshared: &shared\n  tags: [a]\nmodels:\n"
    for n in range(3):
        indent = dice.choice([4, 6]) * " "
        text += MODEL.format(
            n=n,
            indent=indent,
            description=dice.choice(["plain", "'it''s'", "|\n      two\n      lines", ">-\n      folded", ""]),
            config=dice.choice(["{}", "{meta: {a: 1}}", "*shared", "\n      <<: *shared\n      meta:", "\n      x: 1"]),
            tests=dice.choice(["tests: [unique]", f"tests:\n{indent}    - unique  # kept", "tests: []"]),
        )
    text = text.rstrip("\n") if dice.random() < 0.3 else text + "# Tail.\n"
    return dice.choice(["", "\ufeff"]) + text.replace("\n", dice.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("seed", range(6))
def test_everything_outside_an_edit_survives(seed):
    dice = random.Random(seed)
    for _ in range(25):
        text, n = document(dice), dice.randrange(3)
        data = yaml.safe_load(text)
        count = len(data["models"][n]["columns"][0]["tests"])
        value = dice.choice(["a: b", "{{ doc('x') }} # no", "two\nlines", "é", {"k": [1, {"j": None}]}, ["no", "007"]])
        inner, value = dice.choice(
            [
                (["description"], value),
                (["description"], REMOVE),
                (["config", "meta", "dex"], value),
                (["columns", 0, "tests", count], value),
                (["columns", 1, "tests", 0], value),
                (["columns", 2], {"name": "c", "description": value}),
                (["columns", 1], REMOVE),
            ]
        )
        path = ["models", n, *inner]
        result = edit(text, path, value)
        assert yaml.safe_load(result) == changed(data, path, value)

        start = text.index(f"  - name: m{n}")
        end = text.find(f"  - name: m{n + 1}") if n < 2 else text.find("# Tail.")
        assert result.startswith(text[:start])
        assert end < 0 or result.endswith(text[end:])
        assert all(result.count(comment) == text.count(comment) for comment in ("# why", "# about", "# kept", '"id"'))
        assert ("\r" in text) == (result.count("\n") == result.count("\r\n"))


def test_an_edit_that_reaches_another_user_of_an_anchor_is_refused():
    with pytest.raises(DexError, match="anchor"):
        edit("a: &shared\n  x: 1\nb: *shared\n", ["a", "x"], 2)
