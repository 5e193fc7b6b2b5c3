"""Loading a seed's file into a scratch table."""

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.compat.scratch import Place, load_seed
from dex.dbt_bridge.failures import BudgetReached, StatementError, root_cause
from dex.dbt_bridge.nodes import Node
from dex.dbt_bridge.session import Session


def seed_into(session: Session, seed: Node, place: Place) -> None:
    session.name_connection()
    try:
        with session.scanning():
            load_seed(session.adapter, session.manifest, seed, place)
    except DbtBaseException as error:
        session.disconnect()
        if isinstance(origin := root_cause(error), BudgetReached):
            raise origin from None
        raise StatementError(session.safe_error(str(origin))) from None
