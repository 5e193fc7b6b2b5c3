"""One branch with many kinds of edit, reviewed once on each warehouse."""

import pytest

from tests.review.branches import CUSTOMERS, ORDERS, SOURCES, by_name, committed, counts, git, write_all
from tests.support.projects import summary

LISTS_COLUMNS = """
    {% set parent = ref('widened') %}
    select {{ (adapter.get_columns_in_relation(parent) if execute else []) | map(attribute='name') | join(', ') }},
      '{{ parent }}' as origin
    from {{ parent }}
"""
PIVOTS = """
    {% set statuses = run_query('select distinct status from ' ~ ref('filtered') ~ ' order by 1') if execute %}
    select customer_id
    {% for row in statuses or [] %}, count(*) filter (where status = '{{ row[0] }}') as {{ row[0] }}{% endfor %}
    from {{ ref('filtered') }} group by 1
"""
INCREMENTAL = f"""
    {{{{ config(materialized='incremental') }}}}
    select order_id, ordered_on from {ORDERS}
    {{% if is_incremental() %}} where ordered_on > (select max(ordered_on) from {{{{ this }}}}) {{% endif %}}
"""
CLOCKS = f"""
    select order_id, now() as loaded_at, '{{{{ run_started_at }}}}' as run_at, random() as chance,
      '{{{{ modules.datetime.datetime.now() }}}}' as compiled_at, sum(cast(amount as float8) / 7) over () as seventh
    from {ORDERS}
"""
HALVES = [f"select * from {ORDERS} where order_id {half} 50" for half in ("<=", ">")]
PICKS_ONE = f"""
    select customer_id, order_id from (
      select *, row_number() over (partition by customer_id order by status) as n
      from ({HALVES[0]} union all {HALVES[1]}) as o
    ) as t where n = 1
"""
RANKED = f"""
    select order_id, amount * 2 as twice, row_number() over (order by status) as place
    from ({HALVES[0]} union all {HALVES[1]}) as o
"""
STUCK = "{{ config(materialized='incremental', on_schema_change='fail') }} select * from {{ ref('widened') }}"
HOOKED = "{{ config(materialized='table', post_hook='delete from {{ this }} where order_id > 5') }}"
CONTRACT = {"contract": {"enforced": True}, "materialized": "table"}

