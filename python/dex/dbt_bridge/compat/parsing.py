"""Telling why a parse failed."""

import traceback

PROFILE_LOADER = "load_profile"


def is_about_the_profile(error: BaseException) -> bool:
    """dbt raises the same few types for a bad profile and a bad project, so only the place tells them apart."""
    return any(frame.f_code.co_name == PROFILE_LOADER for frame, _ in traceback.walk_tb(error.__traceback__))
