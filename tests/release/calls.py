"""Calls whose exit code and envelope keys a release pins. Each starts from the project as the release left it."""

import json
import shlex
from dataclasses import asdict

QUICK = [
    "dex maintain check --fail-on low",
    "dex maintain check no_such_model",
    "dex maintain check --no-such-flag",
    "dex maintain snapshot",
    "dex explore diagram",
    "dex transform plans",
    "dex transform apply",
    "dex config get query",
    "dex config set query.max_rows 5",
    "dex config validate",
]
SLOW = [
    "dex connect test",
    "dex maintain verify",
    "dex explore inventory",
    "dex explore map",
    "dex explore profile raw.orders",
    "dex explore relationships --verify",
    "dex explore query 'select count(*) from raw.orders'",
    "dex explore query 'select email from raw.customers'",
    "dex explore semantic list",
    "dex transform plan Narrow --edits-file -",
    "dex transform build --select customers --verify",
    "dex transform references orders.amount",
    "dex transform rename model refunds repayments",
    "dex transform place is_large --targets order_lines --expr 'amount > 15' --explain",
    "dex transform test --mutate orders --max-mutants 2",
    "dex transform lint --fail-on low",
    "dex mart probe shop.orders",
    "dex mart refresh-fork rates",
    "dex_snapshot",
    "dex_check",
    "dex_verify",
    "dex_profile",
    'dex_mutate {"model": "customers", "max_mutants": 2}',
]
QUICK_AFTER_DRIFT = ["dex maintain check --fail-on high"]
SLOW_AFTER_DRIFT = ["dex maintain check", "dex maintain reconcile"]

NARROWER_CUSTOMERS = "select id as customer_id, email, country from {{ source('shop', 'customers') }} where id > 5"
EDITS = {"edits": [{"path": "models/customers.sql", "content": NARROWER_CUSTOMERS}]}
# What lies under these keys is named by the project or by a finding's code, and not by the envelope.
OPAQUE_KEYS = {
    "suppressed",
    "impact_unknown",
    "effects",
    "counts",
    "cap.elided",
    "usage",
    "drafted.columns",
    "findings[].data",
}


def outcome(project, call):
    """The call's exit code, status and reason, and the path of every key in its envelope."""
    if call.startswith("dex "):
        result = project.cli(*shlex.split(call)[1:], "--format", "json", stdin=json.dumps(EDITS))
        exit_code, envelope = result.exit_code, json.loads(result.stdout or "{}")
    else:
        name, _, arguments = call.partition(" ")
        exit_code, envelope = 0, asdict(project.operation(name, **json.loads(arguments or "{}")))
    return {
        "exit_code": exit_code,
        "status": envelope.get("status"),
        "reason": envelope.get("reason"),
        "keys": sorted(set(key_paths(envelope))),
    }


def key_paths(value, path=""):
    if any(path.endswith(f".{key}") for key in OPAQUE_KEYS):
        return
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            inner_path = f"{path}.{key}" if path else key
            yield inner_path
            yield from key_paths(inner, inner_path)
