"""The suite's client sends what it is given, once, and reads every valid form of answer."""

import gc
import socket
import ssl
import subprocess
import threading
import time
import weakref
from concurrent.futures import CancelledError
from contextlib import contextmanager

import pytest

from ledgerline_support.client.connection import tls_context
from ledgerline_support.client.http import REFUSED, Exchange, Http
from tests.harness.test_broken_answers import says, serving

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


def exchanged(*request):
    with Http() as http:
        return http.submit(Exchange(*request), 20).result()


@contextmanager
def recording(ending, tls=None):
    """Yields an address, and the bytes of the one request that it gets, which has this ending."""
    received = bytearray()

    def serve():
        connection = listener.accept()[0]
        try:
            connection = tls.wrap_socket(connection, server_side=True) if tls else connection
        except OSError:
            return
        with connection:
            while not received.endswith(ending) and (data := connection.recv(65536)):
                received.extend(data)
            connection.sendall(OK)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", received


@pytest.mark.parametrize(
    "answer",
    [
        OK,
        OK + b"\r\n",
        OK + b"junk",
        OK + b"HTTP/1.1 500 No\r\nContent-Length: 2\r\n\r\nno",
        OK.replace(b" OK", b""),
        OK.replace(b"\r\n", b"\n"),
        b"HTTP/1.0 200 OK\r\n\r\nok",
        b"HTTP/1.1 103 Early Hints\r\nContent-Type: text/css\r\n\r\n" + OK,
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
        b"1;a=b\r\no\r\n1 \r\nk\r\n0\r\nTrailer: x\r\n\r\n",
    ],
)
@pytest.mark.parametrize("piece", [1000, 7])
def test_each_form_of_answer_reads_the_same(answer, piece):
    def in_pieces(connection):
        for start in range(0, len(answer), piece):
            connection.sendall(answer[start : start + piece])
            time.sleep(0.001)

    with serving(in_pieces) as url:
        done = exchanged("GET", url)
    assert (done.status, done.body, done.problem, done.media_type) == (200, b"ok", "", "")


def test_headers_are_found_in_any_letter_case():
    with serving(says(OK.replace(b"OK\r\n", b"OK\r\nx-ID: a \r\nX-Id:b\r\n"))) as url:
        assert exchanged("GET", url).headers["X-id"] == "a, b"


def test_a_request_is_sent_as_given():
    with recording(b"{}") as (address, received):
        url = f"http://me:p%40ss@{address}/é %41?a=%s#top"
        exchanged("POST", url, {"accept": "50%s é", "Empty": ""}, b"{}")
    assert received.decode().split("\r\n") == [
        "POST /%C3%A9%20%41?a=%s HTTP/1.1",
        f"Host: {address}",
        "Accept-Encoding: identity",
        "User-Agent: ledgerline-acceptance",
        "Authorization: Basic bWU6cEBzcw==",
        "accept: 50%s é",
        "Empty: ",
        "Content-Length: 2",
        "",
        "{}",
    ]


def test_a_chunked_body_breaks_off_inside_a_character():
    with recording(b"0\r\n\r\n") as (address, received):
        exchanged("POST", f"http://{address}", {"Transfer-Encoding": "chunked"}, "aéb".encode())
    assert received.endswith(b"chunked\r\n\r\n2\r\na\xc3\r\n2\r\n\xa9b\r\n0\r\n\r\n")
    assert b"Content-Length" not in received


@pytest.mark.parametrize(
    ("url", "headers"),
    [
        ("no url", {}),
        ("http://{}:x", {}),
        ("http://{}", {"A": "b\r\nC: d"}),
        ("http://{}", {"A B": ""}),
    ],
)
def test_what_http_cannot_carry_is_not_sent(url, headers):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        assert "not a valid request" in exchanged("GET", url.format(address), headers).problem
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_an_answer_is_read_though_the_server_hung_up_on_the_rest_of_the_body():
    with socket.create_server(("127.0.0.1", 0)) as listener, Http() as http:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        chunked = {"Transfer-Encoding": "chunked"}
        outcome = http.submit(Exchange("POST", url, chunked, "é".encode() * 2000), 20)
        connection = listener.accept()[0]
        connection.recv(1)

        def hang_up_then_write():
            # On the client's own thread, so that it writes before it next reads.
            connection.sendall(OK)
            connection.close()
            [call] = http._under_way
            call.write(b"1\r\nx\r\n")

        http._loop.call_soon_threadsafe(hang_up_then_write)
        assert (outcome.result().problem, outcome.result().body) == ("", b"ok")


@pytest.mark.parametrize("body", [b"-\x00\xff%s\\n'\n7", '{"é": "\\u0000%s\'"}'.encode()])
def test_the_printed_command_sends_the_same_body(body):
    # In place of curl, something that prints the body that it is given.
    curl = 'curl() { if [ "$5" = --data-raw ]; then printf %s "$6"; else cat; fi; }; '
    command = Exchange("POST", "http://x", {}, body).curl()
    assert subprocess.check_output(["sh", "-c", curl + command]) == body


def test_a_refused_connection_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        done = exchanged("GET", f"http://localhost:{not_listening.getsockname()[1]}")
    assert done.problem == REFUSED


def test_leaving_cancels_the_calls_under_way():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with Http() as http:
            call = http.submit(Exchange("GET", f"http://127.0.0.1:{silent.getsockname()[1]}"), 60)
        with pytest.raises(CancelledError):
            call.result()


def test_a_finished_exchange_is_let_go():
    with Http() as http:
        with serving(says(OK)) as url:
            done = weakref.ref(http.submit(Exchange("GET", url), 60).result())
        with serving(says(OK)) as url:
            http.submit(Exchange("GET", url), 60).result()
        gc.collect()
        assert done() is None


@pytest.mark.parametrize("trusted", [True, False])
def test_tls_is_verified(tmp_path, monkeypatch, request, trusted):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(certificate, key)
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls_context.cache_clear()
    request.addfinalizer(tls_context.cache_clear)

    with recording(b"\r\n\r\n", server) as (address, _):
        done = exchanged("GET", f"https://{address}")

    assert done.body == b"ok" if trusted else done.problem.startswith("no TLS connection (self")
