"""What a rename changes: its two names, and what has them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dex.dbt_bridge.nodes import Macro, Node
from dex.editing.aliases import Aliases


@dataclass(frozen=True)
class Renaming:
    """Both names are read as one, wherever they stand as a word."""

    old: str
    new: str

    def blur(self, text: str) -> str:
        names = {self.old, self.new, self.old.removeprefix("test_"), self.new.removeprefix("test_")}
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?i)(?:(?<!\w)|(?<=__)|(?<=\\[nt]))(?:{either})(?=(_v\w+)?(?!\w))", "\0", text)


@dataclass(frozen=True)
class Renamed:
    """What has the name: its `definitions`, and for a column the `carriers` that give it out.

    `moved` has each renamed node by the key of its new relation, and `aliases` what a column's rename adds.
    """

    definitions: Sequence[Node | Macro]
    carriers: Sequence[Node]
    moved: Mapping[str, Node]
    aliases: Aliases = field(default_factory=Aliases)
