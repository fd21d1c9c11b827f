"""A Python that imports the reference's libraries once, and forks for each `python -m` asked of it.

A run starts the reference's services about a hundred times, and importing is most of each start.
This file runs as a script and imports nothing of the harness, so a service holds none of that.
"""

import gc
import json
import os
import runpy
import signal
import socket
import sys
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

LIBRARIES = (
    "aiohttp",
    "argparse",
    "asyncpg",
    "httptools",
    "ledgerline_contracts",
    "redis.asyncio",
    "starlette.applications",
    "uvicorn.lifespan.off",
    "uvicorn.protocols.http.auto",
    "uvloop",
)


def _fork_until_we_are_a_service(line: socket.socket) -> tuple[Any, int, int]:
    """Each service has a parent that only waits for it, and reports its exit code.

    The server itself ends once the harness has closed the line.
    """
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        asked, files, _, _ = socket.recv_fds(line, 1, 3)
        if not asked:
            os._exit(0)
        if not os.fork():
            break
        for file in files:
            os.close(file)
    line.close()
    output, guardian, status = files
    with os.fdopen(status, closefd=False) as theirs:
        request = json.loads(theirs.readline())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if pid := os.fork():
        os.close(output)
        os.close(guardian)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(OSError):
            os.write(status, f"{code}\n".encode())
        os._exit(0)
    os.setsid()
    os.write(guardian, f'["group", {os.getpid()}, {request["last_signal"]}]\n'.encode())
    os.close(guardian)
    return request, output, status


def _build_models() -> None:
    """The contract builds each on first use, which would be anew in every service."""
    from ledgerline_contracts import BookingEvent, ErrorEnvelope
    from ledgerline_contracts.operations import OPERATIONS

    used = [model for it in OPERATIONS for model in (it.data, it.body, it.envelope) if model]
    for model in (*used, BookingEvent, ErrorEnvelope):
        model.model_rebuild()


def main() -> None:
    gc.disable()
    for name in LIBRARIES:
        # The service then fails at the same import, and says why in its own log.
        with suppress(Exception):
            import_module(name)
    with suppress(Exception):
        _build_models()
    gc.freeze()
    gc.enable()
    request, output, status = _fork_until_we_are_a_service(socket.socket(fileno=int(sys.argv[1])))
    os.write(status, f"{os.getpid()}\n".encode())
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    os.close(status)
    os.environ.clear()
    os.environ.update(request["environment"])
    time.tzset()
    sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    module, *sys.argv[1:] = request["words"]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
