"""The table of days that dbt wants before it accepts any semantic model."""

from dex.editing.draft import Draft
from dex.editing.paths import resource_folders

NAME = "time_spine_daily"
SQL = """\
{{ config(materialized='table') }}

select cast(date_day as date) as date_day
from ({{ dbt.date_spine('day', "cast('2000-01-01' as date)", "cast('2050-01-01' as date)") }}) as days
"""
PROPERTIES = {
    "name": NAME,
    "description": "One row for each day, for metrics over time.",
    "time_spine": {"standard_granularity_column": "date_day"},
    "columns": [{"name": "date_day", "granularity": "day"}],
}


def add_time_spine(draft: Draft) -> str:
    """Returns what to tell the user."""
    path = f"{resource_folders(draft.root, 'model')[0]}/{NAME}"
    if draft.text(f"{path}.sql") is None:
        draft.files[f"{path}.sql"] = SQL
        draft.append(f"{path}.yml", ["models"], PROPERTIES)
    return f"The project has no time spine, so the plan adds one for 2000 to 2049, {path}.sql. Build it after applying."
