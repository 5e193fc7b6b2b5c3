"""A staging model for a raw table that has none, refreshed as the table's class allows."""

from dataclasses import dataclass, field

from dex.base.cache import read_cache
from dex.commands.mart.evidence import read_evidence
from dex.commands.mart.expressions import qualified, written
from dex.commands.mart.request import Feed
from dex.commands.mart.sql import aliased, config_call, select
from dex.commands.mart.tables import Column, Table
from dex.dbt_bridge.session import Session
from dex.editing.draft import Draft
from dex.editing.payload import Assumption, Declaration
from dex.editing.payload import Column as Meaning
from dex.editing.staging import source_entry
from dex.errors import DexError
from dex.operations.mart import incremental_config

TIMES = ("date", "timestamp", "instant")


@dataclass
class Refresh:
    """`since` is the SQL for the earliest watermark that an incremental run loads, with `%s` for the newest it has."""

    kind: str
    strategy: str
    reason: str
    config: dict[str, object] = field(default_factory=dict)
    watermark: Column | None = None
    since: str = "%s"


def settle_refresh(session: Session, table: Table, raw: Table, feed: Feed) -> Refresh:
    relation = raw.stored
    staged = {column.raw: column for column in table.columns.values()}
    # The request may name the watermark as the raw table does, or as staging will.
    named = (feed.watermark or "").lower()
    watermark = staged.get(raw.columns.get(named)) or table.columns.get(named)
    if feed.watermark and not watermark:
        raise DexError("request", f"{raw.name} has no column `{feed.watermark}` to be its watermark.")
    if feed.kind == "change_feed":
        key = [staged[raw.columns[name.lower()]].name for name in proven_key(session, raw, feed, watermark)]
        reason = f"{', '.join(key)} is a proven key, and {feed.watermark} a confirmed watermark."
        return Refresh("change_feed", "incremental", reason, incremental_config(session, key=key), watermark)
    if feed.window:
        if not watermark or watermark.family not in TIMES:
            raise DexError(
                "request", f"A window on {raw.name} needs `watermark`: the date column that names a row's period."
            )
        config = incremental_config(session, period=watermark.name, family=watermark.family)
        since = f"{{{{ dbt.dateadd('day', -{feed.window}, '%s') }}}}"
        return Refresh(
            "period_window", "incremental", f"Each run replaces the last {feed.window} days.", config, watermark, since
        )
    profile = read_cache(session.project.root).datasets.get(relation["identifier"], {})
    probed = read_evidence(session.project).get(relation["identifier"], {})
    rows = max(relation.get("row_estimate") or 0, profile.get("row_count") or 0, probed.get("rows") or 0)
    if rows > session.project.config.mart.large_rows and not feed.confirmed:
        raise DexError(
            "guard",
            f"{raw.name} has about {rows:,} rows, and each build would read them all. Under `sources`, give it a"
            " `window`, class it as a `change_feed`, or have a person approve that with `confirmed: true`.",
        )
    return Refresh(feed.kind or "snapshot", "full", "Each build reads the whole table.")


def proven_key(session: Session, raw: Table, feed: Feed, watermark: Column | None) -> list[str]:
    identifier = raw.stored["identifier"]
    probed = read_evidence(session.project).get(identifier, {})
    key = probed["proven_key"] if probed else read_cache(session.project.root).datasets.get(identifier, {}).get("grain")
    faults = probed.get("faults", {}).get(watermark.raw.name, []) if watermark and watermark.raw else []
    if not key or not all(name.lower() in raw.columns for name in key):
        lacking = f"no key of it is proven unique. Run `dex mart probe {raw.name}`"
    elif not watermark:
        lacking = "it has no `watermark`"
    elif faults:
        lacking = f"the last probe found that {faults[0].rstrip('.')}"
    elif not feed.confirmed:
        lacking = f"a person has yet to say, with `confirmed: true`, that {feed.watermark} moves whenever a row changes"
    else:
        return list(key)
    raise DexError("guard", f"{raw.name} cannot be loaded incrementally: {lacking}.")


def stage(
    session: Session, draft: Draft, folder: str, table: Table, raw: Table, feed: Feed
) -> tuple[Declaration, dict[str, str]]:
    """Writes the model and, if need be, the source entry. Returns its declaration, and how it is refreshed."""
    dialect, refresh = session.warehouse.dialect, settle_refresh(session, table, raw, feed)

    def column(alias: str, name: str) -> str:
        return written(qualified(alias, name, dialect), dialect)

    origin = (
        raw.reference
        if raw.node
        else "source('{}', '{}')".format(*source_entry(session, draft, raw.stored, f"{folder}/__sources.yml"))
    )
    items = [aliased(column("source", one.raw.name), column("", one.name)) for one in table.columns.values() if one.raw]
    sql = select(items, f"from {{{{ {origin} }}}} as source")
    if (watermark := refresh.watermark) and watermark.raw:
        settings = config_call({"materialized": "incremental"} | refresh.config)
        newest = refresh.since % f"max({column('loaded', watermark.name)})"
        sql = (
            f"{settings}{sql}\n{{% if is_incremental() %}}\n"
            f"where {column('source', watermark.raw.name)} >= (select {newest} from {{{{ this }}}} as loaded)\n"
            "    or (select count(*) from {{ this }}) = 0\n{% endif %}"
        )
    draft.files[f"{folder}/{table.name}.sql"] = f"{sql}\n"
    declaration = Declaration(
        model=table.name,
        description=f"The rows of {raw.name}, with its columns renamed.",
        grain=[one.name for one in table.keys[0]] if table.keys else None,
        columns={one.name: Meaning(pii="none") for one in table.columns.values()},
        assumptions=[
            Assumption(
                decision="source class",
                chosen=refresh.kind,
                evidence="request" if feed.kind or feed.window else "default",
                detail=refresh.reason,
            )
        ],
    )
    return declaration, {
        "source": raw.name,
        "class": refresh.kind,
        "refresh": refresh.strategy,
        "reason": refresh.reason,
    }
