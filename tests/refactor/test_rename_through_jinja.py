"""Where Jinja writes a column, or a reader's use of it cannot be edited, a rename goes by aliases."""

import pytest

from dex import DexError

PAY = "{{ ref('pay') }}"
RAW = "{{ source('raw', 'payments') }}"
MACROS = """
    {% macro same(name) %}{{ name }} as {{ name }}{% endmacro %}
    {% macro everything() %}select * from {{ source('raw', 'payments') }}{% endmacro %}
    {% macro wanted() %}{{ return([{"name": "id"}, {"name": "amount"}]) }}{% endmacro %}
    {% macro fill_staging_columns(present, wanted) %}
      {%- for one in wanted %}
        {{ one.name if one.name in present | map(attribute='name') else 'null' }} as {{ one.alias or one.name }}
        {{- ',' if not loop.last }}
      {%- endfor %}
    {% endmacro %}
    {% macro doubled() %}amount * 2{% endmacro %}
    {% macro total_of(model) %}select sum(t.amount) as total from {{ ref(model) }} t{% endmacro %}
"""
LARGEST = """\
    {% if flags.WHICH in ('run', 'build') %}
    {% set query %}select max(amount) from {{ ref('pay') }}{% endset %}
    {% set most = run_query(query)[0][0] if execute %}
    {% endif %}
    select {{ most or 0 }} as most
"""
# Each reader of `pay.amount`, with what its file must hold after the rename to `net`.
BACK = "* rename (net as amount)"
READERS = {
    "plain": (f"select id, amount from {PAY}", "select id, net from"),
    "chained": (f"select amount.abs() as a, p.amount.abs() as b from {PAY} p", "net.abs() as a, p.net.abs() as b"),
    "pivoted": (f"pivot {PAY} on kind in ('a', 'b') using sum(amount) group by id", "sum(net)"),
    "pivoted_in_from": (f"select * from {PAY} pivot (sum(amount) for kind in ('a', 'b'))", f"(select {BACK} from"),
    "replaced": (f"select * replace (amount * 2 as amount) from {PAY}", f"{BACK} from {PAY}) as pay"),
    "by_name": (f"select id, amount from {PAY} union all by name select 1 as amount", BACK),
    "joined_using": (f"select id from {PAY} p join (select 10 as amount) o using (amount)", f"{PAY}) p join"),
    "unaliased": (f"select sum(amount) from {PAY}", BACK),
    "same_name": (f"with p as (select * from {PAY}) select {{{{ same('amount') }}}} from p", f"(select {BACK} from"),
    "looped": (
        "with r as (select {% for t in ['amount'] %}sum({{ t }}) as rolling_{{ t }}{% endfor %}"
        f" from {PAY}) select rolling_amount from r",
        "['amount']",
    ),
    "branched": (f"select id from {PAY}\n{{% if var('x', 0) %}}where amount > 1{{% endif %}}", "where amount > 1"),
    "taken": (f"select amount, 1 as net from {PAY}", BACK),
    "captured": (f"select id from {PAY}, (select 10 as net) o where net = 10", BACK),
    "through_macro": ("{{ total_of('pay') }}", "{{ total_of('pay') }}"),
    "each_table": (
        "{% for name in ['pay', 'other'] %}select {{ same('amount') }} from {{ ref(name) }}"
        " {{ 'union all' if not loop.last }} {% endfor %}",
        "{% if ref(name).identifier == 'pay' %}",
    ),
    "filled": (
        "select {{ fill_staging_columns(adapter.get_columns_in_relation(ref('pay')),"
        f" [{{'name': 'amount'}}, {{'name': 'id'}}]) }}}} from {PAY}",
        "{'name': 'net', 'alias': 'amount'}",
    ),
    "every_column": (
        "select {% for one in adapter.get_columns_in_relation(ref('pay')) %}max({{ one.name }}) as {{ one.name }},"
        f" {{% endfor %}} 1 as one from {PAY}",
        f"1 as one from {PAY}",
    ),
    "below_every_column": ("select amount + 1 as more from {{ ref('every_column') }}", "net + 1"),
    "unreadable": (f"select * like 'tw%' from (select {{{{ doubled() }}}} as twice from {PAY})", BACK),
    "queried": (LARGEST, "select max(net) from"),
    "switched_off": (f"{{{{ config(enabled=false) }}}} select amount from {PAY}", BACK),
}
# Each model, with its column and what its file must hold after the rename to `net`.
HOMES = {
    "staged": (
        "with f as (select {{ fill_staging_columns(adapter.get_columns_in_relation(source('raw', 'payments')),"
        f" wanted()) }}}} from {RAW}) select id, amount from f",
        "amount",
        "select id, amount as net from f",
    ),
    "converted": (
        f"with f as (select id, {{{{ same('amount') }}}} from {RAW}) select * from f",
        "amount",
        "select * rename (amount as net) from f",
    ),
    "generated": (
        "-- Every payment.\n{{ config(materialized='table') }}\n{{ everything() }}\norder by amount desc -- last",
        "amount",
        "table') }}\nselect * rename (amount as net)\nfrom (\n\n{{ everything() }}\norder by amount desc -- last\n\n"
        ") as before_rename\norder by net DESC",
    ),
    "unnamed": (f"select cast(count(*) as int), max(id) from {RAW}", "CAST(count_star() AS INTEGER)", "int) as net,"),
    "renamed_before": (f"select * rename (id as k) from {RAW}", "amount", "* rename (id as k, amount as net)"),
    "dotted": (f'select id as "No." from {RAW}', "No.", 'id as "net"'),
}
VERSIONS = """\
    models:
      - name: switched_off
        columns: [{name: amount, data_tests: [not_null]}]
      - name: paid
        latest_version: 1
        columns:
          - name: id
          - name: amount
            description: In cents.
            data_tests: [not_null]
        versions:
          - v: 1
          - v: 2
"""
SOURCES = "sources: [{name: raw, tables: [{name: payments}]}]"
PAYMENTS = """
    create schema raw;
    create table raw.payments as select * from (values (1, 10, 1, 'a'), (2, -20, 2, 'b')) v (id, amount, fee, kind)
"""


