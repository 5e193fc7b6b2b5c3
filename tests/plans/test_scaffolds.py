"""`init`, `plan --scaffold`, `test --scaffold` and `macro` give projects that build."""

import duckdb
import pytest
import yaml

from dex import Dex, DexError
from tests.support.projects import MAY_SCAN


def test_from_an_empty_folder_to_a_tested_staging_layer(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute("""
            create schema raw; create schema marts_dev; create table marts_dev.old (id int);
            create table raw.raw_users as select n as id, n || '@example.com' as "Contact", n as "from"
            from range(9) t (n);
            create table raw."Order Lines" as select n // 2 as "OrderID", n % 2 as line_no, 1.5 as "{{ x }}"
            from range(8) t (n);
        """)
    with pytest.raises(DexError, match="--connector"):
        Dex(repo_root=tmp_path).init("shop")
    made = Dex(repo_root=tmp_path, connector="duckdb", path=tmp_path / "shop.duckdb").init("shop", layered_schemas=True)
    assert "marts_dev.old" in made.warnings[0]
    root = tmp_path / "shop"
    assert "dbt-labs/dbt_utils" in (root / "packages.yml").read_text()
    (root / "packages.yml").unlink()

    dex = Dex(root)
    dex.scaffold(["raw_users", "Order*"])
    dex.apply()
    report = dex.build(verify=True)
    assert (report.data["counts"], report.findings) == ({"success": 3, "pass": 5}, [])
    [users] = yaml.safe_load((root / "models/staging/stg_users.yml").read_text())["models"]
    assert users["columns"] == [
        {"name": "user_id", "data_tests": ["unique", "not_null"]},
        {"name": "contact", "config": {"meta": {"dex": {"pii": "email"}}}},
        {"name": "user_from"},
    ]
    assert dex.query("select count(order_id) from staging_dev.stg_order_lines").data["cells"] == [[8]]


def test_a_postgres_project_builds(postgres_port, tmp_path, monkeypatch):
    for name, value in {
        "PGHOST": "127.0.0.1",
        "PGPORT": postgres_port,
        "PGUSER": "dex",
        "PGDATABASE": "postgres",
    }.items():
        monkeypatch.setenv(name, str(value))
    assert Dex(repo_root=tmp_path, connector="postgres").init("fresh", packages=False).warnings == []
    assert Dex(tmp_path / "fresh", **MAY_SCAN).build().data["counts"] == {"success": 1, "pass": 2}


def test_a_drafted_unit_test_passes_and_pins_the_logic(any_shop):
    any_shop.dex.scaffold_unit_test("orders")
    any_shop.dex.apply()
    [test] = yaml.safe_load((any_shop.root / "models/marts/_models.yml").read_text())["unit_tests"]
    assert [float(row["amount"]) for row in test["expect"]["rows"]] == [1, 4]
    assert any_shop.dex.build("orders").data["counts"] == {"pass": 1, "success": 1}
    any_shop.edit("models/marts/orders.sql", "quantity * products.price", "quantity - products.price")
    assert any_shop.dex.build("orders").data["outcome"] == "failed"


def test_a_copied_macro_needs_no_package(sandbox):
    project = sandbox("copied")
    assert "unpivot_json_object" in [one["name"] for one in project.dex.macro().data["macros"]]
    project.dex.macro("unpivot_json_object")
    project.dex.apply()
    project.write("models/a.sql", """select '{"k": 1}' as document""")
    project.write("models/b.sql", "{{ unpivot_json_object(ref('a'), 'document') }}")
    project.dbt("run")
    assert project.sql("select key from analytics.b") == [("k",)]
