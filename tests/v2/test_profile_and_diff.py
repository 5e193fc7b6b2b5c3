"""dex_profile and dex_diff give the same on v2 as on 1.11, and keep the same values to themselves."""

import json

import pytest

from tests.diff.test_diff import COPIES
from tests.privacy import conftest as marked

MEASURES = """
create table prod.before as select n % 7 as shop_id, n // 7 as day_no, n / 3 as share, 10000000000000000 + n as big
from range(700) as t (n);
create table prod.after as select * replace (share * (1 + 1e-13) + (day_no = 3)::int as share) from prod.before;
create table prod.loose as select n % 2 as flag, n % 5 / 3 as share from range(50) as t (n);
create table prod.looser as select * from prod.loose union all select 1, 9.5;
create table prod.noisy as select flag, share * (1 + 1e-13) as share from prod.looser;
"""


def test_profiles(twin_shop):
    twin_shop.v2("run-operation", "plant_bad_loads")
    assert {"orders", "products"} <= {
        one["identifier"].split(".")[-1] for one in twin_shop.agreed("dex_profile").data["datasets"]
    }
    assert twin_shop.text_on_v1("dex_profile", select="+orders") in twin_shop.text_on_v2(
        "dex_profile", select="+orders"
    )


@pytest.mark.parametrize(
    ("arguments", "counts"),
    [
        ({"a": "prod.orders", "b": "orders"}, (0, 10, 3)),
        ({"a": "prod.orders", "b": "orders", "key": "ORDER_ID", "tolerance": 0.5}, (0, 10, 0)),
        ({"a": "prod.before", "b": "prod.after"}, (0, 0, 7)),
        ({"a": "prod.loose", "b": "prod.looser"}, (0, 1, None)),
        ({"a": "prod.loose", "b": "prod.noisy"}, (0, 1, None)),
    ],
)
def test_differences(twin_shop, arguments, counts):
    twin_shop.project.sql(COPIES + MEASURES)
    data = twin_shop.agreed("dex_diff", **arguments).data
    assert (data["only_a"], data["only_b"], data["changed"]) == counts
    assert twin_shop.text_on_v1("dex_diff", **arguments) in twin_shop.text_on_v2("dex_diff", **arguments)


def test_declared_personal_data_and_pivots_are_withheld(sandbox, twins_of):
    project = marked.build(sandbox("marked"))
    twins = twins_of(project)
    kinds = {"a": {"dex": {"pii": "name"}}, "b": {"pii": True}, "c": {"pii": "financial"}}
    kinds |= {"d": {"dex": {"pii": "birth_date"}}, "later": {"pii": True}}
    marked.write_sources(project, [{"name": name, "config": {"meta": meta}} for name, meta in kinds.items()])
    twins.snapshot()
    baseline = twins.table_baseline()
    withheld = [one for one in baseline["columns"] if one["relation"].endswith((".notes", ".people", ".by_name"))]
    assert {one["name"] for one in withheld if "pii" in one} >= {*kinds, "first_name", "contact", "salary", "dob"}
    assert marked.leaks(json.dumps(withheld)) == []
    assert marked.leaks(repr(twins.agreed("dex_profile", select="notes,people,by_name,by_handle"))) == []