def built(project, models):
    project.write("macros/helpers.sql", MACROS)
    project.write("models/sources.yml", SOURCES)
    for name, sql in models.items():
        project.write(f"models/{name}.sql", sql)
    project.sql(PAYMENTS)
    return project


def text(project, model):
    return (project.root / f"models/{model}.sql").read_text()


def contents(project):
    """Builds the project, and gives the columns and the rows of each relation."""
    project.dbt("build")
    listed = "select table_name, column_name from information_schema.columns where table_schema = 'analytics'"
    columns = {}
    for table, column in project.sql(f"{listed} order by ordinal_position"):
        columns.setdefault(table, []).append(column)
    return columns, {table: sorted(map(repr, project.sql(f"select * from analytics.{table}"))) for table in columns}


def with_name(columns, tables, old):
    return {
        table: ["net" if name == old and table in tables else name for name in names]
        for table, names in columns.items()
    }


def rename(project, column):
    report = project.dex.rename("column", column, "net")
    project.dex.apply()
    return report


@pytest.mark.exhaustive
def test_each_reader_follows_or_aliases_the_name_back(sandbox):
    models = {name: sql for name, (sql, _) in READERS.items()} | {
        "pay": f"select id, amount, kind from {RAW}",
        "other": "select 5 as amount",
        "other_total": "{{ total_of('other') }}",
        "paid_v1": "select 1 as id, 2 as amount",
        "paid_v2": "select 1 as id, 2 as amount",
    }
    project = built(sandbox("readers"), models)
    project.write("models/schema.yml", VERSIONS)
    project.write(
        "models/in_python.py", 'def model(dbt, session):\n    return dbt.ref("pay").project("amount * 2 as twice")\n'
    )
    columns, rows = contents(project)
    report = rename(project, "pay.amount")
    assert {name: text(project, name) for name, (_, held) in READERS.items() if held not in text(project, name)} == {}
    assert contents(project) == (with_name(columns, ("pay", "plain", "every_column"), "amount"), rows)
    assert "looped aliases the column back to `amount`. models/looped.sql:1: this also makes `rolling_amount`." in (
        report.warnings
    )


def test_a_column_that_cannot_be_edited_is_aliased_at_the_edge(sandbox):
    models = {name: sql for name, (sql, _, _) in HOMES.items()} | {
        "paid_v1": f"select id, amount from {RAW}",
        "paid_v2": f"select id, amount from {RAW}",
        "of_first": "select amount from {{ ref('paid') }}",
        "of_second": "select amount from {{ ref('paid', v=2) }}",
        "switched_off": "{{ config(enabled=false) }} select 1 as amount",
    }
    project = built(sandbox("homes"), models)
    project.write("models/schema.yml", VERSIONS)
    project.write(
        "models/in_python.py",
        'def model(dbt, con):\n    return dbt.source("raw", "payments").limit(5)  # All of them.\n',
    )
    columns, rows = contents(project)
    uses = project.dex.references(["staged.amount"]).data["targets"][0]["files"]
    assert [one["path"] for one in uses] == ["models/staged.sql"]
    for name, (_, column, held) in HOMES.items():
        rename(project, f"{name}.{column}")
        assert held in text(project, name)
        columns = with_name(columns, [name], column)
    rename(project, "paid.v2.amount")
    rename(project, "in_python.amount")
    assert contents(project) == (with_name(columns, ("paid_v2", "of_second", "in_python"), "amount"), rows)
    nodes = project.dbt("parse").result.nodes
    described = {
        version: {name: one.description for name, one in nodes[f"model.homes.paid.{version}"].columns.items()}
        for version in ("v1", "v2")
    }
    assert described == {"v1": {"id": "", "amount": "In cents."}, "v2": {"id": "", "net": "In cents."}}


def test_without_star_rename_the_columns_are_listed(sandbox):
    models = {
        "pay": "{{ everything() }}",
        "same_name": READERS["same_name"][0],
        "optional": "select {{ same('amount') }}\n{% if var('fees', 0) %}, fee{% endif %} from " + RAW,
    }
    project = built(sandbox("listed", "postgres"), models)
    columns, rows = contents(project)
    with pytest.raises(DexError, match=r"models/optional\.sql:2: .* may depend on this var"):
        project.dex.rename("column", "optional.amount", "net")
    rename(project, "pay.amount")
    assert text(project, "pay").startswith("select\n    id,\n    amount as net,\n    fee,\n    kind\nfrom (")
    assert contents(project) == (with_name(columns, ["pay"], "amount"), rows)
