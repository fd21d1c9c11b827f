"""The log rules read plain lines and JSON lines alike."""

import json

import pytest

from ledgerline_contracts.logs import as_text, trace_frames

TRACES = {
    "Python": '  File "/app/web.py", line 7, in answer\n  File "/app/pay.py", line 41, in pay',
    "Go": "main.pay()\n\t/app/pay.go:41 +0x1d\nmain.serve()\n\t/app/web.go:7 +0x2b",
    "Java": "\tat app.Pay.run(Pay.java:41)\n\tat app.Web.serve(Web.java:7)",
    "Node": "    at pay (/app/pay.js:41:9)\n    at serve (/app/web.js:7:3)",
    "Rust": "   0: pay\n      at ./src/pay.rs:41:9\n   1: serve\n      at ./src/web.rs:7:3",
    ".NET": "at Pay.Run() in /app/Pay.cs:line 41\nat Web.Serve() in /app/Web.cs:line 7",
    "C": "#0 pay at src/pay.c:41\n#1 serve at src/web.c:7",
}
NO_LINE_TABLES = """
  12: <unknown>
  13: start_thread
             at ./nptl/pthread_create.c:442:8
  14: clone3
             at ./misc/../sysdeps/unix/sysv/linux/x86_64/clone3.S:81:0
"""


@pytest.mark.parametrize("language", TRACES)
def test_a_trace_has_its_two_frames_plain_and_inside_json(language):
    plain = trace_frames(as_text(TRACES[language]))
    assert len(plain) == 2
    assert trace_frames(as_text(json.dumps({"error": {"stack": TRACES[language]}}))) == plain


def test_structured_frames_count():
    frames = [{"filename": "/app/web.py", "lineno": 7}, {"File": "pay.go", "Line": 41}]
    assert trace_frames(as_text(json.dumps({"frames": frames}))) == {"/app/web.py:7", "pay.go:41"}


@pytest.mark.parametrize("text", [NO_LINE_TABLES, "pay.go:41 failed\npay.go:41 failed again"])
def test_the_c_library_and_a_repeated_place_make_no_trace(text):
    assert len(trace_frames(text)) < 2


def test_escapes_hide_no_word_and_a_broken_line_stays_as_it_is():
    assert "/healthz" in as_text('{"path": "\\/\\u0068ealthz"}')
    for broken in ("{lookup", "{" + '"a":{' * 9999):
        assert as_text(broken) == broken