PROPERTIES = {
    "models": [
        {"name": "fanned", "columns": [{"name": "order_id", "data_tests": ["unique"]}]},
        {"name": "filtered", "columns": [{"name": "customer_id", "data_tests": ["unique"]}]},
        {"name": "mended", "columns": [{"name": "customer_id", "data_tests": ["unique"]}]},
        {"name": "promised", "config": CONTRACT, "columns": [{"name": "order_id", "data_type": "int"}]},
    ],
    "unit_tests": [
        {
            "name": "doubles",
            "model": "unit_tested",
            "given": [{"input": "ref('untouched')", "rows": [{"order_id": 500}]}],
            "expect": {"rows": [{"twice": 1000}]},
        }
    ],
    "exposures": [
        {"name": "board", "type": "dashboard", "owner": {"name": "Finance"}, "depends_on": ["ref('by_customer')"]},
        {"name": "quiet", "type": "dashboard", "owner": {"name": "Finance"}, "depends_on": ["ref('untouched')"]},
    ],
}
BASE = {
    "dbt_project.yml": {"name": "branches", "profile": "branches", "vars": {"floor": 0, "unused": 1}},
    "models/_properties.yml": PROPERTIES,
    "macros/fee.sql": "{% macro fee(x) %}{{ x }} * 2{% endmacro %}",
    "macros/late.sql": "{% macro late() %}1{% endmacro %}",
    "seeds/rates.csv": "region,rate\nnorth,1\nsouth,2\n",
    "untouched": f"select * from {ORDERS}",
    "filtered": "select order_id, customer_id, amount, status from {{ ref('untouched') }}",
    "by_customer": "select customer_id, sum(amount) as spent from {{ ref('filtered') }} group by 1",
    "pivoted": PIVOTS,
    "short_name": "select sum(fee) as fee from {{ ref('by_macro').include(database=false) }}",
    "by_built_name": "select {{ context['la' ~ 'te']() if execute else 0 }} as n",
    "cheapest": f"with o as (select * from {ORDERS} order by amount) select order_id from o limit 5",
    "epoch": "select 1 as id, cast(1790000000 as float8) as seconds",
    "stuck": STUCK,
    "aliased": "select 2 as id",
    "spaced": "select 1 as id, 'a b' as label",
    "tests/gone.sql": "select * from {{ ref('untouched') }} where order_id < 0",
    "data/prices.csv": "id\n1\n",
    "by_file": "select * from read_csv('data/prices.csv')",
    "always_broken": "select no_such_column from {{ ref('filtered') }}",
    "by_plain_name": "select count(*) as orders from {{ target.schema }}.filtered",
    "rewritten": f"select order_id, amount + amount as twice from {ORDERS}",
    "below_rewritten": "select * from {{ ref('rewritten') }}",
    "resized": f"select cast(order_id as int) as order_id from {ORDERS}",
    "reformatted": f"select order_id from {ORDERS}",
    "moved": "select 1 as id",
    "widened": f"select order_id, amount from {ORDERS}",
    "star": "select * from {{ ref('widened') }}",
    "narrow": "select order_id from {{ ref('widened') }}",
    "lists_columns": LISTS_COLUMNS,
    "distinct_split": f"select distinct customer_id from {ORDERS}",
    "distinct_today": f"select distinct customer_id from {CUSTOMERS}",
    "by_macro": f"select order_id, {{{{ fee('amount') }}}} as fee from {ORDERS}",
    "skips_fee": "select order_id from {{ ref('by_macro') }}",
    "by_late_macro": "select {% if execute %}{{ late() }}{% else %}0{% endif %} as n",
    "by_var": f"select order_id from {ORDERS} where order_id > {{{{ var('floor') }}}}",
    "by_seed": f"select c.customer_id, r.rate from {CUSTOMERS} as c join {{{{ ref('rates') }}}} as r using (region)",
    "by_source": "select order_id from {{ source('raw', 'moving') }}",
    "inlined": f"{{{{ config(materialized='ephemeral') }}}} select order_id from {ORDERS}",
    "reads_inlined": "select count(*) as orders from {{ ref('inlined') }}",
    "loses_column": f"select order_id, amount from {ORDERS}",
    "needs_column": "select amount from {{ ref('loses_column') }}",
    "below_broken": "select * from {{ ref('needs_column') }}",
    "was_broken": f"select no_such_column from {ORDERS}",
    "removed": "select 1 as id",
    "models/in_python.py": "def model(dbt, session):\n    return dbt.ref('filtered')\n",
    "below_python": "select * from {{ ref('in_python') }}",
    "incremental": INCREMENTAL,
    "below_incremental": "select * from {{ ref('incremental') }}",
    "clocks": CLOCKS,
    "later_clock": "select now() as due_at",
    "rescaled_chance": "select 1 as id, random() as chance",
    "picks_one": PICKS_ONE,
    "ranked": RANKED,
    "loses_tie_breaker": RANKED.replace("by status", "by status, amount, order_id"),
    "hooked": f"{HOOKED} select order_id from {ORDERS}",
    "fanned": f"select o.order_id from {ORDERS} as o join {CUSTOMERS} as c on c.customer_id = o.customer_id",
    "mended": f"select customer_id from {ORDERS}",
    "promised": f"select cast(order_id as int) as order_id from {ORDERS}",
    "unit_tested": "select order_id * 2 as twice from {{ ref('untouched') }}",
    "people": f"select customer_id, email as handle, note, salary as pay, region, 1 as visits from {CUSTOMERS}",
}


def with_halves_swapped(sql):
    return sql.replace(" union all ".join(HALVES), " union all ".join(reversed(HALVES)))


