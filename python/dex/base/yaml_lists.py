"""Adding and removing many items of a YAML list at once. `yaml_edit.edit` parses the whole text for each."""

from collections.abc import Collection, Sequence

import yaml
from yaml import SequenceNode

from dex.base.yaml_edit import REMOVE, changed, edit, insert, is_flow, remove, split_bom
from dex.base.yaml_nodes import Key, compose, entry


def edit_list(text: str, path: Sequence[Key], dropped: Collection[int], added: Sequence[object]) -> str:
    """Takes the items at the positions `dropped` out of the list at `path`, and appends `added`."""
    bom, body = split_bom(text)
    document = items = yaml.safe_load(body) or {}
    for key in path:
        items = (items or {}).get(key)
    items = items or []
    wanted = [item for position, item in enumerate(items) if position not in dropped] + list(added)
    if not items or not wanted:
        return edit(text, path, wanted)

    spliced = splice_block_list(body, path, dropped, added)
    if spliced is not None and yaml.safe_load(spliced) == changed(document, path, wanted):
        return bom + spliced
    for number, item in enumerate(added):
        text = edit(text, [*path, len(items) + number], item)
    for position in sorted(dropped, reverse=True):
        text = edit(text, [*path, position], REMOVE)
    return text


def splice_block_list(text: str, path: Sequence[Key], dropped: Collection[int], added: Sequence[object]) -> str | None:
    """None unless the list is written out at `path`, with a dash for each item and no anchor on any."""
    node = compose(text)
    for key in path:
        found = node and entry(node, key)
        node = found[1] if found else None
    if not isinstance(node, SequenceNode) or is_flow(node):
        return None
    if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)) and dropped:
        return None
    # From the end backwards, so that each edit leaves the positions before it as they were.
    for item in reversed(added):
        text = insert(text, node, len(node.value), item)
    for position in sorted(dropped, reverse=True):
        text = remove(text, node, (node.value[position], node.value[position]))
    return text
