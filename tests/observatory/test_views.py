"""What the views make of telemetry, sound and unsound."""

import time

import pytest

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.observatory.periods import Period, Periods
from ledgerline_support.observatory.views import metrics, service_map, work
from tests.hunt.running import exchange, fetch
from tests.observatory.sender import CLIENT, CONSUMER, nanoseconds, span, trace_id

SELECT = {"db.system": "postgresql", "db.statement": "SELECT 1  WHERE a = 'x'"}


@pytest.fixture
def compared(sender):
    """Before is from 200 to 100 s ago, and now is the last 100 s."""
    now = time.time()
    periods = Periods(Period(now - 200, now - 100), Period(now - 100, now))
    sender.observatory.chosen_periods = lambda: periods
    return sender.observatory.reading


def payments(sender, traces, ago, queries, status=201):
    """In the old conventions, with the path and no route. The consumer joins by a link."""
    call = {"http.method": "POST", "http.target": "/pay/123?x=1", "http.status_code": status}
    for trace in traces:
        sender.spans(
            "gateway", span(trace, 1, ago=ago, ms=50), span(trace, 2, 1, "POST", CLIENT, ago, 40)
        )
        inner = [span(trace, 10 + n, 3, "q", CLIENT, ago, 2, SELECT) for n in range(queries)]
        sender.spans("ledger", span(trace, 3, 2, ago=ago, ms=30, attributes=call), *inner)
        link = {"traceId": trace_id(trace), "spanId": f"{3:016x}"}
        sender.spans("insights", span(trace + 1000, 4, kind=CONSUMER, ago=ago, links=[link]))


def test_the_map_and_a_service_set_now_beside_before(sender, compared):
    payments(sender, [1, 2], ago=150, queries=1)
    payments(sender, [3, 4, 5], ago=50, queries=6)
    payments(sender, [6], ago=50, queries=6, status=500)
    with compared() as reader:
        edges = {(it.source, it.target): it.vitals for it in service_map.edges(reader)}
        [operation] = work.operations(reader, work.Scope("ledger"))
        steps = {it.operation: it for it in work.steps(reader, work.Scope("ledger"))}
        traces = work.traces(reader, work.Scope("ledger"))
    assert set(edges) == {
        ("", "gateway"),
        ("gateway", "ledger"),
        ("ledger", "postgres"),
        ("ledger", "insights"),
    }
    call = edges["gateway", "ledger"]
    assert (call.rate.before, call.rate.now, call.errors.now, call.p95.now) == (
        0.02,
        0.04,
        0.25,
        40,
    )
    assert (operation.name, operation.vitals.p50.now) == ("POST /pay/{id}", 30)
    query, own = steps["SELECT 1 WHERE a = ?"], steps[""]
    assert (query.calls.before, query.calls.now, query.calls.stands_out) == (1, 6, True)
    assert (own.spent.before, own.spent.now) == (28, 18)
    assert [it["trace_id"] for it in traces["failed"]] == [trace_id(6)]
    assert trace_id(1003) in sender.ask("trace", id=trace_id(3)[:6])["text"]


def test_the_map_allows_for_a_slowdown_that_all_share(sender, compared):
    routes = range(1, 10)
    sender.spans("fx", *(span(n, 1, name=f"route {n}", ago=150, ms=10) for n in routes))
    sender.spans("fx", *(span(n, 2, name=f"route {n}", ms=40 if n > 1 else 100) for n in routes))
    before_table, _, table = fetch(sender.url).partition("<table>")
    assert "Most work takes 4 times as long" in before_table
    assert table.count("<mark>") == 1 and "<mark>" in table.partition("route 2")[0]


