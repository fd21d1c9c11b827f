"""The proxy that breaks links, and the schedules that use it."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgerline_support.goals.containment.schedules import draw, rounds, shrink
from ledgerline_support.stack.links import LINK_FAULTS, Link, Trap

HEAD, BODY = b"HTTP/1.1 200 OK\r\n\r\n", b"the body"
LINKS = [("ledger", "fx"), ("ledger", "redis")]


@pytest.fixture
def wires():
    """A link, and a function that opens a connection through it and returns both ends."""
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        link = cleanup.enter_context(Link(f"redis://:pw@127.0.0.1:{listener.getsockname()[1]}/3"))

        def connect():
            caller = socket.create_connection(("127.0.0.1", urlsplit(link.url).port))
            return cleanup.enter_context(caller), cleanup.enter_context(listener.accept()[0])

        yield link, connect


def rest(end):
    """All that still arrives, and a last word if the connection was reset."""
    received = b""
    try:
        while data := end.recv(65536):
            received += data
    except ConnectionResetError:
        received += b"(reset)"
    return received


@pytest.mark.parametrize(
    ("fault", "request_seen", "reply_seen"),
    [
        ("drops the request", b"", b""),
        ("drops the reply", b"marked", b""),
        ("resets", b"marked", b"(reset)"),
        ("cuts the reply short", b"marked", HEAD),
    ],
)
def test_each_fault_loses_what_it_says_and_only_once(wires, fault, request_seen, reply_seen):
    link, connect = wires
    trap = link.arm(Trap(fault, mentions="marked"))

    def exchange(request):
        caller, server = connect()
        caller.sendall(request)
        if received := server.recv(100):
            server.sendall(HEAD + BODY)
        server.close()
        return received, rest(caller)

    assert exchange(b"other") == (b"other", HEAD + BODY)
    assert not trap.sprung
    assert exchange(b"marked") == (request_seen, reply_seen)
    assert exchange(b"marked") == (b"marked", HEAD + BODY)


def test_a_stalled_reply_goes_on_whole_once_the_link_is_healed(wires):
    link, connect = wires
    link.arm(Trap("stalls"))
    caller, server = connect()
    server.sendall(HEAD + BODY)
    server.close()
    assert caller.recv(100) == HEAD
    with pytest.raises(BlockingIOError):
        caller.recv(100, socket.MSG_DONTWAIT)
    link.heal()
    assert rest(caller) == BODY


def test_a_link_keeps_credentials_and_carries_much_both_ways(wires):
    link, connect = wires
    assert (urlsplit(link.url).password, urlsplit(link.url).path) == ("pw", "/3")
    ends, much = connect(), bytes(range(256)) * 20_000
    with ThreadPoolExecutor() as threads:
        for end in ends:
            threads.submit(end.sendall, much)
        assert [end.recv(len(much), socket.MSG_WAITALL) == much for end in ends] == [True, True]


@given(st.integers())
def test_a_long_schedule_has_every_link_fault_and_strikes_no_target_twice_at_once(seed):
    schedule = draw(seed, 100, 3, LINKS)
    assert schedule == draw(seed, 100, 3, LINKS) != draw(abs(seed) + 1, 100, 3, LINKS)
    struck = {(blow.target, blow.fault) for blow in schedule}
    assert {(link, fault) for link in LINKS for fault in LINK_FAULTS} <= struck
    assert (("redis",), "killed") in struck
    assert all(len({it.target for it in blows}) == len(blows) <= 3 for blows in rounds(schedule))


@given(st.sets(st.integers(0, 29), min_size=1, max_size=3))
def test_shrinking_leaves_just_the_faults_that_cause_the_failure(places):
    schedule = draw(1, 30, 3, LINKS)
    guilty = [schedule[place] for place in sorted(places)]
    assert shrink(schedule, lambda shorter: set(guilty) <= set(shorter)) == guilty
