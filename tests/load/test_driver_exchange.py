"""Each call is sent once, as written, and any target's answer comes back as a reply."""

import gzip
import itertools
import socket
import struct
import subprocess
import sys

import pytest

from ledgerline_support.traffic.driver.drive import Call, drive

MIB = 1 << 20
OK = b"HTTP/1.1 200 OK\r\n"


def reply_to(call, timeout=8):
    replies = []
    result = drive(
        iter([call]), rate=1, seconds=1, timeout=timeout, on_reply=lambda _, r: replies.append(r)
    )
    (reply,) = replies
    assert result.statuses == {reply.status: 1}
    assert list(result.latencies) == [reply.finished - reply.planned]
    return reply


def test_a_call_and_its_reply_pass_unchanged(serve):
    server = serve(lambda peer: peer.answer(402, b"declined", "Content-Type: text/plain"))

    reply = reply_to(Call("POST", f"{server.url}/pay?a=1", b"{}", {"Idempotency-Key": "k"}))

    ((method, path, headers, body),) = server.requests
    assert (method, path, headers["idempotency-key"], body) == ("POST", "/pay?a=1", "k", b"{}")
    assert reply[:4] == (402, b"declined", "text/plain", "")
    assert type(reply.body) is bytes


@pytest.mark.parametrize("size", [0, MIB])
def test_a_body_within_the_cap_is_read_whole(serve, size):
    reply = reply_to(Call("GET", serve(lambda peer: peer.answer(200, b"x" * size)).url))

    assert (reply.status, len(reply.body)) == (200, size)


def test_a_content_type_that_is_not_ascii_does_not_end_the_run(serve):
    server = serve(lambda peer: peer.answer(200, b"ok", "Content-Type: text/pläin"))

    assert reply_to(Call("GET", server.url)).status == 200


def sends(head, *, forever=b"", pause=0.0):
    def behave(peer):
        peer.send(head)
        while forever and not peer.server.closing.wait(pause):
            peer.send(forever)
        peer.hang_up()

    return behave


def resets(peer):
    peer.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    peer.hang_up()


TOO_SLOW = {
    "hang": lambda peer: None,
    "dripping headers": sends(OK + b"X: ", forever=b"x", pause=0.01),
    "dripping body": sends(OK + b"\r\n", forever=b"x", pause=0.01),
    "dripping after a fast start": sends(OK + b"\r\n" + b"x" * 200_000, forever=b"x", pause=0.01),
}


@pytest.mark.parametrize("kind", TOO_SLOW)
def test_the_deadline_covers_the_whole_call(serve, kind):
    reply = reply_to(Call("GET", serve(TOO_SLOW[kind]).url), timeout=0.15)

    assert (reply.status, reply.problem) == (0, "no answer within 0.15 s")
    assert reply.finished - reply.planned >= 0.15


def test_a_body_dripped_byte_by_byte_does_not_pin_a_buffer_for_each(serve):
    server = serve(sends(OK + b"\r\n", forever=b"x", pause=0.00001))
    script = f"""
import itertools, psutil
from ledgerline_support.traffic.driver.drive import Call, drive
def resident_after(timeout):
    drive(itertools.repeat(Call("GET", "{server.url}")), rate=1000, seconds=0.004, timeout=timeout)
    return psutil.Process().memory_info().rss
before = resident_after(0.01)
print(resident_after(0.5) - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script], timeout=30)) < 40 * MIB


BROKEN = {
    "reset": (resets, "connection reset"),
    "close": (sends(b""), "connection closed without an answer"),
    "garbage": (sends(b"\x00\xffnot http\r\n\r\n"), "not valid HTTP"),
    "bad chunk": (sends(OK + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n"), "not valid HTTP"),
    "short body": (
        sends(OK + b"Content-Length: 9\r\n\r\nabc"),
        "connection closed in the middle of the body",
    ),
    "endless headers": (sends(OK + b"X: ", forever=b"x" * 65536), "headers too large"),
    "endless body": (sends(OK + b"\r\n", forever=b"x" * 65536), "body over 1 MiB"),
    "a petabyte announced": (
        sends(OK + b"Content-Length: %d\r\n\r\n" % 10**15, forever=b"x" * 65536),
        "body over 1 MiB",
    ),
    "one byte too many": (lambda peer: peer.answer(200, b"x" * (MIB + 1)), "body over 1 MiB"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_answer_is_named_in_plain_words(serve, kind):
    behave, problem = BROKEN[kind]

    assert reply_to(Call("GET", serve(behave).url))[:4] == (0, b"", "", problem)


def test_a_refused_connection_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        reply = reply_to(Call("GET", f"http://127.0.0.1:{not_listening.getsockname()[1]}"))

    assert (reply.status, reply.problem) == (0, "connection refused")


def test_a_call_lost_on_a_reused_connection_is_not_retried(serve):
    def answer_once_then_hang_up(peer):
        peer.hang_up() if hasattr(peer, "used") else peer.answer()
        peer.used = True

    server = serve(answer_once_then_hang_up)
    calls = (Call("GET", f"{server.url}/{number}") for number in itertools.count())

    drive(calls, rate=50, seconds=0.2)

    assert sorted(path for _, path, _, _ in server.requests) == [f"/{n}" for n in range(10)]


def test_redirects_are_not_followed(serve):
    elsewhere = serve()
    server = serve(lambda peer: peer.answer(307, b"", f"Location: {elsewhere.url}"))

    assert reply_to(Call("GET", server.url)).status == 307
    assert not elsewhere.requests


def test_bodies_are_not_decompressed(serve):
    packed = gzip.compress(b"x" * 1000)
    server = serve(lambda peer: peer.answer(200, packed, "Content-Encoding: gzip"))

    assert reply_to(Call("GET", server.url)).body == packed
    assert "accept-encoding" not in server.requests[0][2]


def test_proxy_variables_are_ignored(serve, monkeypatch):
    proxy, server = serve(), serve()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)

    reply_to(Call("GET", server.url))

    assert (len(server.requests), len(proxy.requests)) == (1, 0)


def test_a_malformed_call_is_the_callers_error():
    with pytest.raises(ValueError):
        drive(iter([Call("GET", "no url")]), rate=1, seconds=1)