def test_totals_become_increases_across_a_restart(sender, compared):
    for ago, total in ((60, 1000), (50, 1030), (40, 1030), (30, 20)):
        at = {"timeUnixNano": nanoseconds(ago)}
        counter = {"isMonotonic": True, "dataPoints": [at | {"asDouble": total}]}
        sender.metric("fx", "calls", sum=counter | {"aggregationTemporality": 2})
        buckets = {"explicitBounds": [1, 5], "bucketCounts": [total * 9 // 10, total // 10, 0]}
        points = [at | buckets | {"count": total, "sum": total / 2}]
        sender.metric("fx", "waits", histogram={"aggregationTemporality": 2, "dataPoints": points})
    assert sender.rows("SELECT increase FROM metrics WHERE name = 'calls'") == [[0], [30], [20]]
    with compared() as reader:
        assert {it.name: it.level.now for it in metrics.metrics(reader)} == {
            "calls": 0.5,
            "waits": 0.5,
        }
        lines = metrics.history(reader, "waits", "fx", reader.periods.whole).lines
    assert {it.label: {value for _, value in it.points} for it in lines} == {
        "p50": {1},
        "p95": {5},
        "p99": {5},
    }
    assert '<svg class="chart"' in fetch(f"{sender.url}/metrics?name=calls")


def test_logs_are_found_by_every_word_in_any_case(sender):
    sender.log("fx", "Rates loaded 100%", severityText="INFO")
    sender.log("risk", "rates are away", severityText="ERROR")
    for asked, found in {
        "text=RATES+100%25": 1,
        "text=rates": 2,
        "level=warn": 1,
        "service=fx": 1,
    }.items():
        assert f"The latest {found} of" in fetch(f"{sender.url}/logs?{asked}")
    assert "No record matches" in fetch(f"{sender.url}/logs?text=r_tes")


@pytest.mark.parametrize(
    ("parents", "said"),
    [
        ({1: 2, 2: 1, 3: 2}, "its parents form a cycle"),
        ({1: 1}, "its parents form a cycle"),
        ({1: None, 2: 77, 3: 2}, "its parent is missing"),
        ({n: n - 1 for n in range(1, 10_001)}, "Only the first 1,000"),
    ],
    ids=["a cycle", "its own parent", "an orphan", "10,000 deep"],
)
def test_a_misshapen_trace_is_drawn(sender, parents, said):
    sender.spans("risk", *(span(1, number, parent) for number, parent in parents.items()))
    drawn, page = (
        sender.ask("trace", id=trace_id(1))["text"],
        fetch(f"{sender.url}/trace?id={trace_id(1)}"),
    )
    assert said in drawn and said in page
    assert drawn.count("risk: work") == page.count("<summary class") == min(len(parents), 1000)


def test_absurd_times_and_values_break_no_view(sender):
    extremes = [("0", "0"), (str(2**64 - 1), "5"), ("5", str(2**64 - 1))]
    for number, (start, end) in enumerate(extremes, 2):
        sender.spans("fx", span(1, number, 1, startTimeUnixNano=start, endTimeUnixNano=end))
    sender.spans("fx", span(1, 1, ms=0), span(2, 1, 2))
    sender.spans("risk", span(2, 2, 1))
    values = [
        {"timeUnixNano": nanoseconds(2), "asDouble": it} for it in ("NaN", 1e308, -1e308, 1e308)
    ]
    sender.metric("fx", "odd", gauge={"dataPoints": values})
    for path in ("/", "/service?name=fx", "/metrics", f"/trace?id={trace_id(1)}", "/sql"):
        fetch(sender.url + path)
    assert sender.rows("SELECT count(*) FROM spans") == [[6]]


def test_markup_and_escape_codes_stay_text_in_a_terminal(sender):
    sender.markup_everywhere()
    for text in (
        sender.ask("trace", id=trace_id(1))["text"],
        sender.ask("query", sql="FROM logs")["text"],
    ):
        assert "<script>" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("typed", "said"), [("xyz", "not a trace id"), ("abcdef", "No trace abcdef")]
)
def test_a_trace_that_is_not_there_is_refused(sender, typed, said):
    with pytest.raises(CannotRun, match=said):
        sender.ask("trace", id=typed)
    status, page = exchange(f"{sender.url}/trace?id={typed}")
    assert status == 404 and said in page
