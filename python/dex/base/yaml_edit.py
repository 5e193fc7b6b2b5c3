"""Editing YAML as text, so that every byte outside the edit survives."""

import re
from collections.abc import Sequence
from typing import Any

import yaml
from yaml import MappingNode, Node, SequenceNode

from dex.base.yaml_nodes import Key, compose, dump, end_of, entry, inline
from dex.errors import DexError

REMOVE: Any = object()


def edit(text: str, path: Sequence[Key], value: Any) -> str:
    """Sets the value at `path`, or with REMOVE takes it out. An index just past a list's end appends.

    The result is parsed again, and refused unless it differs in exactly that value.
    """
    bom, body = split_bom(text)
    before = yaml.safe_load(body) or {}
    after = changed(before, path, value)
    if after == before:
        return text
    try:
        spliced = splice(body, path, after, value is REMOVE)
        if (yaml.safe_load(spliced) or {}) == after:
            return bom + spliced
    except yaml.YAMLError:
        pass
    place = ".".join(map(str, path))
    raise DexError("request", f"Changing `{place}` would change something else too, such as a user of its anchor.")


def split_bom(text: str) -> tuple[str, str]:
    """The byte-order mark, if there is one, and the rest."""
    return ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)


def changed(data: Any, path: Sequence[Key], value: Any) -> Any:
    """A copy of `data` with the change, which shares nothing on the way to it."""
    if not path:
        return value
    key, rest = path[0], path[1:]
    if isinstance(key, int):
        items = list(data) if isinstance(data, list) else []
        gone = value is REMOVE and not rest
        items[key : key + 1] = [] if gone else [changed(items[key] if key < len(items) else None, rest, value)]
        return items
    mapping = dict(data) if isinstance(data, dict) else {}
    if value is REMOVE and key not in mapping:
        return data
    if value is REMOVE and not rest:
        del mapping[key]
    else:
        mapping[key] = changed(mapping.get(key), rest, value)
    return mapping


def splice(text: str, path: Sequence[Key], after: Any, removing: bool) -> str:
    """Walks down as far as the text goes, and writes there what `after` holds."""
    node = compose(text)
    if not isinstance(node, MappingNode):
        return (
            text
            + (newline(text) if text and not text.endswith("\n") else "")
            + lines(text, dump(after), 0)[len(newline(text)) :]
            + newline(text)
        )
    for depth, key in enumerate(path):
        found = entry(node, key)
        if not found:
            return insert(text, node, key, after[key])
        last = depth == len(path) - 1
        if last and removing:
            return remove(text, node, found)
        after = after[key]
        if last or not isinstance(found[1], MappingNode | SequenceNode) or not (found[1].value and after):
            return replace(text, node, found, after)
        node = found[1]
    raise AssertionError(path)


def is_flow(node: Node) -> bool:
    """Whether it is a list or a mapping that is written in brackets."""
    return isinstance(node, MappingNode | SequenceNode) and bool(node.flow_style)


def insert(text: str, parent: Node, key: Key, value: Any) -> str:
    is_list = isinstance(parent, SequenceNode)
    if is_flow(parent):
        item = inline(value) if is_list else inline({key: value})[1:-1]
        if not parent.value:
            return put(text, parent.end_mark.index - 1, item)
        return put(text, end_of(text, parent.value[-1] if is_list else parent.value[-1][1]), f", {item}")
    column = dash_of(text, parent.value[-1])[1] if is_list else parent.value[0][0].start_mark.column
    return put(
        text, line_end(text, end_of(text, parent)), lines(text, dump([value] if is_list else {key: value}), column)
    )


def replace(text: str, parent: Node, found: tuple[Node, Node], value: Any) -> str:
    first, old = found
    end, in_list = end_of(text, old), isinstance(parent, SequenceNode)
    start = old.start_mark.index if in_list else text.index(":", first.end_mark.index) + 1
    if getattr(old, "style", None) == "|" and isinstance(value, str) and re.fullmatch(r"\S[^\r]*\S\n", value):
        head = line_end(text, old.start_mark.index)
        column = len(text[head:end].lstrip("\r\n")) - len(text[head:end].lstrip())
        return text[: old.start_mark.index] + "|" + lines(text, value, column) + text[end:]
    is_block = isinstance(value, dict | list) and value and not is_flow(parent)
    if not is_block or (is_flow(old) and old.value):
        if not in_list and old.start_mark.line == first.start_mark.line and start < old.start_mark.index < end:
            return text[: old.start_mark.index] + inline(value) + text[end:]
        return text[:start] + ("" if in_list else " ") + inline(value) + text[end:]
    if in_list:
        return text[:start] + lines(text, dump(value), old.start_mark.column).lstrip() + text[end:]
    comment = text[end : line_end(text, end)]
    return text[:start] + comment + lines(text, dump(value), first.start_mark.column + 2) + text[end + len(comment) :]


def remove(text: str, parent: Node, found: tuple[Node, Node]) -> str:
    first, value = found
    firsts = parent.value if isinstance(parent, SequenceNode) else [name for name, _ in parent.value]
    position = next(number for number, node in enumerate(firsts) if node is first)
    start, end = first.start_mark.index, end_of(text, value)
    if isinstance(parent, SequenceNode) and not is_flow(parent):
        start = dash_of(text, first)[0]
    line_start = text.rfind("\n", 0, start) + 1
    if not is_flow(parent) and not text[line_start:start].strip():
        return text[:line_start] + text[line_end(text, end) :].partition("\n")[2]
    if position + 1 < len(firsts):
        return text[:start] + text[firsts[position + 1].start_mark.index :]
    return re.sub(r",\s*\Z", "", text[:start]) + text[end:]


def dash_of(text: str, item: Node) -> tuple[int, int]:
    """The index and the column of a block list item's dash."""
    index = text.rindex("-", 0, item.start_mark.index)
    return index, index - text.rfind("\n", 0, index) - 1


def lines(text: str, block: str, column: int) -> str:
    """`block` with each line after a line end of the text's own kind, and indented."""
    return "".join(newline(text) + " " * column + line for line in block.rstrip("\n").split("\n"))


def newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def line_end(text: str, index: int) -> int:
    return index + len(re.split(r"\r?\n", text[index:], maxsplit=1)[0])


def put(text: str, index: int, addition: str) -> str:
    return text[:index] + addition + text[index:]