MOVED_SOURCE = {"name": "moving", "identifier": "other_orders"}
BRANCH = {
    "dbt_project.yml": BASE["dbt_project.yml"] | {"vars": {"floor": 30, "unused": 2}},
    "models/_sources.yml": {
        "sources": [{"name": "raw", "tables": [*SOURCES["sources"][0]["tables"][:2], MOVED_SOURCE]}]
    },
    "macros/fee.sql": "{% macro fee(x) %}case when {{ x }} > 900 then 0 else {{ x }} * 2 end{% endmacro %}",
    "macros/late.sql": "{% macro late() %}2{% endmacro %}",
    "seeds/rates.csv": "region,rate\nnorth,1\nsouth,3\n",
    "filtered": BASE["filtered"] + " where status <> 'returned'",
    "rewritten": f"select o.order_id, o.amount + o.amount as twice from {ORDERS} as o",
    "resized": f"select cast(order_id as bigint) as order_id from {ORDERS}",
    "reformatted": f"-- One row an order.\nSELECT\n  order_id\nFROM {ORDERS}",
    "moved": None,
    "cheapest": BASE["cheapest"].replace("order by amount", "order by amount desc"),
    "epoch": BASE["epoch"].replace("1790000000", "1790000001"),
    "aliased": "{{ config(alias='other_name') }} select 2 as id",
    "tests/gone.sql": None,
    "spaced": "select 1 as id, 'a  b' as label",
    "data/prices.csv": "id\n2\n",
    "models/elsewhere/moved.sql": BASE["moved"],
    "widened": f"select order_id, amount, status from {ORDERS}",
    "distinct_split": f"select distinct customer_id, status from {ORDERS}",
    "distinct_today": f"select distinct customer_id, region from {CUSTOMERS}",
    "inlined": BASE["inlined"] + " where order_id <= 10",
    "loses_column": f"select order_id from {ORDERS}",
    "was_broken": f"select order_id from {ORDERS}",
    "removed": None,
    "added": f"select order_id from {ORDERS}",
    "incremental": INCREMENTAL.replace("ordered_on >", "ordered_on >="),
    "clocks": CLOCKS + " where 1 = 1",
    "later_clock": "select now() + interval '1 day' as due_at",
    "rescaled_chance": "select 1 as id, random() * 100 as chance",
    "picks_one": with_halves_swapped(PICKS_ONE),
    "ranked": with_halves_swapped(RANKED).replace("* 2", "* 3"),
    "loses_tie_breaker": with_halves_swapped(RANKED).replace("* 2", "* 3"),
    "hooked": BASE["hooked"] + " where order_id > 1",
    "fanned": BASE["fanned"].replace("= o.customer_id", ">= o.customer_id"),
    "mended": f"select distinct customer_id from {ORDERS}",
    "promised": f"select cast(order_id as text) as order_id from {ORDERS}",
    "unit_tested": "select least(order_id * 2, 200) as twice from {{ ref('untouched') }}",
    "people": BASE["people"].replace("salary as", "salary + 1 as").replace("1 as visits", "2 as visits")
    + " where customer_id > 0",
}
VERDICTS = {
    "unchanged": "rewritten below_rewritten resized reformatted moved narrow skips_fee clocks picks_one"
    " unit_tested aliased",
    "additive": "widened star lists_columns added was_broken stuck",
    "data_changes": "filtered by_customer pivoted distinct_split distinct_today by_macro by_late_macro by_var rates"
    " by_seed by_source inlined reads_inlined loses_column removed later_clock fanned mended people"
    " short_name by_built_name cheapest epoch spaced ranked loses_tie_breaker",
    "unknown": "in_python below_python incremental below_incremental rescaled_chance hooked"
    " by_plain_name by_file always_broken",
    "breaks": "needs_column below_broken promised",
}
RELATIONS = "select table_schema, table_name from information_schema.tables order by 1, 2"
SCHEMAS = "select schema_name from information_schema.schemata order by 1"


def state_of(project):
    return (
        project.sql(RELATIONS),
        project.sql(SCHEMAS),
        git(project, "status", "--short"),
        git(project, "stash", "list"),
    )


@pytest.fixture(scope="module")
def reviewed(sandbox, warehouse):
    project = committed(sandbox("branches", warehouse), BASE)
    write_all(project, BRANCH)
    before = state_of(project)
    envelope = project.dex.review(show_rows=True, fail_on="high")
    return envelope, before, state_of(project)


@pytest.fixture
def review(reviewed):
    return reviewed[0]


