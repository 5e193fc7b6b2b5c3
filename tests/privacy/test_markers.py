"""No command prints or stores a marker, in any format, whatever has become of the project."""

import json
import random

import pytest

from dex.cli.flags import SHARED
from tests.privacy.conftest import HARMLESS, MODELS, PEOPLE, leaks, stored_leaks

FORMATS = list(SHARED["--format"]["type"].choices)
PLAN = json.dumps(
    {
        "edits": [
            {"path": "models/wide.sql", "content": f"pivot {PEOPLE} on first_name using max(salary) group by team"},
            {"path": "models/bare.sql", "content": HARMLESS},
            {"path": "models/by_name.sql", "content": MODELS["by_name"].replace("lower", "upper")},
        ]
    }
)
COMMANDS = [
    ["explore", "inventory"],
    ["explore", "map"],
    ["explore", "profile", "below", "handles", "noted", "all_names"],
    ["explore", "relationships"],
    ["explore", "query", "select * from analytics.by_name", "select max(points) from analytics.below"],
    ["explore", "cluster", "below"],
    ["maintain", "check"],
    ["maintain", "verify"],
    ["maintain", "reconcile"],
    ["maintain", "snapshot"],
    ["maintain", "snapshot", "--exclude", "source:raw.people"],
    ["transform", "plan", "Widen", "--edits-file", "-"],
    ["transform", "plan", "Stage", "--scaffold", "notes"],
    ["transform", "lint", "--strict"],
    ["mart", "probe", "notes"],
    ["diff", "raw.people", "below", "--show-rows"],
    ["diff", "by_name", "by_handle"],
]
REFUSED = ("query", "cluster")
DRIFT = """
update raw.people set first_name = first_name || 'x', salary = salary * 100 where id > 30;
update raw.notes set b = -b, d = d + 30;
"""


def sweep(project, seed):
    dice = random.Random(seed)
    project.dex.snapshot()
    project.sql(DRIFT)
    project.dbt("run")
    (project.root / "models/deleted.sql").unlink()
    project.write("models/edited.sql", HARMLESS)

    # The check comes first, while the baseline still differs from the warehouse. A diagram needs a map.
    commands = [["maintain", "check"], *dice.sample(COMMANDS, len(COMMANDS)), ["explore", "diagram"]]
    for number, command in enumerate(commands):
        flags = ["--format", FORMATS[(seed + number) % len(FORMATS)], *["--values-free"] * (dice.random() < 0.2)]
        result = project.cli(*command, *flags, stdin=PLAN)
        assert result.exit_code == (command[1] in REFUSED), (command, result.output)
        assert not leaks(result.output), (command, flags)
        assert stored_leaks(project) == {}, command


def test_no_command_gives_out_a_marker(marked):
    sweep(marked, 0)


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(1, 12))
def test_no_command_gives_out_a_marker_in_any_order(marked, seed):
    sweep(marked, seed)
