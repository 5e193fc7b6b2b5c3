import pytest

"""Proposed tests pass on the model, and kill what survived."""


def survivors(report):
    return {one["id"] for one in report.data["mutants"] if one["status"] == "survived"}


@pytest.mark.exhaustive
def test_applying_a_proposal_keeps_the_build_green_and_kills_what_it_says(any_tested):
    options = {"max_mutants": 500, "downstream": False}
    first = any_tested.dex.mutate(["sales", "takings"], propose=True, **options)
    proposal = first.data["proposal"]
    assert "unit" in {one["kind"] for one in proposal["tests"]} != {"unit"}
    assert proposal["killed"] >= 0.9 * len(survivors(first))
    assert "want a review" in first.warnings[-1]
    assert "shop 1" not in str(first.diffs)

    unapplied = any_tested.dex.mutate(["sales", "takings"], **options)
    assert unapplied.data["baseline"] == first.data["baseline"]

    any_tested.dex.apply()
    any_tested.dbt("build")
    assert survivors(any_tested.dex.mutate(["sales", "takings"], **options)) == set(proposal["remaining"])


def test_a_calendar_is_tested_for_gaps(shop):
    tests = shop.dex.mutate(["days"], propose=True).data["proposal"]["tests"]
    assert any(id.startswith("rows_lost") for one in tests for id in one["kills"])
    shop.dex.apply()
    shop.dbt("build", "-s", "days")
