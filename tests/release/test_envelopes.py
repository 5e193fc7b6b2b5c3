"""A call ends as it did in a release, and its envelope has every key that it had."""

import pytest

from tests.release import calls, faults


def assert_as_released(release, project, call):
    released = release.read("outcomes.json").get(call)
    if released is None:
        pytest.skip("this release did not pin the call")
    now = calls.outcome(project, call)
    lost_keys = sorted(set(released.pop("keys")) - set(now.pop("keys")))
    assert now == released
    assert lost_keys == []


@pytest.mark.parametrize(
    "call", [*calls.QUICK, *(pytest.param(call, marks=pytest.mark.exhaustive) for call in calls.SLOW)]
)
def test_a_call(release, upgraded, call):
    assert_as_released(release, upgraded(), call)


@pytest.mark.parametrize(
    "call",
    [*calls.QUICK_AFTER_DRIFT, *(pytest.param(call, marks=pytest.mark.exhaustive) for call in calls.SLOW_AFTER_DRIFT)],
)
def test_a_call_after_drift(release, upgraded, call):
    project = upgraded()
    faults.plant_drift(project)
    assert_as_released(release, project, call)
