"""Counting calls in Loki and Tempo: from their recorded answers, and live if they are named.

TEST_LOKI and TEST_TEMPO are their query addresses, and TEST_TEMPO_OTLP is Tempo's OTLP/HTTP one.
"""

import base64
import json
import os
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from ledgerline_support.client.http import Http
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.evidence.calls.fenced import Question
from ledgerline_support.evidence.calls.logql import Loki
from ledgerline_support.evidence.calls.traceql import Tempo
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from tests.commands import check, run
from tests.mutants.catalogue.pathologies import SCENARIOS
from tests.mutants.catalogue.telemetry import COUNTED_FLAGS, calls_miscounted
from tests.mutants.verdict import escape, judge
from tests.telemetry.record_backends import RECORDED, key_of
from tests.telemetry.test_lessons import PAGE, blocks

CASES = json.loads(RECORDED.read_text())
LOKI, TEMPO, OTLP = (os.environ.get(f"TEST_{it}") for it in ("LOKI", "TEMPO", "TEMPO_OTLP"))
COUNTING = [f"--scenario={SCENARIOS[flag]}" for flag in COUNTED_FLAGS]
with_loki = pytest.mark.skipif(not LOKI, reason="set TEST_LOKI")
with_tempo = pytest.mark.skipif(not (TEMPO and OTLP), reason="set TEST_TEMPO and TEST_TEMPO_OTLP")
SOURCES = {
    "spans": [],
    "logql": ["--loki", LOKI, "--forward", f"logs={LOKI}/otlp"],
    "traceql": ["--tempo", TEMPO, "--forward", f"traces={OTLP}"],
}
LIVE = {"logql": with_loki, "traceql": with_tempo}


@contextmanager
def replaying(answers):
    """A request that was not recorded gets 400, so a changed query must be recorded anew."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = answers.get(key_of(self.path), {"status": 400, "text": "not recorded"})
            text = json.dumps(answer["json"]) if "json" in answer else answer.get("text", "")
            body = base64.b64decode(answer.get("base64", "")) or text.encode()
            self.send_response(answer["status"])
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()


def count(name, url, problem=""):
    asked = CASES[name]["question"]
    question = Question(**asked | {it: Caller(**asked[it]) for it in ("counted", "fence")})
    with Http() as http:
        backend = (Loki if name.startswith("Loki") else Tempo)(http, url, lambda: problem)
        backend.patience = 0
        return backend.count(question)


@pytest.mark.parametrize(
    ("name", "calls", "in_query"),
    [
        ("Loki: printed lines", 8, '|= "r'),
        ("Loki: OTLP records", 8, '| app_request_id = "r'),
        ("Loki: both ways at once", 8, "count_over_time"),
        ("Loki: no calls", 0, "count_over_time"),
        ("Tempo: spans", 8, r'"the \"sanctions\" API"'),
        ("Tempo: nested server spans", 8, "kind = server"),
        ("Tempo: no calls", 0, "kind = server"),
    ],
)
def test_calls_are_counted_from_real_answers(name, calls, in_query):
    with replaying(CASES[name]["answers"]) as url:
        counted = count(name, url)
    assert counted.calls == calls
    assert in_query in counted.query


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Loki: empty", "is empty.*--forward logs=.*Forwarding failed: no route"),
        ("Loki: not fed by this stack", "holds recent data, but not"),
        ("Loki: Tempo's address", "as Loki does: 404"),
        ("Tempo: empty", "is empty.*--forward traces="),
        ("Tempo: still ingesting", "is still ingesting: it holds 9 spans, and .* finds 0"),
        ("Tempo: not fed by this stack", "holds recent data, but not"),
        ("Tempo: Loki's address", "as Tempo does: 404"),
    ],
)
def test_a_back_end_that_cannot_tell_is_never_a_wrong_count(name, reason):
    with replaying(CASES[name]["answers"]) as url, pytest.raises(Inconclusive, match=reason):
        count(name, url, "no route")


@pytest.mark.parametrize("name", ["Loki: empty", "Tempo: empty"])
def test_an_unreachable_back_end_is_named(name):
    with ExitStack() as cleanup, pytest.raises(Inconclusive, match="cannot be reached"):
        count(name, f"http://{LOOPBACK}:{reserve_port(cleanup)}")


def test_a_source_without_its_address_is_refused(tmp_path):
    finished = run("check", "--calls-from", "traceql", "--tags", "@6.8", cwd=tmp_path)
    assert finished.returncode == 2
    assert "--calls-from traceql needs --tempo URL" in finished.stderr


@pytest.mark.long
def test_a_line_that_was_never_logged_is_not_blamed_on_loki(tmp_path):
    with ExitStack() as cleanup:
        nowhere = ["--loki", f"http://{LOOPBACK}:{reserve_port(cleanup)}"]
        [silent] = [it for it in calls_miscounted("logql", *nowhere) if "log.healthz" in it.breaks]
        scenario = f"--scenario={silent.catchers[0]}"
        assert escape(silent, judge(silent, scenario)) is None
        [sound] = check(tmp_path, *silent.options, scenario).report["scenarios"]
    assert sound["verdict"] == "inconclusive"


@pytest.mark.parametrize("source", [pytest.param(it, marks=LIVE.get(it, ())) for it in SOURCES])
def test_the_counting_scenarios_pass_and_show_their_query(source, tmp_path):
    finished = check(tmp_path, "--calls-from", source, *SOURCES[source], *COUNTING)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    query = {"spans": "server spans", "logql": "count_over_time", "traceql": "trace:id"}[source]
    assert [query in str(it["evidence"]) for it in finished.report["scenarios"]] == [True] * 3


@pytest.mark.parametrize(
    "mutant",
    [
        pytest.param(it, id=it.name, marks=mark)
        for source, mark in LIVE.items()
        for it in calls_miscounted(source, *SOURCES[source])
    ],
)
def test_their_mutants_fail(mutant):
    assert escape(mutant, judge(mutant, f"--scenario={mutant.catchers[0]}")) is None


@with_loki
@with_tempo
def test_the_lessons_queries_are_valid():
    asked = [(f"{LOKI}/loki/api/v1/query_range", {"query": it}) for it in blocks(PAGE, "logql")]
    asked += [(f"{TEMPO}/api/search", {"q": it}) for it in blocks(PAGE, "traceql")]
    assert [httpx.get(url, params=it, trust_env=False).status_code for url, it in asked] == [
        200
    ] * 6
