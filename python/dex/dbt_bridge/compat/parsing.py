"""Keeping a partial parse exact, telling why a parse failed, and switching between parses."""

import traceback
from contextlib import AbstractContextManager
from typing import Any

from dbt.parser import read_files

from dex.dbt_bridge.compat.patching import replaced
from dex.dbt_bridge.nodes import Graph

PROFILE_LOADER = "load_profile"


def noticing_whitespace() -> AbstractContextManager[None]:
    """From 1.12, a partial parse keeps a file's old text if only whitespace changed, even inside a string."""
    return replaced(read_files, "normalize_file_contents", lambda contents: contents)


def is_about_the_profile(error: BaseException) -> bool:
    """dbt raises the same few types for a bad profile and a bad project, so only the place tells them apart."""
    return any(frame.f_code.co_name == PROFILE_LOADER for frame, _ in traceback.walk_tb(error.__traceback__))


def serve_project(adapter: Any, config: Any, manifest: Graph) -> None:
    """Has the adapter take its vars, its dispatch order and its macros from this parse."""
    adapter.config = config
    adapter.set_macro_resolver(manifest)
