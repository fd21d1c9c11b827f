import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ledgerline_contracts import ERROR_STATUS
from ledgerline_support.client.api import Api
from ledgerline_support.oracle.bank import Bank


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture
def stand_in(world):
    """Puts a function in the gateway's place.

    It takes the method, path, body and key, and returns the data, an error, or None to hang up.
    """

    def serve(gateway):
        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
                told = gateway(self.command, self.path, body, self.headers["Idempotency-Key"])
                if told is None:
                    return
                envelope = {"data": None, "error": None, "meta": {"request_id": "r"}}
                if "code" in told:
                    self.send_response(ERROR_STATUS[told["code"]])
                    envelope["error"] = {"message": "No.", "details": []} | told
                else:
                    self.send_response(201 if self.command == "POST" else 200)
                    envelope["data"] = told
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(envelope).encode())

            do_GET = do_POST = answer

            def log_message(self, *_):
                pass

        server = world.cleanup.enter_context(Server(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        world.cleanup.callback(server.shutdown)
        urls = {"gateway": f"http://127.0.0.1:{server.server_port}"}
        world.api = Api(world.api.http, urls)
        world.bank = Bank(world.api)

    return serve
