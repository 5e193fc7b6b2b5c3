"""A rename keeps every value, by stopping at each reader where it could not go on, or else is refused."""

import re

import pytest

from dex import DexError

PAY = "{{ ref('pay') }}"
# Each model's second line is the site.
CHANGED = {
    "melted": f"unpivot {PAY}\non columns(* exclude (id)) into name kind value cents",
    "melted_by_pattern": f"select * from {PAY}\nunpivot (cents for kind in (columns('amount|fee')))",
    "melted_by_list": f"unpivot {PAY}\non amount, fee into name kind value cents",
    "melted_around": f"select kind, cents from (unpivot\n{PAY} on fee into name kind value cents) where amount > 1",
    "as_json": f"select id,\nto_json(t) as body from {PAY} t",
    "as_text": f"with c as (select id, amount from {PAY})\nselect c::varchar as body from c",
    "as_rows": f"select\nlist(pay) as everything from {PAY}",
    "packed_whole": f"select\nstruct_pack(*columns(*)) as body from {PAY}",
    "packed_by_macro": f"select\n{{{{ pack('amount') }}}} as body from {PAY}",
    "packed_in_parentheses": f"select\nstruct_pack(((amount))) as body from {PAY}",
    "labelled": f"select\nalias(amount) as label from {PAY}",
    "stacked": f"select id, amount from {PAY} union all by name\nselect 9 as id, 1 as amount",
    "stacked_on_new": f"select id, amount from {PAY} union all by name\nselect 9 as id, 1 as net",
    "picked": f"select id,\ncoalesce(*columns('^am')) as first from {PAY}",
    "picked_by_new": f"select\ngreatest(*columns('^(fee|net)')) as most from {PAY}",
    "picked_by_lambda": f"select\ngreatest(*columns(lambda c: c like 'am%')) as most from {PAY}",
    "natural_join": f"select id from {PAY}\nnatural join (select 10 as amount) o",
    "natural_on_new": f"select id from {PAY}\nnatural join (select 1 as id, 3 as net) o",
}
BARE = {
    "qualified": "select amount\nfrom analytics.pay",
    "unqualified": "select *\nfrom pay",
    "by_target": "select sum(amount) as total\nfrom {{ target.schema }}.pay",
    "quoted": 'select p.amount\nfrom "analytics"."pay" p',
    "in_a_cte_of_its_name": "with pay as (select *\nfrom analytics.pay) select amount from pay",
    "by_macro": "select amount\nfrom {{ pay_table() }}",
}
KEPT = {
    "packed": f"select id, struct_pack(amount, fee) as body from {PAY}",
    "packed_qualified": f'select to_json(struct_pack(p."amount", twice := p.amount * 2)) as body from {PAY} p',
    "packed_in_capitals": f"select to_json(struct_pack(AMOUNT)) as body from {PAY}",
    "literal": f"select {{'amount': amount}} as body from {PAY}",
    "counted": f"select count(t) as n, count(*) as m, max(hash(t)) as h from {PAY} t",
    "json_of_others": f"select to_json(t) as body from (select id, amount as cents from {PAY}) t",
    "melted_others": f"select kind, cents from (unpivot {PAY} on fee into name kind value cents)",
    "stacked_alike": f"select id, amount from {PAY} union all by name select amount, id from {PAY}",
    "picked_others": f"select columns('^(id|fee)$') from {PAY}",
    "natural_by_id": f"select amount, k from {PAY} natural join (select 1 as id, 2 as k) o",
    "own_cte": "with pay as (select 1 as amount) select amount from pay",
    "other_schema": "select amount from raw.pay",
}


def built_pay(project):
    project.write("models/pay.sql", "select id, cents as amount, fee from raw.payments")
    project.write(
        "macros/helpers.sql",
        "{% macro pack(name) %}struct_pack({{ name }}){% endmacro %}{% macro pay_table() %}analytics.pay{% endmacro %}",
    )
    project.sql(
        "create schema raw; create table raw.pay as select 5 as amount;"
        "create table raw.payments as select * from (values (1, 10, 1), (2, 20, 2)) v (id, cents, fee)"
    )
    project.dbt("run")
    return project


@pytest.fixture
def pay(restored):
    return restored("pay", built_pay, "duckdb")


def add(project, models):
    for name, sql in models.items():
        project.write(f"models/{name}.sql", sql)


def refused_sites(project, *arguments):
    with pytest.raises(DexError) as refusal:
        project.dex.rename(*arguments)
    return set(re.findall(r"models/(\w+)\.sql:(\d+)", str(refusal.value)))


def aliased_back_sites(project, models):
    """Renames `pay.amount`, checks that the models keep their values, and gives the sites that the warnings name."""

    def values():
        project.dbt("run")
        return {name: sorted(map(repr, project.sql(f"select * from analytics.{name}"))) for name in models}

    add(project, models)
    before = values()
    warnings = project.dex.rename("column", "pay.amount", "net").warnings
    project.dex.apply()
    assert values() == before
    return set(re.findall(r"aliases the column back to `amount`\. models/(\w+)\.sql:(\d+)", "\n".join(warnings)))


def test_each_reader_for_which_the_name_is_data_aliases_it_back(pay):
    assert aliased_back_sites(pay, CHANGED) == {(name, "2") for name in CHANGED}


def test_values_are_kept_where_the_name_need_not_be_data(pay):
    add(pay, KEPT | {"bare_without_it": "select id from analytics.pay"})
    pay.dbt("run")

    def values():
        return {name: sorted(map(repr, pay.sql(f"select * from analytics.{name}"))) for name in KEPT}

    before = values()
    pay.dex.rename("column", "pay.amount", "net")
    pay.dex.apply()
    pay.dbt("run")
    assert values() == before
    assert "struct_pack(amount := net, fee)" in (pay.root / "models/packed.sql").read_text()


@pytest.mark.parametrize("arguments", [("column", "pay.amount", "net"), ("model", "pay", "paid")])
def test_a_reader_without_ref_is_named(pay, arguments):
    add(pay, BARE | {name: KEPT[name] for name in ("own_cte", "other_schema", "packed")})
    assert refused_sites(pay, *arguments) == {(name, "2") for name in BARE}


def test_a_reader_through_a_source_over_the_model_is_named(pay):
    pay.write("models/sources.yml", "sources: [{name: analytics, tables: [{name: pay}]}]")
    add(pay, {"sourced": "select amount\nfrom {{ source('analytics', 'pay') }}"})
    assert refused_sites(pay, "column", "pay.amount", "net") == {("sourced", "2")}


def test_whole_rows_on_postgres(restored):
    project = restored("pay", built_pay, "postgres")
    rows = ("row_to_json(t)", "to_jsonb(t.*)", "json_agg(t)")
    models = {f"row_{number}": f"select\n{row} as body from {PAY} t" for number, row in enumerate(rows)}
    as_text = f"select t::text as body, xmlforest(amount)::text as xml from {PAY} t"
    assert aliased_back_sites(project, models | {"as_text": as_text}) == {(name, "2") for name in models}
