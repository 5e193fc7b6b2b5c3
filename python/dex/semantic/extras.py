"""The packages that only the semantic commands need."""

from importlib.util import find_spec

from dex.errors import DexError

EXTRAS = {"semantic": ("metricflow", "MetricFlow"), "slayer": ("slayer", "SLayer")}


def require_extra(extra: str) -> None:
    module, name = EXTRAS[extra]
    if not find_spec(module):
        raise DexError("prerequisite", f"This needs {name}. Run `pip install 'dex-dbt[{extra}]'`.")
