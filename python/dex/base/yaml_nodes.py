"""Where things are in a YAML text, and how new things are written."""

from collections.abc import Sequence
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

Key = str | int


class Composer(yaml.SafeLoader):
    """Leaves an alias where it is written, rather than putting its anchor's node in its place."""

    def compose_node(self, parent: Node | None, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            alias = self.get_event()  # type: ignore[no-untyped-call]
            return ScalarNode("alias", alias.anchor, alias.start_mark, alias.end_mark)
        return super().compose_node(parent, index)


class Row(dict[str, Any]):
    """A mapping that is written on one line."""


class Dumper(yaml.SafeDumper):
    """Indents a list under its key, as dbt's docs do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_data(self, data: Any) -> Any:
        if isinstance(data, Row):
            return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=True)
        # PyYAML would spread such a string over several lines.
        if isinstance(data, str) and any(mark in data for mark in "\n\x85\u2028\u2029"):
            return self.represent_scalar("tag:yaml.org,2002:str", data, style='"')
        return super().represent_data(data)


def dump(value: Any) -> str:
    return yaml.dump(value, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**30)


def inline(value: Any) -> str:
    text = yaml.dump([value], Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**30, default_flow_style=True)
    return text.strip()[1:-1]


def compose(text: str) -> Node | None:
    node: Node | None = yaml.compose(text, Composer)
    return node


def entry(node: Node, key: Key) -> tuple[Node, Node] | None:
    """The node that an entry starts with, and its value. Of a repeated key, the last counts."""
    if isinstance(node, MappingNode):
        return next(((name, value) for name, value in reversed(node.value) if name.value == str(key)), None)
    if isinstance(node, SequenceNode) and isinstance(key, int) and key < len(node.value):
        return node.value[key], node.value[key]
    return None


def line_of(text: str, path: Sequence[Key]) -> int | None:
    node, line = compose(text), None
    for key in path:
        if not (node and (found := entry(node, key))):
            return None
        line, node = found[0].start_mark.line + 1, found[1]
    return line


def end_of(text: str, node: Node) -> int:
    """Where a node's own text ends. PyYAML's mark for a block runs on over the comments that follow it."""
    while isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    end: int = node.end_mark.index
    if isinstance(node, ScalarNode) and node.style in ("|", ">"):
        return len(text[:end].rstrip())
    return end
