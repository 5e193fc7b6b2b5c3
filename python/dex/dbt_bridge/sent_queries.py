"""Seeing the queries that a project's Jinja runs while it is compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dex.dbt_bridge.compat.patching import replaced
from dex.dbt_bridge.session import Session


@contextmanager
def watching_queries(session: Session, clean: Callable[[str], str]) -> Iterator[list[str]]:
    """Yields the list of the queries as Jinja wrote them. The warehouse gets each one after `clean`."""
    sent: list[str] = []
    execute = session.adapter.execute

    def watched(sql: str, *more: object, **options: object) -> object:
        sent.append(sql)
        return execute(clean(sql), *more, **options)

    with replaced(session.adapter, "execute", watched):
        yield sent
