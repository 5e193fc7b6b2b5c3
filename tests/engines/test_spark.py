"""Spark's own rules, which hold on Databricks too."""

from tests.engines.support import made, only_on

pytestmark = only_on("spark")


def test_personal_data_in_a_struct_or_a_map_is_flagged(engine):
    create = (
        "create table raw.nested using parquet as select named_struct('first_name', country) as a,"
        " map('date_of_birth', country) as b, named_struct('kind', country) as c from raw.customers"
    )
    with made(engine, create, then=["drop table raw.nested"]):
        (dataset,) = engine.dex.profile(["raw.nested"]).data["datasets"]
    assert [bool(one["pii"]) for one in dataset["columns"]] == [True, True, False]
