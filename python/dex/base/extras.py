"""The packages that only some commands need."""

from importlib.util import find_spec

from dex.errors import DexError

EXTRAS = {
    "cluster": ("sklearn", "scikit-learn"),
    "semantic": ("metricflow", "MetricFlow"),
    "slayer": ("slayer", "SLayer"),
    "mcp": ("mcp", "the MCP SDK"),
}


def require_extra(extra: str) -> None:
    module, name = EXTRAS[extra]
    if not find_spec(module):
        raise DexError("prerequisite", f"This needs {name}. Run `pip install 'dex-dbt[{extra}]'`.")
