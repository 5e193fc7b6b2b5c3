"""The text report of `dex maintain accept`."""

from collections import Counter

from rich.text import Text

from dex.envelope import Json
from dex.reports.planning import stored_report
from dex.reports.terminal import Lines, counted, listed, table


def accept_report(data: Json) -> Lines:
    if data["added"]:
        yield Text(f"The plan accepts {counted(len(data['added']), 'finding')}, effects included.", "bold")
        kinds = Counter((one["found_by"], one["severity"], one["id"].rpartition("-")[0]) for one in data["added"])
        yield table(["Found by", "Severity", "Code", ">Findings"], [(*kind, count) for kind, count in kinds.items()])
    if data["removed"]:
        yield Text(f"The plan removes {counted(len(data['removed']), 'stale acceptance')}.", "bold")
    if stale := [one["id"] for one in data["stale_acceptances"]]:
        yield Text(f"No longer found: {listed(stale)}. Add --prune to remove what is stale.")
    yield from stored_report(data)
