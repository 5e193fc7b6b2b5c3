"""Letting Ctrl-C stop a statement. Python runs no signal handler while a driver has the main thread."""

import contextlib
import contextvars
import signal
import socket
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def on_ctrl_c(cancel: Callable[[], None]) -> Iterator[None]:
    """Calls `cancel` from another thread. KeyboardInterrupt is raised as usual, once the driver returns."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def watch() -> None:
        while numbers := reader.recv(64):
            if signal.SIGINT in numbers:
                cancel()

    watcher = threading.Thread(target=contextvars.copy_context().run, args=[watch], daemon=True)
    earlier = signal.set_wakeup_fd(writer.fileno())
    watcher.start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        writer.close()
        watcher.join()
        reader.close()
