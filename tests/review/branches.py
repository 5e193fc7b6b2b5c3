"""A project with a model for each kind of edit, so that one review covers them all."""

import subprocess

RAW = """
create schema raw;
create table raw.orders as
select n as order_id, n % 10 as customer_id, cast(n * 10 as decimal(12, 2)) as amount,
  case when n % 4 = 0 then 'returned' else 'paid' end as status,
  cast('2024-01-01' as date) + cast(n as integer) as ordered_on
from generate_series(1, 100) as t (n);
create table raw.customers as
select n as customer_id, 'user' || n || '@example.com' as email, 'contact' || n || '@example.com' as note,
  1000 + n as salary, case when n < 5 then 'north' else 'south' end as region
from generate_series(0, 9) as t (n);
create table raw.other_orders as select * from raw.orders where order_id <= 60;
"""
IGNORED = "*.duckdb*\n.user.yml\nlogs/\ntarget/\n.dex/config.yml\n.dex/.gitignore\n"
ORDERS = "{{ source('raw', 'orders') }}"
CUSTOMERS = "{{ source('raw', 'customers') }}"
SOURCES = {
    "sources": [
        {
            "name": "raw",
            "tables": [{"name": "orders"}, {"name": "customers"}, {"name": "moving", "identifier": "orders"}],
        }
    ]
}


def git(project, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *arguments], cwd=project.root, check=True, capture_output=True).stdout


def write_all(project, files):
    for path, content in files.items():
        path = path if "/" in path or "." in path else f"models/{path}.sql"
        if content is None:
            (project.root / path).unlink()
        else:
            project.write(path, content)


def committed(project, files):
    """The project on a branch that starts at `files`. Nothing is built."""
    project.sql(RAW)
    write_all(project, {"models/_sources.yml": SOURCES, ".gitignore": IGNORED, **files})
    git(project, "init", "-q", "-b", "main")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Base")
    git(project, "checkout", "-qb", "branch")
    return project


def by_name(envelope):
    return {model["name"]: model for model in envelope.data["models"]}


def counts(model):
    return tuple(model[key] for key in ("rows_before", "rows_after", "rows_added", "rows_removed", "rows_changed"))
