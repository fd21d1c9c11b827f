"""A throwaway nginx on loopback that notes when each request arrives."""

import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.driver.tools import pinned

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 4096; }
worker_rlimit_nofile 8192;
http {
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    log_format arrival '$msec';
    access_log arrivals.log arrival buffer=256k;
    keepalive_requests 100000000;
    server {
        listen 127.0.0.1:PORT backlog=4096;
        default_type application/json;
        return 200 '{"status":"approved"}';
    }
}
"""


@contextmanager
def nginx():
    """Yields the URL, and a list that holds the arrival times in milliseconds after the block."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arrivals = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "nginx.conf").write_text(CONFIG.replace("PORT", str(port)))
        command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(pinned(command, server=True)) as server:
            try:
                _wait_until_listening(port)
                yield f"http://127.0.0.1:{port}", arrivals
            finally:
                server.terminate()
        with (folder / "arrivals.log").open() as log:
            arrivals.extend(int(line.replace(".", "")) for line in log)


def _wait_until_listening(port):
    for _ in range(250):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise SystemExit("nginx did not start within 5 s")
