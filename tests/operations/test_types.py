"""The TypedDicts say what the macros really return: no key more, no key less, and each value of its type."""

import types
import typing
from typing import Any, Literal, NotRequired, TypedDict

import pytest

from dex import envelope
from dex.dbt_bridge.session import Session
from dex.operations.baseline import BaselineStore
from dex.operations.lint import LintJob
from dex.operations.maintain import CheckJob, JudgedJob, SnapshotJob
from dex.operations.survey import Finding, Probe, Survey
from tests.support.projects import built_shop


def mismatches(value, expected, path):
    """Each place where the value is not of the expected type, in words."""
    origin, arguments = typing.get_origin(expected), typing.get_args(expected)
    if expected in (Any, object):
        return set()
    if origin in (typing.Union, types.UnionType):
        candidates = [one for one in arguments if one is not types.NoneType or value is None]
        return min((mismatches(value, one, path) for one in candidates), key=len)
    if origin is Literal:
        return set() if value in arguments else {f"{path} is {value!r}"}
    if typing.is_typeddict(expected) and isinstance(value, dict):
        return record_mismatches(value, expected)

    # Jinja writes a tuple as a list, and a whole number is a float too.
    accepted = {tuple: (list, tuple), float: (int, float)}.get(origin or expected, origin or expected)
    if typing.is_typeddict(expected) or not isinstance(value, accepted):
        return {f"{path} is {type(value).__name__}"}
    parts = []
    if origin is dict:
        parts = [(one, arguments[1]) for one in value.values()]
    elif origin is list:
        parts = [(one, arguments[0]) for one in value]
    elif origin is tuple and Ellipsis not in arguments:
        parts = zip(value, arguments, strict=True)
    return {fault for one, kind in parts for fault in mismatches(one, kind, f"{path}[]")}


def record_mismatches(record, expected):
    name, hints = expected.__name__, typing.get_type_hints(expected)
    found = {f"{name}.{key} is missing" for key in expected.__required_keys__ - record.keys()}
    for key, value in record.items():
        if key in hints:
            found |= mismatches(value, hints[key], f"{name}.{key}")
        else:
            found.add(f"{name}.{key} is not declared ({type(value).__name__})")
    return found


@pytest.fixture(scope="module")
def returned(restored):
    """What each macro returned to a bad week's commands, as those commands left it, and their envelopes."""
    shop = restored("plant_shop", built_shop, "duckdb")
    shop.dbt("run-operation", "plant_bad_loads")
    shop.dbt("run-operation", "plant_renamed_column")
    seen, call = {}, Session.call

    def recording_call(session, macro, /, **arguments):
        result = call(session, macro, **arguments)
        seen.setdefault(macro, []).append(result)
        seen.setdefault("probes", []).extend(arguments.get("probes", []))
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Session, "call", recording_call)
        reports = [shop.dex.check(), shop.dex.verify(), shop.dex.lint(strict=True)]
        shop.dex.snapshot()
        shop.dex.profile(["customers"])
    seen["published"] = [finding for report in reports for finding in report.findings]
    seen["found"] = [one for job in seen["open_check"] + seen["open_verify"] for one in job["surveys"][0]["found"]]
    seen["profile surveys"] = [job["surveys"][0] for job in seen["open_profile"]]
    return seen


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("open_check", CheckJob),
        ("open_verify", JudgedJob),
        ("open_snapshot", SnapshotJob),
        ("open_lint", LintJob),
        ("baseline_store", BaselineStore),
        ("profile surveys", Survey),
        ("probes", Probe),
        ("found", Finding),
        ("published", envelope.Finding),
    ],
)
def test_a_type_is_what_the_macros_return(returned, source, expected):
    assert returned[source]
    faults = mismatches(returned[source], list[expected], source)
    assert not faults, "\n".join(sorted(faults))


def test_each_kind_of_mismatch_is_seen():
    class Shape(TypedDict):
        name: str
        sides: list[int]
        colour: NotRequired[Literal["red"] | None]

    assert mismatches({"name": "square", "sides": [1]}, Shape, "") == set()
    assert mismatches({"sides": ["1"], "colour": "blue", "area": 1}, Shape, "") == {
        "Shape.name is missing",
        "Shape.sides[] is str",
        "Shape.colour is 'blue'",
        "Shape.area is not declared (int)",
    }
