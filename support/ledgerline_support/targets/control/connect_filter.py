"""Has Linux hold each connect() of some processes until we answer, by seccomp_unotify(2).

A filter cannot be taken off. So this file is also a script, which lets every call through once
the harness has no more questions. It imports nothing of the harness.
"""

import ctypes
import errno
import fcntl
import os
import re
import select
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# A host and a port, or the path of a Unix socket.
Destination = tuple[str, int] | str

# The kernel's name for the architecture, and the numbers of seccomp() and connect() there.
_NUMBERS = {"x86_64": (0xC000003E, 317, 42), "aarch64": (0xC00000B7, 277, 203)}
# From this version on, the listener learns when the last filtered process has gone.
_OLDEST_KERNEL = (5, 9)
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ASK, _ALLOW = 0x7FC00000, 0x7FFF0000
_SET_FILTER, _NO_NEW_PRIVILEGES = 1, 38
# Without the second, older kernels turn on mitigations that slow the filtered programs.
_FLAGS = _NEW_LISTENER, _SPEC_ALLOW = 8, 4
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_QUESTION, _ANSWER = struct.Struct("QI20x3Q24x"), struct.Struct("QqiI")


class Call(NamedTuple):
    id: int
    thread: int
    socket: int
    address: int
    size: int


def install() -> int | None:
    """Filters this thread and all that it starts. Returns the listener, if the system has one.

    Unless it is root's, the thread gives up the right to gain privileges, as by sudo.
    """
    system = os.uname()
    if system.sysname != "Linux" or system.machine not in _NUMBERS or sys.maxsize < 2**32:
        return None
    if tuple(map(int, re.findall(r"\d+", system.release)[:2])) < _OLDEST_KERNEL:
        return None
    architecture, seccomp, connect = _NUMBERS[system.machine]
    steps = [
        (_LOAD, 0, 0, 4),
        (_JUMP_IF_EQUAL, 0, 3, architecture),
        (_LOAD, 0, 0, 0),
        (_JUMP_IF_EQUAL, 0, 1, connect),
        (_RETURN, 0, 0, _ASK),
        (_RETURN, 0, 0, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *it) for it in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc = ctypes.CDLL(None)
    arguments = [*map(ctypes.c_long, (seccomp, _SET_FILTER, sum(_FLAGS))), program]
    if (listener := libc.syscall(*arguments)) < 0:
        libc.prctl(*map(ctypes.c_long, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
        listener = libc.syscall(*arguments)
    return listener if listener >= 0 else None


def calls(listener: int, stop: int | None = None) -> Iterator[Call]:
    """Ends when no filtered process is left, or when the file `stop` has something to say."""
    files = select.poll()
    for file in {listener, listener if stop is None else stop}:
        files.register(file, select.POLLIN)
    while files.poll() == [(listener, select.POLLIN)]:
        question = bytearray(_QUESTION.size)
        # A signal may have taken the caller out of its call.
        with suppress(FileNotFoundError, InterruptedError):
            fcntl.ioctl(listener, _RECEIVE, question)
            yield Call(*_QUESTION.unpack(question))


def answer(listener: int, call: Call, allowed: bool = True) -> None:
    error, flags = (0, _CONTINUE) if allowed else (-errno.ECONNREFUSED, 0)
    with suppress(FileNotFoundError):
        fcntl.ioctl(listener, _SEND, bytearray(_ANSWER.pack(call.id, 0, error, flags)))


def destination_of(call: Call) -> Destination | None:
    """Where a stream is to go. Many systems show this only to an ancestor of the caller."""
    with suppress(OSError, ValueError, OverflowError):
        kind = os.getxattr(f"/proc/{call.thread}/fd/{call.socket}", "system.sockprotoname")
        with open(f"/proc/{call.thread}/mem", "rb", buffering=0) as memory:  # noqa: PTH123
            raw = os.pread(memory.fileno(), min(call.size, 128), call.address)
        family, port = int.from_bytes(raw[:2], sys.byteorder), int.from_bytes(raw[2:4])
        if family == socket.AF_UNIX:
            return os.fsdecode(raw[2:].partition(b"\0")[0])
        if b"TCP" in kind:
            host = raw[4:8] if family == socket.AF_INET else raw[8:24]
            return socket.inet_ntop(family, host).removeprefix("::ffff:"), port
    return None


if __name__ == "__main__":
    # The harness closes this pipe when it stops answering, however it ends.
    sys.stdin.read()
    for waiting in calls(int(sys.argv[1])):
        answer(int(sys.argv[1]), waiting)
