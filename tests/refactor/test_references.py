import json

from tests.refactor.workshop import sites


def test_a_column_is_found_by_lineage_and_not_by_its_spelling(workshop):
    report = workshop.dex.references(["stg_sales.amount"])
    assert report.data["completeness"] == "complete"
    assert sites(report) == {
        ("models/stg_sales.sql", 6, "definition"),
        ("models/stg_sales.yml", 7, "yaml_column"),
        ("models/stg_sales.yml", 11, "yaml_test"),
        ("models/totals.sql", 1, "expression"),
        ("models/log.sql", 1, "select_column"),
        ("models/starred.sql", 1, "macro_argument"),
        ("models/starred.sql", 1, "star"),
        ("macros/money.sql", 5, "macro_body"),
        ("models/marts.yml", 23, "unit_test_fixture"),
        ("tests/fixtures/some_sales.csv", 1, "unit_test_fixture"),
    }


def test_names_of_every_other_kind_are_found_with_their_lines(workshop):
    report = workshop.dex.references(["stg_sales", "floor", "above", "raw.sales", "history", "nothing"])
    assert [(one["kind"], one["found"], one["occurrence_count"]) for one in report.data["targets"]] == [
        ("model", True, 9),
        ("var", True, 3),
        ("macro", True, 2),
        ("source", True, 2),
        ("snapshot", True, 1),
        ("unknown", False, 0),
    ]
    assert sites(report) >= {
        ("models/sales.sql", 2, "ref_call"),
        ("models/marts.yml", 11, "ref_call"),
        ("selectors.yml", 3, "selector"),
        ("models/docs.md", 1, "docs_block"),
        ("models/marts.yml", 29, "unit_test_override"),
        ("models/stg_sales.yml", 9, "yaml_test"),
        ("models/stg_sales.sql", 8, "source_call"),
    }


def test_only_a_site_that_could_be_the_name_makes_the_list_incomplete(workshop):
    workshop.write(
        "models/computed.sql", "select *\nfrom {{ ref('tot' ~ 'als') }}\n-- {{ var('use_' ~ target.name, 1) }}"
    )
    assert workshop.dex.references(["sales", "floor"]).data["completeness"] == "complete"
    report = workshop.dex.references(["totals"])
    assert report.data["completeness"] == "incomplete"
    assert [(one["path"], one["line"]) for one in report.data["indeterminate"]] == [("models/computed.sql", 2)]


def test_a_column_is_followed_into_the_semantic_layer(shop):
    printed = shop.cli("transform", "references", "stg_orders.status", "--format", "json").stdout
    usage = json.loads(printed)["data"]["targets"][0]["usage"]
    assert (usage["semantic_name"], usage["metric"]) == (1, 1)


def test_it_needs_no_warehouse(workshop):
    workshop.database.unlink()
    assert ("models/totals.sql", 1, "expression") in sites(workshop.dex.references(["stg_sales.amount"]))
    assert not workshop.database.exists()
