"""A small trader, with what trips a planner: two grains, a filtered mart, two roles of one table, and currencies."""

import pytest

RAW = """
    create schema raw;
    create table raw.stores as
        select n as id, 'store ' || n as name, n * 100 as floor_area from generate_series(1, 3) as t (n);
    create table raw.people as
        select n as id, 'p' || n || '@example.com' as email, case when n < 4 then 'NL' else 'DE' end as country
        from generate_series(1, 6) as t (n);
    create table raw.orders as
        select n as id, nullif(n % 4, 0) as store_id, 1 + n % 6 as buyer_id, 1 + n % 5 as receiver_id, 10 * n as total,
            nullif(n % 3, 0) as tip, case when n % 2 = 0 then 'paid' else 'open' end as status,
            timestamp '2024-01-01' + n * interval '3 days' as ordered_at
        from generate_series(1, 40) as t (n);
    create table raw.items as
        select n as id, 1 + n % 37 as order_id, 1 + n % 4 as quantity from generate_series(1, 100) as t (n);
    create table raw.refunds as
        select n as id, 3 * n as order_id, n as amount, case when n % 2 = 0 then 'EUR' else 'USD' end as currency,
            case when n < 4 then 'late' else 'done' end as status
        from generate_series(1, 10) as t (n);
    create table raw.tickets as
        select n as id, 1 + n % 3 as store_id, 'topic ' || n % 2 as topic,
            date '2024-01-01' + cast(n / 4 as integer) as opened_on,
            timestamp '2024-01-01' + n * interval '1 hour' as updated_at
        from generate_series(1, 60) as t (n)
"""
STAGING = {
    "stores": "id as store_id, name as store_name",
    "people": "id as person_id, email, country",
    "orders": "id as order_id, store_id, buyer_id, receiver_id, total, tip, status, ordered_at",
    "items": "id as item_id, order_id, quantity",
    "refunds": "id as refund_id, order_id, amount, currency, status",
}
REFERS = {
    "orders": {"store_id": "stores.store_id", "buyer_id": "people.person_id", "receiver_id": "people.person_id"},
    "items": {"order_id": "orders.order_id"},
    "refunds": {"order_id": "orders.order_id"},
}
MARTS = {
    "orders": """
        with lines as (
            select items.order_id, sum(items.quantity) as units
            from {{ ref('stg_items') }} as items
            group by 1
        )

        select orders.order_id, orders.store_id, orders.ordered_at, orders.total, 2 * lines.units as points
        from {{ ref('stg_orders') }} as orders
        left join lines on lines.order_id = orders.order_id
    """,
    "paid_orders": "select * from {{ ref('stg_orders') }} where status = 'paid'",
    "items": """
        select items.item_id, items.order_id, items.quantity, orders.total
        from {{ ref('stg_items') }} as items
        left join {{ ref('stg_orders') }} as orders on orders.order_id = items.order_id
    """,
}


def entry(name, key, refers=None):
    columns = [{"name": key, "data_tests": ["unique"]}]
    for column, target in (refers or {}).items():
        table, field = target.split(".")
        test = {"relationships": {"arguments": {"to": f"ref('stg_{table}')", "field": field}}}
        columns.append({"name": column, "data_tests": [test]})
    return {"name": name, "description": "Rows.", "columns": columns}


def built(project):
    project.sql(RAW)
    project.write(
        "models/staging/sources.yml", {"sources": [{"name": "raw", "tables": [{"name": one} for one in STAGING]}]}
    )
    for table, columns in STAGING.items():
        project.write(f"models/staging/stg_{table}.sql", f"select {columns} from {{{{ source('raw', '{table}') }}}}")
    for name, sql in MARTS.items():
        project.write(f"models/marts/{name}.sql", sql)
    staged = [entry(f"stg_{name}", sql.split()[2].strip(","), REFERS.get(name)) for name, sql in STAGING.items()]
    project.write("models/staging/models.yml", {"models": staged})
    keys = {"orders": "order_id", "paid_orders": "order_id", "items": "item_id"}
    project.write("models/marts/models.yml", {"models": [entry(name, key) for name, key in keys.items()]})
    project.dbt("run")
    return project


@pytest.fixture
def trader(restored):
    return restored("trader", built, "duckdb")


@pytest.fixture
def any_trader(restored, warehouse):
    return restored("trader", built, warehouse)


def request(name, grain, *fields, **expressions):
    columns = [*fields, *({"name": column, "expr": sql} for column, sql in expressions.items())]
    return {"name": name, "grain": grain, "columns": columns}


def addition(model, *fields, **expressions):
    return {"add_to": model, "columns": request(None, None, *fields, **expressions)["columns"]}


def delivered(project, asked):
    """The plan's data, once it is applied, built and verified clean."""
    data = project.dex.mart_plan(asked).data
    project.dex.apply()
    radius = data["blast_radius"]
    build = project.dex.build([f"{name}+" for name in radius["created"] + radius["changed"]], verify=True)
    assert (build.errors, build.data["verification"]["findings"]) == ([], [])
    return data


def assert_same_rows(project, ours, by_hand):
    assert project.sql(f"{ours} order by 1, 2") == project.sql(f"{by_hand} order by 1, 2") != []
