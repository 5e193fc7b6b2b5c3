"""What Python adds to the macros' personal-data flags: lineage, and people's overrides."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from dex.cache import read_cache
from dex.config import Config
from dex.derivations import Derivations
from dex.envelope import Json
from dex.runner.session import Session

WITHHELD_FROM = 0.5


def is_cleared(config: Config, identifier: str, column: str) -> bool:
    name = f".{identifier}.{column}".lower()
    return any(fnmatchcase(name, f"*.{one.pattern.replace('[', '[[]')}") for one in config.pii_overrides)


def is_private(column: Json) -> bool:
    return bool(column.get("pii")) and not column.get("cleared") and column["pii"]["confidence"] >= WITHHELD_FROM


def apply_overrides(config: Config, survey: Json) -> None:
    for identifier, relation in survey["relations"].items():
        for name, column in relation["columns"].items():
            column["cleared"] = is_cleared(config, identifier, name) or None


def follow_flags(derivations: Derivations, within: set[str] | None = None) -> None:
    """Flags each column that carries a flagged one's values. Below SQL that is unknown, any column may."""
    relations = derivations.relations
    parents = {key: above for key, above in derivations.parents.items() if within is None or key in within}
    changed = set(relations)
    while changed:
        flagged = {key for key in changed if any(map(is_private, relations[key]["columns"].values()))}
        changed = set()
        for key, analysis in derivations.analyses({key for key in parents if parents[key] & flagged}).items():
            private = {
                (parent, name.lower()): column["pii"]
                for parent in sorted(parents[key])
                for name, column in relations[parent]["columns"].items()
                if is_private(column)
            }
            carries = {name.lower(): origins for name, origins in analysis.get("carries", {}).items()}
            for name, column in relations[key]["columns"].items():
                origins = [(one[0], one[1]) for one in carries.get(name.lower(), private)]
                origin = next((one for one in origins if one in private), None)
                if origin and not is_private(column | {"cleared": None}):
                    known = name.lower() in carries
                    flag = private[origin] if known else {"category": "unknown lineage", "confidence": WITHHELD_FROM}
                    column["pii"] = flag | {"from": ".".join(origin) if known else origin[0]}
                    changed.add(key)


def flag_without_a_scan(session: Session, survey: Json, identifiers: Iterable[str]) -> None:
    """Flags these relations and those above them, from the cache, from names and through lineage."""
    derivations = Derivations(session, survey)
    within = derivations.upstream({one.lower() for one in identifiers})
    for identifier, dataset in read_cache(session.project.root).datasets.items():
        for column in dataset["columns"]:
            live = survey["relations"].get(identifier, {}).get("columns", {}).get(column["name"])
            if live and column["pii"] and "from" not in column["pii"]:
                live["pii"] = column["pii"]
    apply_overrides(session.project.config, survey)
    session.call("flag_by_name", survey=survey, relations=[derivations.relations[key] for key in within])
    follow_flags(derivations, within)
