"""Telling why a parse failed, and switching between parses."""

import traceback
from typing import Any

from dex.dbt_bridge.nodes import Graph

PROFILE_LOADER = "load_profile"


def is_about_the_profile(error: BaseException) -> bool:
    """dbt raises the same few types for a bad profile and a bad project, so only the place tells them apart."""
    return any(frame.f_code.co_name == PROFILE_LOADER for frame, _ in traceback.walk_tb(error.__traceback__))


def serve_project(adapter: Any, config: Any, manifest: Graph) -> None:
    """Has the adapter take its vars, its dispatch order and its macros from this parse."""
    adapter.config = config
    adapter.set_macro_resolver(manifest)
