"""Each call is sent once, as written, and any target's answer comes back as a reply."""

import gzip
import itertools
import socket
import struct
import subprocess
import sys
import threading

import pytest

from ledgerline_support.traffic.driver.drive import Call, drive
from ledgerline_support.traffic.driver.pool import CROWDED_OUT

MIB = 1 << 20
OK = b"HTTP/1.1 200 OK\r\n"


def reply_to(call, timeout=8):
    replies = []
    result = drive(
        iter([call]), rate=1, seconds=1, timeout=timeout, on_reply=lambda _, r: replies.append(r)
    )
    (reply,) = replies
    assert result.statuses == {reply.status: 1}
    assert result.percentile(50) == pytest.approx(reply.finished - reply.planned, rel=0.0006)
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

    assert (reply.status, reply.problem.partition(",")[0]) == (0, "no answer within 0.15 s")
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
    "reset": (resets, "the connection was reset"),
    "close": (sends(b""), "the connection was closed without one"),
    "garbage": (sends(b"\x00\xffnot http\r\n\r\n"), "no valid HTTP answer"),
    "bad chunk": (sends(OK + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n"), "no valid HTTP answer"),
    "short body": (
        sends(OK + b"Content-Length: 9\r\n\r\nabc"),
        "the connection was closed in the middle of the body",
    ),
    "endless headers": (sends(OK + b"X: ", forever=b"x" * 65536), "its headers are too large"),
    "endless trailers": (
        sends(OK + b"Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\nX: ", forever=b"x" * 65536),
        "its headers are too large",
    ),
    "endless interim answers": (
        sends(b"", forever=b"HTTP/1.1 100 Continue\r\n\r\n" * 1000),
        "its headers are too large",
    ),
    "a thousand headers": (sends(OK + b"a:\r\n" * 1000 + b"\r\n"), "its headers are too large"),
    "another protocol": (
        sends(b"HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n"),
        "a switch of protocols",
    ),
    "endless body": (sends(OK + b"\r\n", forever=b"x" * 65536), "a body of over 1 MiB"),
    "a petabyte announced": (
        sends(OK + b"Content-Length: %d\r\n\r\n" % 10**15, forever=b"x" * 65536),
        "a body of over 1 MiB",
    ),
    "one byte too many": (lambda peer: peer.answer(200, b"x" * (MIB + 1)), "a body of over 1 MiB"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_answer_is_named_in_plain_words(serve, kind):
    behave, problem = BROKEN[kind]

    reply = reply_to(Call("GET", serve(behave).url))

    assert reply[:3] == (0, b"", "")
    assert problem in reply.problem


def test_a_refused_connection_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        reply = reply_to(Call("GET", f"http://127.0.0.1:{not_listening.getsockname()[1]}"))

    assert (reply.status, reply.problem) == (0, "the connection was refused")


def test_a_call_lost_on_a_reused_connection_is_not_retried(serve):
    def answer_once_then_hang_up(peer):
        peer.hang_up() if hasattr(peer, "used") else peer.answer()
        peer.used = True

    server = serve(answer_once_then_hang_up)
    calls = (Call("GET", f"{server.url}/{number}") for number in itertools.count())

    drive(calls, rate=50, seconds=0.2)

    assert sorted(path for _, path, _, _ in server.requests) == [f"/{n}" for n in range(10)]


def replies_until(count, server, **options):
    replies, stop = [], threading.Event()

    def record(_, reply):
        replies.append(reply)
        if len(replies) >= count:
            stop.set()

    calls = itertools.repeat(Call("GET", server.url))
    drive(calls, rate=50, seconds=60, on_reply=record, stop=stop, **options)
    return replies


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        (b"Connection: close\r\nContent-Length: 2\r\n\r\nok", {}),
        (b"Content-Length: 2\r\n\r\nok" + OK + b"Content-Length: 2\r\n\r\nno", {}),
        (b"Content-Length: 2\r\n\r\nok", {"keep_alive": 0}),
    ],
    ids=["the server will close it", "it holds an answer too many", "it was idle too long"],
)
def test_a_connection_that_cannot_be_trusted_is_not_reused(serve, answer, options):
    def answer_once_then_hang_up(peer):
        peer.hang_up() if hasattr(peer, "used") else peer.send(OK + answer)
        peer.used = True

    replies = replies_until(5, serve(answer_once_then_hang_up), **options)

    assert {(reply.status, reply.body) for reply in replies} == {(200, b"ok")}


def test_large_unfinished_answers_share_one_allowance(serve):
    def stall_in_a_large_answer(peer):
        peer.send(OK + b"Content-Length: %d\r\n\r\n" % MIB + b"x" * (MIB - 1))

    server = serve(
        lambda peer: stall_in_a_large_answer(peer) if peer.path == "/" else peer.answer()
    )
    calls = [Call("GET", server.url)] * 80 + [Call("GET", f"{server.url}/small")]
    replies = []

    def record(_, reply):
        replies.append(reply)
        # No more than 66 fit, so the rest end long before their deadline.
        if sum(it.problem == CROWDED_OUT for it in replies) >= 14 and any(
            it.status for it in replies
        ):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        drive(iter(calls), rate=810, seconds=0.1, timeout=60, on_reply=record)


def test_redirects_are_not_followed(serve):
    elsewhere = serve()
    server = serve(lambda peer: peer.answer(307, b"", f"Location: {elsewhere.url}"))

    assert reply_to(Call("GET", server.url)).status == 307
    assert not elsewhere.requests


def test_bodies_are_not_decompressed(serve):
    packed = gzip.compress(b"x" * 1000)
    server = serve(lambda peer: peer.answer(200, packed, "Content-Encoding: gzip"))

    assert reply_to(Call("GET", server.url)).body == packed
    assert server.requests[0][2]["accept-encoding"] == "identity"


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
