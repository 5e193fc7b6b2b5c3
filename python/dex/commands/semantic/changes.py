"""What an edit does to a layer's definitions, and whether the verb allows it."""

from collections.abc import Collection, Mapping

from dex.errors import refusal

Name = tuple[str, str]
"""A definition's kind and name."""


def classify(
    verb: str, before: Mapping[Name, object], after: Mapping[Name, object], sent: Collection[Name]
) -> dict[str, list[Name]]:
    changes = {
        "defined": [name for name in after if name not in before],
        "updated": [name for name in after if name in before and before[name] != after[name]],
        "unchanged": [name for name in after if name in sent and before.get(name) == after[name]],
        "removed": [name for name in before if name not in after],
    }
    if verb == "define" and (taken := changes["updated"] + changes["removed"]):
        refuse_existing(taken)
    if verb == "update" and changes["defined"]:
        problems = [f"{spoken(name)} does not exist." for name in changes["defined"]]
        raise refusal("`update` only changes what exists. Use `define`, or `plan` to do both.", problems)
    return changes


def refuse_existing(names: list[Name]) -> None:
    raise refusal(
        "`define` only adds. Use `update`, or `plan` to do both.", [f"{spoken(name)} exists." for name in names]
    )


def spoken(name: Name) -> str:
    return f"The {name[0].replace('_', ' ')} {name[1]}"


def published(changes: dict[str, list[Name]]) -> dict[str, object]:
    listed = [
        {"kind": kind, "name": name, "change": change} for change, names in changes.items() for kind, name in names
    ]
    by_change = {change: [name for _, name in names] for change, names in changes.items()}
    return {**by_change, "definitions": listed}


def intent_of(changes: dict[str, list[Name]]) -> str:
    verbs = {"defined": "define", "updated": "update", "removed": "remove"}
    parts = [f"{verb} {', '.join(name for _, name in changes[key][:5])}" for key, verb in verbs.items() if changes[key]]
    text = "; ".join(parts) or "edit the semantic layer"
    return text[0].upper() + text[1:]
