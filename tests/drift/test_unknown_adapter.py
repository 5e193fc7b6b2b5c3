"""A warehouse that dex has no fragments for, made by pointing DuckDB's at the portable ones."""

from tests.support.projects import summary

# DuckDB has no information_schema in each database, so it keeps its own catalog. Trino runs the portable one.
FRAGMENTS = ["dialect", "scratch_sql"]


def test_portable_sql_finds_drift_and_says_what_it_cannot_check(shop):
    macros = [
        f"{{% macro duckdb__dex_{name}() %}}{{{{ return(dex.default__dex_{name}()) }}}}{{% endmacro %}}"
        for name in FRAGMENTS
    ]
    shop.write("macros/portable.sql", "\n".join(macros))
    shop.operation("dex_snapshot")
    shop.sql("insert into raw.products select * from raw.products limit 1")
    report = shop.operation("dex_check")
    assert "key_lost_uniqueness" in {code for code, *_ in summary(report.findings)}
    assert report.data["suppressed"]["personal data by its shape"] == "dex has only portable SQL for duckdb."
