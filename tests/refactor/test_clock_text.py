from datetime import timedelta

import pytest

from dex.editing.clock_text import differs_only_by_clock


@pytest.mark.parametrize(
    ("before", "after", "days", "is_clock"),
    [
        ("at > '2026-03-01 10:00:00.123+00:00'", "at > '2026-03-01 10:00:04.9+00:00'", 0, True),
        ("at > '2026-03-01'", "at > '2026-03-06'", 5, True),
        ("copy_20260301_235959", "copy_20260302_000003", 0, True),
        ("at > 1772359200.5", "at > 1772359204.25", 0, True),
        ("'0b0e5f0c-1f6a-4c0e-9a55-3d1c2b7e8f90'", "'7c9e6679-7425-40de-944b-e07fc1f90ae7'", 0, True),
        ("at > '2026-03-01'", "at > '2026-03-06'", 0, False),
        ("at > '2026-03-06'", "at > '2026-03-01'", 5, False),
        ("at > '2026-03-01' - 3", "at > '2026-03-01' - 7", 0, False),
        ("id > 20261399", "id > 20261398", 0, False),
    ],
)
def test_only_the_time_that_passed_is_excused(before, after, days, is_clock):
    assert differs_only_by_clock(before, after, timedelta(days=days)) == is_clock
