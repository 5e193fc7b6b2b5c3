"""`dex transform plan`."""

from contextlib import ExitStack

from dex.base.location import Project
from dex.dbt_bridge.failures import ParseError
from dex.editing.paths import resource_folders
from dex.editing.payload import Edit, Payload
from dex.editing.propose import MayChangeRows, propose
from dex.editing.review import draft_of
from dex.editing.shipped_macros import standalone
from dex.editing.states import located
from dex.envelope import Envelope
from dex.errors import DexError
from dex.operations.session import open_session


def plan(project: Project, intent: str, payload: Payload, attribute: bool = False) -> Envelope:
    if not (payload.edits or payload.declarations):
        raise DexError("request", "There is nothing to plan. Give --edits-file or --scaffold.")
    draft = draft_of(project, payload.edits)
    with ExitStack() as stack:
        try:
            session, parses_now = stack.enter_context(open_session(project)), True
        except ParseError:
            # The plan may be what mends the project.
            try:
                session, parses_now = stack.enter_context(open_session(project, draft.files)), False
            except ParseError as error:
                raise located(error, draft) from None
        return propose(session, draft, intent, MayChangeRows(payload.declarations, attribute, parses_now))


def plan_macro(project: Project, name: str) -> Envelope:
    path = f"{resource_folders(project.root, 'macro')[0]}/{name}.sql"
    return plan(project, f"Add the {name} macro", Payload(edits=[Edit(path=path, content=standalone(name))]))
