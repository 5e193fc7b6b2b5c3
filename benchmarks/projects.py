"""Generated dbt projects in dbt's house style."""

from pathlib import Path

import duckdb
import yaml

AS_A_TABLE = "{{ config(materialized='table') }}\n"
STAGING = """with source as (select * from {{{{ source('raw', 't{n}') }}}}),
renamed as (
    select id as t{n}_id, parent_id, status, {{{{ euros('amount') }}}} as amount, created_at
    from source
)
select * from renamed
"""
INTERMEDIATE = """with children as (select * from {{{{ ref('stg_{n}') }}}}),
summary as (
    select parent_id, sum(amount) as amount, count(*) as children, max(created_at) as last_at
    from children where status != 'void' group by 1
)
select * from summary
"""
MART = """with own as (select * from {{{{ ref('stg_{n}') }}}}),
parents as (select * from {{{{ ref('stg_{before}') }}}}),
children as (select * from {{{{ ref('int_{after}') }}}}),
final as (
    select own.*, parents.status as parent_status, coalesce(children.amount, 0) as child_amount,
        row_number() over (partition by own.parent_id order by own.created_at) as position
    from own
    left join parents on parents.t{before}_id = own.parent_id
    left join children on children.parent_id = own.t{n}_id
)
select * from final
"""
REPORT = "select status, parent_status, sum(amount) as amount from {{{{ ref('mart_{n}') }}}} group by 1, 2\n"


def write_database(path: Path, tables: int, rows: int) -> None:
    with duckdb.connect(path) as connection:
        connection.execute("create schema raw")
        for n in range(tables):
            connection.execute(f"""
                create table raw.t{n} as
                select i as id, 1 + hash(i, {n}) % {rows} as parent_id, ['open', 'paid', 'void'][1 + i % 3] as status,
                    (100 + hash(i) % 9000)::int as amount, 'user' || i || '@example.com' as email,
                    timestamp '2024-01-01' + to_seconds(i * 30000000 // {rows}) as created_at
                from range(1, {rows} + 1) as r (i)
            """)


def write_project(root: Path, sources: int, rows: int, marts_are_tables: bool = False) -> None:
    """Four models for each source: a staging view, and three marts."""
    files = {
        "dbt_project.yml": "name: generated\nprofile: generated\n",
        "profiles.yml": "generated: {target: dev, outputs: {dev: {type: duckdb, path: generated.duckdb}}}\n",
        "macros/euros.sql": "{% macro euros(cents) %}({{ cents }} * 0.01){% endmacro %}\n",
        "models/sources.yml": yaml.safe_dump(
            {"sources": [{"name": "raw", "tables": [{"name": f"t{n}"} for n in range(sources)]}]}
        ),
    }
    for n in range(sources):
        for layer, sql in {"stg": STAGING, "int": INTERMEDIATE, "mart": MART, "report": REPORT}.items():
            config = AS_A_TABLE if marts_are_tables and layer != "stg" else ""
            files[f"models/{layer}_{n}.sql"] = config + sql.format(
                n=n, before=(n - 1) % sources, after=(n + 1) % sources
            )
        key = {"name": f"t{n}_id", "data_tests": ["unique", "not_null"]}
        files[f"models/stg_{n}.yml"] = yaml.safe_dump({"models": [{"name": f"stg_{n}", "columns": [key]}]})
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    write_database(root / "generated.duckdb", sources, rows)
