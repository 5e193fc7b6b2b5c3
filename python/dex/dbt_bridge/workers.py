"""Sending statements side by side, each thread on a connection of its own."""

import contextlib
import contextvars
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import TypeVar

from dbt_common.exceptions import DbtBaseException

from dex.dbt_bridge.session import Session
from dex.errors import DexError

Answer = TypeVar("Answer")


@contextlib.contextmanager
def side_by_side(
    session: Session, send: Callable[[str], Answer], statements: Sequence[str], threads: int
) -> Iterator[Iterator[Answer | None]]:
    """Gives each statement's answer in order, or None if it failed. `send` runs in another thread, so calls no macro.

    The connections end with the block, so that none holds a lock on a table that is later dropped.
    """
    answers: list[Future[Answer | None]] = [Future() for _ in statements]
    waiting: queue.SimpleQueue[tuple[str, Future[Answer | None]]] = queue.SimpleQueue()
    for pair in zip(statements, answers, strict=True):
        waiting.put(pair)

    def work() -> None:
        # An error spoils a connection's transaction, so the next statement gets a new one.
        while not waiting.empty():
            with contextlib.suppress(Exception), session.adapter.connection_named("dex"):
                while True:
                    answer_one(send, *waiting.get_nowait())

    workers = [threading.Thread(target=contextvars.copy_context().run, args=[work]) for _ in statements[:threads]]
    for worker in workers:
        worker.start()
    try:
        yield (answer.result() for answer in answers)
    finally:
        for answer in answers:
            answer.cancel()
        for worker in workers:
            worker.join()


def answer_one(send: Callable[[str], Answer], sql: str, answer: Future[Answer | None]) -> None:
    """A fault of dex's own is passed to whoever waits for the answer."""
    if not answer.set_running_or_notify_cancel():
        return
    try:
        answer.set_result(send(sql))
    except (DbtBaseException, DexError):
        answer.set_result(None)
        raise
    except Exception as error:
        answer.set_exception(error)
        raise
