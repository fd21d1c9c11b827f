"""Whatever a target sends, a call ends soon, in a failure that names the cause."""

import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from ledgerline_contracts import operations
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.http import Exchange, Http
from ledgerline_support.common.errors import Failure

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"


@contextmanager
def serving(behave):
    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(65536)
            behave(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def forever(first, then, pause=0):
    def behave(connection):
        connection.sendall(first)
        while True:
            connection.sendall(then)
            time.sleep(pause)

    return behave


def says(content):
    return lambda connection: connection.sendall(content)


def body(content, head=HEAD):
    return says(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(content), content))


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def failure_of(behave, seconds=20):
    with serving(behave) as url, Http() as http, pytest.raises(Failure) as caught:
        Answer(operations.RATES, http.submit(Exchange("GET", url), seconds).result())
    return str(caught.value)


@pytest.mark.parametrize(
    "behave",
    [
        lambda connection: connection.recv(1),
        forever(HEAD + b"X-Drip: ", b"x", 0.02),
        forever(HEAD + b"\r\n", b" ", 0.02),
    ],
    ids=["hangs", "drips headers", "drips a body"],
)
def test_the_whole_exchange_has_one_deadline(behave):
    assert "no answer within 0.3 s" in failure_of(behave, 0.3)


@pytest.mark.parametrize(
    ("behave", "cause"),
    [
        (reset, "reset"),
        (says(b""), "no valid HTTP answer"),
        (says(b"\x00\xffgarbage\r\n\r\n"), "no valid HTTP answer"),
        (says(HEAD + b"Content-Length: 99\r\n\r\n{"), "no valid HTTP answer"),
        (forever(HEAD + b"\r\n", b" " * 65536), "a body of over 1 MiB"),
        (forever(HEAD, b"X-More: x\r\n" * 1000), "no valid HTTP answer"),
        (body(b"\xff{"), "garbage"),
        (body(b"[" * 100_000), "garbage"),
        (body(b"\x1f\x8b", HEAD + b"Content-Encoding: gzip\r\n"), "garbage"),
        (body(b'{"data": {"items": [1]}}'), "data.items.0"),
        (body(b"<p>", b"HTTP/1.1 502 Bad\r\nContent-Type: text/html\r\n"), "502 as text/html"),
    ],
)
def test_a_broken_answer_names_its_cause(behave, cause):
    assert cause in failure_of(behave)


def test_a_redirect_is_not_followed():
    visits = []
    with serving(visits.append) as elsewhere:
        head = b"HTTP/1.1 307 Go\r\nLocation: %s\r\n" % elsewhere.encode()
        assert "redirects are never followed" in failure_of(body(b"", head))
    assert visits == []