@pytest.fixture
def models(review):
    return by_name(review)


def test_each_model_gets_its_verdict(review, models):
    expected = {name: verdict for verdict, names in VERDICTS.items() for name in names.split()}
    assert {name: model["verdict"] for name, model in models.items()} == expected
    assert (review.status, review.data["verdict"], review.complete, review.exit_code) == ("ok", "breaks", True, 3)


def test_the_warehouse_and_git_are_left_as_they_were(reviewed):
    _, before, after = reviewed
    assert after == before


def test_each_cause_is_named(models):
    expected = {
        "filtered": "its SQL was edited",
        "by_customer": "filtered changed",
        "by_macro": "the macro fee changed",
        "by_late_macro": "the macro late changed",
        "by_var": "the var floor changed",
        "rates": "its file was edited",
        "by_source": "the source raw.moving is read from elsewhere",
        "moved": "it was moved from models/moved.sql",
        "added": "it was added",
        "removed": "it was removed",
        "below_rewritten": "it is below rewritten",
    }
    assert {name: models[name]["cause"] for name in expected} == expected


def test_rows_are_matched_by_key_and_the_clause_is_named(models):
    assert counts(models["filtered"]) == (100, 75, 0, 25, 0)
    [clause] = models["filtered"]["changes"]
    assert (clause["kind"], clause["delta"]) == ("predicate", -25)
    assert counts(models["by_customer"]) == (10, 10, 0, 0, 5)
    spent = {"name": "spent", "changed_rows": 5, "total_before": 50500, "total_after": 37500}
    assert models["by_customer"]["columns"] == [spent]
    assert counts(models["by_macro"]) == (100, 100, 0, 0, 10)


def test_ties_change_no_column_beside_one_that_changes_in_every_row(models):
    assert [one["name"] for one in models["ranked"]["columns"]] == ["twice"]
    assert {one["name"] for one in models["loses_tie_breaker"]["columns"]} == {"twice", "place"}


def test_jinja_sees_the_rows_and_columns_of_its_own_side(models):
    assert [(one["kind"], one["column"]) for one in models["pivoted"]["schema_changes"]] == [("removed", "returned")]
    assert [(one["kind"], one["column"]) for one in models["lists_columns"]["schema_changes"]] == [("added", "status")]


def test_what_cannot_be_affected_is_not_evaluated(models):
    for name in ("below_rewritten", "skips_fee", "reformatted", "moved"):
        assert models[name]["rows_after"] is None
    assert models["rewritten"]["rows_after"] == 100


def test_unknown_models_are_listed_with_their_reasons(review, models):
    assert set(VERDICTS["unknown"].split()) <= review.data["suppressed"].keys()
    assert "Python model" in models["below_python"]["reason"]
    assert "tie" in models["picks_one"]["reason"]
    assert models["clocks"]["ignored_columns"] == ["chance"]


def test_only_the_findings_that_the_branch_brings_or_fixes_are_reported(review):
    everything = [one for finding in review.findings for one in (finding, *finding["effects"])]
    found = {(code, name) for code, _, name, _ in summary(everything)}
    failed = {("node_failed", name) for name in ("needs_column", "promised", "unit_tested", "fanned")}
    besides_rows = {("needs_full_refresh", "stuck"), ("relation_moved", "aliased"), ("test_removed", "untouched")}
    assert failed | besides_rows | {("grain_broken", "fanned")} <= found
    assert {name for _, name in found} == {name for _, name in failed | besides_rows}
    assert {name for _, _, name, _ in summary(review.data["fixed"])} == {"mended", "was_broken"}


def test_exposures_are_those_of_changed_models(review):
    assert [(one["name"], one["models"]) for one in review.data["exposures"]] == [("board", ["by_customer"])]


def test_personal_data_stays_out_of_totals_and_examples(review, models):
    people = models["people"]
    totals = {one["name"]: one["total_after"] for one in people["columns"]}
    assert totals == {"pay": None, "visits": 18}
    assert people["examples"]["only_a"] == [{"customer_id": 0, "region": "north", "visits": 1}]
    assert "example.com" not in str(review)
    assert "dex_review" not in str(review)
