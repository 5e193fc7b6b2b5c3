"""A warehouse that dex has no fragments for, made by pointing DuckDB's at the portable ones."""

from tests.support.projects import summary

FRAGMENTS = {"dialect": "", "catalog_sql": "database, schemas", "metadata_sql": "", "scratch_sql": ""}


def test_portable_sql_finds_drift_and_says_what_it_cannot_check(shop):
    macros = [
        f"{{% macro duckdb__dex_{name}({given}) %}}{{{{ return(dex.default__dex_{name}({given})) }}}}{{% endmacro %}}"
        for name, given in FRAGMENTS.items()
    ]
    shop.write("macros/portable.sql", "\n".join(macros))
    shop.operation("dex_snapshot")
    shop.sql("insert into raw.products select * from raw.products limit 1")
    report = shop.operation("dex_check")
    assert "key_lost_uniqueness" in {code for code, *_ in summary(report.findings)}
    assert report.data["suppressed"]["personal data by its shape"] == "dex has only portable SQL for duckdb."
