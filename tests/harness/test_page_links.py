"""G11 finds what a browser would load, and nothing else."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ledgerline_support.client.http import Http
from ledgerline_support.common.figures import Bounds
from ledgerline_support.goals.frontend.page import PageLoad

FILES = {
    "index.html": """<!doctype html><base href="/app/">
        <link rel="stylesheet" href="main.css"><link rel="icon" href="data:,">
        <link rel="preconnect" href="https://hint.invalid"><a href="https://link.invalid">x</a>
        <!-- <script src="commented.js"></script> -->
        <img srcset="dot.svg 1x,https://set.invalid/a,b.png 2x, data:image/png;base64,AA 3x">
        <script type="importmap">{"imports": {"a": "//map.invalid/a.js", "b/": "./b/"}}</script>
        <img src="//images.invalid/a.png"><script type="module">import "./main.js"</script>""",
    "app/main.css": """@import "more.css"; /* url(gone.png) */
        p { background: url('dot.svg#a'), url("data:image/svg+xml,<svg fill='url(%23g)'/>") }""",
    "app/more.css": "@import url(https://fonts.invalid/css); @import 'main.css';",
    "app/dot.svg": "<svg/>",
    "app/main.js": 'import{a}from"./a.js";import x from "bare";const s = "import(\'./no.js\')"',
    "app/a.js": 'export {\n  b,\n} from "https://cdn.invalid/b.js"',
}


@pytest.fixture
def site(tmp_path):
    (tmp_path / "app").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_assets_are_followed_on_the_gateway_and_only_noted_elsewhere(site):
    with Http() as http:
        load = PageLoad.take(http, site)
    paths = {exchange.url.removeprefix(f"{site}/") or "index.html" for _, exchange in load.loaded}
    assert paths == set(FILES)
    assert {url.split("/")[2] for url in load.elsewhere} == {
        "images.invalid",
        "fonts.invalid",
        "cdn.invalid",
        "set.invalid",
        "map.invalid",
    }
    load.figures().require("number of files with a wrong content type", Bounds("0"))
