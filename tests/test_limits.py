"""The limits in docs/command.md: what is within one works, and what is past it is refused."""

import os

import pytest

from dex import Dex, DexError
from dex.sql.analysis import analyse
from dex.sql.catalog import Catalog
from dex.sql.resolve import resolve
from dex.sql.tree import Unknown


@pytest.mark.parametrize("wrap", ["select a from ({}) as t", "select coalesce({}) as a from d.s.t"])
def test_sql_may_be_nested_a_hundred_deep(wrap):
    def nested(depth):
        if "coalesce" in wrap:
            return wrap.format("coalesce(" * (depth - 1) + "a, '((('" + ")" * (depth - 1))
        return wrap.format(nested(depth - 1)) if depth else "select a from d.s.t"

    catalog = Catalog({"d.s.t": ["a"]}, [])
    assert analyse(resolve(nested(100), "duckdb", catalog), None)["columns"] == {"a": [("d.s.t", "a")]}
    with pytest.raises(Unknown, match="more than 100 deep"):
        resolve(nested(101), "duckdb", catalog)


@pytest.mark.parametrize(
    ("payload", "message"),
    [(" " * 20_000_001, "longer than"), ("[" * 100_000, "nested too deeply")],
    ids=["long", "deep"],
)
def test_a_payload_past_a_limit_is_refused_before_the_project_is_read(payload, message, tmp_path):
    dex = Dex(tmp_path)
    for call in (dex.mart_plan, lambda text: dex.plan("", text), lambda text: dex.semantic("plan", definitions=text)):
        with pytest.raises(DexError, match=message):
            call(payload)


def test_a_baseline_past_the_limit_is_refused_and_kept(shop):
    os.truncate(shop.baseline, 200_000_001)
    for call in (shop.dex.check, shop.dex.snapshot):
        with pytest.raises(DexError, match="larger than 200 MB"):
            call()
    assert shop.baseline.stat().st_size == 200_000_001
