"""A check over a slow link to PostgreSQL, on one connection and on eight."""

import contextlib
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from dex import Dex

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support import postgres
from tests.support.projects import MAY_SCAN, Sandbox

LOOPBACK = "127.0.0.1"
ROUND_TRIP_SECONDS = 0.2
TABLES, ROWS, THREADS = 400, 200, 8
LARGEST_MESSAGE = 2**22


def relay(source: socket.socket, target: socket.socket, has_answered: threading.Event, is_request: bool) -> None:
    """A request waits once, however many packets it takes."""
    with contextlib.suppress(OSError), source:
        while data := source.recv(LARGEST_MESSAGE):
            if not is_request:
                has_answered.set()
            elif has_answered.is_set():
                has_answered.clear()
                time.sleep(ROUND_TRIP_SECONDS)
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextlib.contextmanager
def slow_link(port: int) -> Iterator[int]:
    def serve() -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = listener.accept()
                server, has_answered = socket.create_connection((LOOPBACK, port)), threading.Event()
                has_answered.set()
                for ends in [(client, server, has_answered, True), (server, client, has_answered, False)]:
                    threading.Thread(target=relay, args=ends, daemon=True).start()

    with socket.create_server((LOOPBACK, 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, postgres.server() as port, slow_link(port) as slow_port:
        project = Sandbox(Path(folder), "threads", port)
        tables = [{"name": f"t{n}"} for n in range(TABLES)]
        project.write("models/sources.yml", {"sources": [{"name": "raw", "tables": tables}]})
        rows = f"select i as id, 'k' || i % 9 as kind, i % 500 as amount from generate_series(1, {ROWS}) as i"
        project.sql("create schema raw;" + ";".join(f"create table raw.{one['name']} as {rows}" for one in tables))
        project.dex.snapshot()

        seconds = []
        for threads in (1, THREADS):
            project.write_profile(dev={"port": slow_port, "threads": threads})
            start = time.perf_counter()
            report = Dex(project.root, **MAY_SCAN).check()
            seconds.append(time.perf_counter() - start)
            assert report.complete and not report.findings
        one, many = seconds
        print(f"A check on {THREADS} threads: {one / many:.1f} times as fast as on one ({many:.1f} s, {one:.1f} s)")


if __name__ == "__main__":
    main()
