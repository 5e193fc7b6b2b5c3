"""Mutating one model, beside the peer. PEER names the `dex` program of an exmergo-dex-core install."""

import json
import os
import tempfile
import time
from pathlib import Path

from projects import write_project
from timing import run

CONFIG = "connector: duckdb\nduckdb: {path: generated.duckdb}\ndbt_project_dir: .\ndbt_target: dev\n"
MODEL = """with own as (select * from {{ ref('stg_0') }}),
children as (
    select parent_id, count(*) as children, sum(amount) as child_amount,
        sum(case when status = 'paid' then amount else 0 end) as paid_amount
    from {{ ref('stg_1') }} where status != 'void' group by 1
)
select own.*, coalesce(children.children, 0) as children, children.child_amount, children.paid_amount,
    children.paid_amount > 0 as is_paid,
    row_number() over (partition by own.parent_id order by own.created_at) as position
from own left join children on children.parent_id = own.t0_id
"""
TESTS = "models: [{name: orders, columns: [{name: t0_id, data_tests: [unique, not_null]}]}]\n"


def measure(root: Path, program: str) -> tuple[int, float]:
    write_project(root, sources=3, rows=75_000)
    for path, text in {"models/orders.sql": MODEL, "models/orders.yml": TESTS, ".dex/config.yml": CONFIG}.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text)
    run("dbt build", root)
    run(f"{program} maintain verify", root)
    start = time.perf_counter()
    mutants = json.loads(run(f"{program} transform test --mutate orders", root))["data"]["mutants"]
    return len(mutants), time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        ours, our_time = measure(Path(folder, "ours"), "dex")
        print(f"dex: {ours} mutants in {our_time:.1f} s")
        if peer := os.environ.get("PEER"):
            program = f"env PATH={Path(peer).parent}{os.pathsep}{os.defpath} {peer}"
            theirs, their_time = measure(Path(folder, "theirs"), program)
            print(f"The peer: {theirs} mutants in {their_time:.1f} s")
            print(f"{ours / our_time / (theirs / their_time):.0f} times its rate, {ours / theirs:.1f} times as many")
