"""Keeping an engine that shares dex's process from taking all the memory. A limit in the profile is left as it is."""

from dex.dbt_bridge.session import Session
from dex.dbt_bridge.trial_queries import rows_unless_refused
from dex.operations.calls import fetch_rows

MOST_CACHED_BYTES = 64_000_000
# A limit with less room than this is refused.
SPARE_BYTES = 16_000_000


def limit_memory(session: Session) -> None:
    if (statement := session.warehouse.memory_sql) and not profile_limits_memory(session):
        fetch_rows(session, statement % f"'{session.project.config.duckdb.memory_limit}'")
        session.limits_memory = True


def profile_limits_memory(session: Session) -> bool:
    credentials = session.adapter.config.credentials
    settings = (credentials.settings or {}) | (credentials.config_options or {})
    return "memory_limit" in settings or "max_memory" in settings


def trim_cache(session: Session) -> None:
    """The engine keeps every table that it has read, until it meets its limit. So the limit is lowered for a moment.

    No statement may be running. A limit that stayed low could make a large one fail.
    """
    warehouse = session.warehouse
    if not (warehouse.cache_sql and warehouse.memory_sql) or session.limits_memory or profile_limits_memory(session):
        return
    usage = rows_unless_refused(session, warehouse.cache_sql)
    cached, other = usage.rows[0] if usage else (0, 0)
    if cached > MOST_CACHED_BYTES:
        rows_unless_refused(session, warehouse.memory_sql % f"'{other + SPARE_BYTES} bytes'")
        rows_unless_refused(session, warehouse.default_memory_sql)
