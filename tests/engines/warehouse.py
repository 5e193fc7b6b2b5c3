"""One small project, in SQL that every engine takes."""

import datetime
import json
import re

from dex import Dex
from dex.base.location import Options, find_project
from dex.dbt_bridge.queries import rows_of
from dex.operations.session import open_session
from tests.support.projects import Sandbox

TYPES = {
    "int": "integer",
    "text": "varchar",
    "money": "decimal(12, 2)",
    "float": "double",
    "time": "timestamp",
    "flag": "boolean",
    "json": "varchar",
}
STRINGS = {"text": "string", "json": "string"}
OWN_TYPES = {
    "spark": STRINGS,
    "databricks": STRINGS,
    "bigquery": {
        "int": "int64",
        "flag": "bool",
        "text": "string",
        "money": "numeric",
        "float": "float64",
        "json": "json",
    },
    "postgres": {"float": "double precision"},
    "redshift": {"json": "super", "float": "double precision"},
    "clickhouse": {
        name: f"Nullable({kind})"
        for name, kind in (TYPES | STRINGS | {"time": "DateTime", "text": "String", "json": "String"}).items()
    },
}
ORDER_COLUMNS = {
    "order_id": "int",
    "customer_id": "int",
    "status": "text",
    "amount": "money",
    "is_gift": "flag",
    "note": "text",
    "ordered_at": "time",
}
START = datetime.datetime(2024, 1, 1, 9)
ORDERS = [
    (
        n,
        n % 30 + 1,
        ["paid", "sent", "it's back"][n % 3],
        10 + n % 7,
        n % 2 == 0,
        "x",
        START + datetime.timedelta(days=n // 4),
    )
    for n in range(1, 241)
]
CUSTOMERS = [(n, f"person{n}@example.com", ["NL", "DE"][n % 2]) for n in range(1, 31)]
VISIT_COLUMNS = {
    "visit_id": "int",
    "region": "text",
    "amount": "money",
    "seconds": "int",
    "paid_at": "time",
    "visited_at": "time",
}
VISITS_A_DAY = 48
DOCUMENTS = [(1, json.dumps({"a": 1, "b": "two"})), (2, "[1]"), (3, None), (4, "{}")]
FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: orders
                columns:
                  - {name: order_id, data_tests: [unique]}
                  - name: customer_id
                    data_tests:
                      - relationships: {arguments: {to: "source('raw', 'customers')", field: customer_id}}
              - name: customers
              - name: documents
        models:
          - name: sales
            columns:
              - {name: order_id, data_tests: [unique, not_null]}
              - {name: amount, data_tests: [not_null]}
            config: {meta: {dex: {grain: [order_id]}}}
    """,
    "models/stg_customers.sql": "select customer_id, country from {{ source('raw', 'customers') }}",
    "models/sales.sql": """
        {{ config(materialized='table') }}
        select o.order_id as order_id, o.amount as amount, c.country as country
        from {{ source('raw', 'orders') }} as o
        inner join {{ ref('stg_customers') }} as c on c.customer_id = o.customer_id
        where o.amount > 10
    """,
}


def visits(days, regions=("north", "south", "west"), amount_factor=1, seconds_factor=1):
    """The rows of these days, which are counted from START."""
    return [
        (
            day * VISITS_A_DAY + n,
            regions[n % len(regions)],
            (20 + (day * VISITS_A_DAY + n) * 37 % 101) * amount_factor,
            (30 + n) * seconds_factor,
            None if n % 4 else START + datetime.timedelta(days=day, minutes=18 * n),
            START + datetime.timedelta(days=day, minutes=17 * n),
        )
        for day in days
        for n in range(VISITS_A_DAY)
    ]


class Warehouse(Sandbox):
    def __init__(self, root, target, double=None):
        self.double = double
        self.target, self.engine = target | {"schema": "analytics", "threads": 1}, target["type"]
        super().__init__(root, "engine")
        for path, text in FILES.items():
            self.write(path, text)

    @property
    def dex(self):
        return Dex(self.root, confirm=True, budget=1e12 if self.engine == "bigquery" else 600, no_session_ceiling=True)

    def write_profile(self):
        self.write("profiles.yml", {"engine": {"target": "dev", "outputs": {"dev": self.target}}})

    def sql(self, *statements):
        """Runs SQL behind dex's back, and returns the last statement's rows if it is a SELECT."""
        with open_session(find_project(Options(project_dir=self.root))) as session:
            session.connect()
            for statement in statements:
                if statement.startswith("select"):
                    return rows_of(session, statement).rows
                session.call("execute_sql", sql=statement)
            if self.engine == "postgres":
                session.call("execute_sql", sql="commit")
        return None

    def literal(self, value, kind):
        if value is None or not isinstance(value, str | datetime.datetime):
            return "null" if value is None else str(value).lower()
        quote = "\\'" if self.engine in ("spark", "databricks", "bigquery") else "''"
        text = "'" + str(value).replace("'", quote) + "'"
        if kind == "json":
            return {"bigquery": f"json {text}", "redshift": f"json_parse({text})"}.get(self.engine, text)
        return f"timestamp {text}" if kind == "time" and self.engine != "clickhouse" else text

    def table(self, name, columns, rows):
        types = TYPES | OWN_TYPES.get(self.engine, {})
        options = {"clickhouse": " engine = MergeTree order by tuple()", "spark": " using parquet"}.get(self.engine, "")
        values = ", ".join("(" + ", ".join(map(self.literal, row, columns.values())) + ")" for row in rows)
        listed = ", ".join(f"{column} {types[kind]}" for column, kind in columns.items())
        return [
            f"drop table if exists raw.{name}",
            f"create table raw.{name} ({listed}){options}",
            f"insert into raw.{name} values {values}",
        ]

    def load(self):
        self.sql(
            f"create {'database' if self.engine == 'clickhouse' else 'schema'} if not exists raw",
            *self.table("orders", ORDER_COLUMNS, ORDERS),
            *self.table("customers", {"customer_id": "int", "contact": "text", "country": "text"}, CUSTOMERS),
            *self.table("documents", {"id": "int", "body": "json"}, DOCUMENTS),
        )
        return self

    def build(self):
        """A double knows dex's statements, and not those of dbt's materializations."""
        if not self.double:
            self.dbt("run")
            return self
        self.sql("create schema analytics")
        for kind, name in [("view", "stg_customers"), ("table", "sales")]:
            self.build_model(kind, name)
        return self

    def build_model(self, kind, name):
        if not self.double:
            self.dbt("run", "--select", name)
            return
        sql = (self.root / f"models/{name}.sql").read_text()
        sql = re.sub(r"{{ source\('(\w+)', '(\w+)'\) }}", r"\1.\2", sql)
        sql = re.sub(r"{{ ref\('(\w+)'\) }}", r"analytics.\1", sql)
        sql = re.sub("{%.*%}|{{.*}}", "", sql)
        self.sql(f"create {kind} analytics.{name} as {sql}")
