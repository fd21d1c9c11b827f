import contextlib
import socket
import socketserver
import threading

import pytest


class Peer(socketserver.StreamRequestHandler):
    """One connection. The server's `behave(peer)` answers each request on it, byte for byte."""

    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # The driver hangs up on a broken target.
            while not self.rfile.closed and (line := self.rfile.readline()):
                self.method, self.path, _ = line.decode().split()
                fields = iter(lambda: self.rfile.readline().decode().strip(), "")
                self.headers = {k.lower(): v for k, v in (f.split(": ", 1) for f in fields)}
                self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
                self.server.requests.append((self.method, self.path, self.headers, self.body))
                self.server.behave(self)

    def send(self, data):
        self.connection.sendall(data)

    def answer(self, status=200, body=b"ok", *headers):
        head = [f"HTTP/1.1 {status} Status", f"Content-Length: {len(body)}", *headers, "", ""]
        self.send("\r\n".join(head).encode() + body)

    def hang_up(self):
        self.rfile.close()
        self.connection.close()


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, behave):
        super().__init__(("127.0.0.1", 0), Peer)
        self.behave = behave
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"


@pytest.fixture
def serve():
    servers = []

    def start(behave=Peer.answer):
        server = Server(behave)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def silent_url():
    """Listens and never accepts, so that thousands of calls can hang without a thread each."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
