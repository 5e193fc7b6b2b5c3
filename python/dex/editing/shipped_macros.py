"""The shipped macros, and standalone copies of them."""

import re
from pathlib import Path

from dex.base.files import read_mapping
from dex.base.location import PROJECT_FILE
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.workspace import bundled_package, installed_packages
from dex.editing.states import Comparison
from dex.envelope import Envelope
from dex.errors import DexError


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted((bundled_package() / "macros" / "shipped").glob("*.sql"))}


def list_macros() -> Envelope:
    rows = [
        {"name": name, "description": " ".join(path.read_text(encoding="utf-8")[2:].partition("#}")[0].split())}
        for name, path in shipped().items()
    ]
    return Envelope(data={"macros": rows})


def standalone(name: str) -> str:
    if name not in shipped():
        raise DexError("request", f"`{name}` is not a shipped macro. They are {', '.join(shipped())}.")
    return shipped()[name].read_text(encoding="utf-8").replace(", 'dex')", ")")


def missing_macros(change: Comparison, node: Node) -> list[str]:
    """dex's own workspace always has the package, so a call that works there may fail in the project."""
    root, manifest = change.draft.root, change.after.manifest
    installed = "dex" in installed_packages(root, read_mapping(root / PROJECT_FILE))
    calls = re.findall(rf"(?<![\w.])(dex\.)?({'|'.join(shipped())})\s*\(", node.raw_code)
    own = {macro.name for macro in manifest.macros.values() if macro.package_name == node.package_name}
    return sorted({name for qualified, name in calls if not (installed if qualified else name in own)})
