"""What a map says of each table, its columns and its joins."""

from dataclasses import dataclass, field

from dex.envelope import Json
from dex.reports.answers import without_database
from dex.reports.terminal import counted


@dataclass(frozen=True, eq=False)
class Join:
    child: "MappedTable"
    parent: "MappedTable"
    edge: Json

    @property
    def has_orphans(self) -> bool:
        return bool(self.edge["orphan_fraction"])

    @property
    def is_guess(self) -> bool:
        return self.edge["kind"] != "declared" and not self.edge["verified"]

    @property
    def columns(self) -> str:
        return f"{', '.join(self.edge['from_columns'])} → {', '.join(self.edge['to_columns'])}"

    @property
    def evidence(self) -> str:
        origin = "declared" if self.edge["kind"] == "declared" else "inferred"
        if (orphans := self.edge["orphan_fraction"]) is None:
            return f"{origin}, not measured"
        return f"{origin}, {percent(orphans)} of rows find no match" if orphans else f"{origin}, every row matches"


@dataclass(eq=False)
class MappedTable:
    """`anchor` is its id on the page, and holds nothing that a user wrote."""

    anchor: str
    profile: Json
    joins_out: list[Join] = field(default_factory=list)
    joins_in: list[Join] = field(default_factory=list)

    @property
    def name(self) -> str:
        return without_database(self.profile["identifier"])

    @property
    def size(self) -> str:
        rows = self.profile["row_count"]
        return ("" if rows is None else f"{counted(rows, 'row')}, ") + counted(len(self.profile["columns"]), "column")

    @property
    def personal(self) -> list[str]:
        return [column["name"] for column in self.profile["columns"] if column["pii"]]

    def key_role(self, column: Json) -> str | None:
        grain = self.profile["grain"] or []
        if column["name"] in grain:
            return "key" if len(grain) == 1 else "part of the key"
        return "unique" if [column["name"]] in self.profile["candidate_keys"] else None

    def joins_of(self, column: Json) -> list[Join]:
        return [join for join in self.joins_out if column["name"] in join.edge["from_columns"]]


def mapped_tables(data: Json) -> list[MappedTable]:
    tables = {one["identifier"]: MappedTable(f"table-{number}", one) for number, one in enumerate(data["objects"], 1)}
    for edge in data["edges"]:
        if edge["from_dataset"] in tables and edge["to_dataset"] in tables:
            join = Join(tables[edge["from_dataset"]], tables[edge["to_dataset"]], edge)
            join.child.joins_out.append(join)
            join.parent.joins_in.append(join)
    return list(tables.values())


def map_headline(data: Json) -> str:
    shown, total = len(data["objects"]), data["object_count"]
    tables = counted(total, "table") if shown == total else f"{shown:,} of {counted(total, 'table')}"
    return f"{tables}, with {counted(len(data['edges']), 'join')}"


def map_lead(data: Json) -> list[str]:
    personal = sum(any(column["pii"] for column in one["columns"]) for one in data["objects"])
    keyless = sum(not one["grain"] for one in data["objects"])
    leaking = sum(bool(edge["orphan_fraction"]) for edge in data["edges"])
    sentences = [
        personal and f"{counted(personal, 'table')} may hold personal data.",
        keyless and f"No key was found for {counted(keyless, 'table')}.",
        leaking and f"Some rows find no match in {counted(leaking, 'join')}.",
        data["skipped_count"] and f"This run skipped {counted(data['skipped_count'], 'table')}; `--full` takes all.",
    ]
    return [one for one in sentences if one]


def column_figures(column: Json) -> tuple[str, str, str]:
    """Its nulls, its distinct values and its range."""
    nulls = percent(column["null_fraction"]) if column["null_fraction"] else ""
    about = "" if column["distinct_count_exact"] else "~"
    distinct = "" if column["distinct_count"] is None else f"{about}{column['distinct_count']:,}"
    bounds = dict.fromkeys(str(column[key]) for key in ("min_value", "max_value") if column[key] is not None)
    return nulls, distinct, " to ".join(bounds)


def percent(share: float) -> str:
    words = f"{100 * share:.3g}%"
    return ">99.9%" if words == "100%" and share < 1 else words
