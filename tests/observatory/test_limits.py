"""Queries only read, other sites get nothing, and the store has a size."""

import base64
import random
import sys
import time

import pytest

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.observatory import observatory
from ledgerline_support.observatory.periods import latest_two
from ledgerline_support.observatory.store import Store
from ledgerline_support.stack.addresses import Addresses
from ledgerline_support.stack.parts import STORES, run_to_end
from ledgerline_support.stack.ports import LOOPBACK, reserve_port
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.control.guardian import Guardian
from ledgerline_support.targets.control.processes import Process
from tests.commands import run
from tests.hunt.running import exchange
from tests.observatory.sender import span


def test_a_query_reads_telemetry_and_nothing_else(sender, tmp_path):
    sender.spans("fx", span(1, 1))
    file, written = tmp_path / "ours.csv", tmp_path / "written.csv"
    file.write_text("a\nprivate\n")
    refusals = {
        f"FROM '{file}'": "cannot read files",
        f"FROM read_text('{file}')": "cannot call read_text",
        f"COPY spans TO '{written}'": "one SELECT",
        "DELETE FROM stored.spans": "one SELECT",
        "WITH gone AS (DELETE FROM stored.spans RETURNING 1) FROM gone": "read-only|one SELECT",
        "SELECT 1; COMMIT; DROP TABLE stored.spans": "one SELECT",
        "SET enable_external_access = true": "one SELECT",
        "SELECT (FROM enable_logging())": "cannot call enable_logging",
        "SELEC 1": "syntax error",
        "SELECT nonsense FROM spans": "nonsense",
        "": "one SELECT",
        "SELECT 1" + " " * 20_000: "at most 20,000",
    }
    for sql, said in refusals.items():
        with pytest.raises(CannotRun, match=said):
            sender.ask("query", sql=sql)
    assert not written.exists()
    assert sender.rows("SELECT count(*) FROM spans;") == [[1]]
    assert ["duration_ms", "DOUBLE"] in [row[:2] for row in sender.rows("DESCRIBE spans")]
    assert sender.rows("SELECT 1 a, 'nan'::DOUBLE a, [1], NULL") == [[1, "nan", "[1]", None]]


ENDLESS = {
    "rows": "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n FROM t) SELECT count(*) FROM t",
    "one value": "SELECT levenshtein(repeat('ab', 500_000), repeat('cd', 500_000))",
}
DOUBLINGS = ", ".join(f"t{n} || t{n} AS t{n + 1}" for n in range(10))
HUGE = {
    "text": "SELECT length(repeat('x', 2_000_000_000))",
    "a list": "SELECT len(range(300_000_000))",
    "by replacing": "SELECT length(replace(t, 'x', t)) FROM (SELECT printf('%-40000s', 'x')"
    ".replace(' ', 'x') AS t)",
    "by doubling": f"SELECT length(t10) FROM (SELECT lpad('', 2_000_000, 'x') AS t0, {DOUBLINGS})",
}


@pytest.mark.parametrize("sql", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_query_is_stopped(sender, sql):
    with pytest.raises(CannotRun, match=r"was stopped after 0\.5 s"):
        sender.observatory.queries.ask(sql, sender.observatory.periods(), seconds=0.5)
    assert sender.rows("SELECT 1") == [[1]]


def test_a_query_that_makes_a_huge_value_is_stopped_and_loses_no_telemetry(sender):
    for number, sql in enumerate(HUGE.values(), 1):
        sender.spans("fx", span(number, 1))
        with pytest.raises(CannotRun, match="too much memory"):
            sender.observatory.queries.ask(sql, sender.observatory.periods(), seconds=60)
    assert sender.rows("SELECT repeat('#', count(*)) FROM spans") == [["####"]]


def test_a_long_result_is_cut_short(sender):
    result = sender.ask("query", sql="FROM range(10_000_000_000)")
    assert len(result["rows"]) == 1000 and "Only the first 1,000" in result["text"]


def test_another_site_can_neither_read_nor_post(sender):
    query = f"{sender.url}/api/query"
    assert exchange(query, b"sql=SELECT+1", {"Origin": sender.url})[0] == 200
    assert exchange(query, b"sql=SELECT+1", {"Origin": "http://127.0.0.1:1"})[0] == 403
    assert exchange(query, b"sql=SELECT+1", {"Origin": "null"})[0] == 403
    assert exchange(f"{sender.url}/sql", headers={"Sec-Fetch-Site": "same-site"})[0] == 403
    assert exchange(sender.url, headers={"Host": "rebound.example"})[0] == 403


def test_the_oldest_is_dropped_but_a_baseline_is_spared(tmp_path):
    with Store(tmp_path, kept_bytes=50_000) as store:
        for batch in range(30):
            store.add("logs", [{"time": 1, "level": str(batch), "message": "x" * 950}] * 5)
            store.flush()
            if batch == 0:
                store.keep_forever(time.time())
        with store.reading(latest_two(store.extent())) as reader:
            kept = [int(row["level"]) for row in reader.rows("SELECT level FROM logs")]
    assert 40 <= len(kept) <= 50
    assert set(kept) == {0, *range(min(set(kept) - {0}), 30)}


def test_a_store_at_rest_gives_its_cache_back(tmp_path):
    def cached_mib():
        with store.reading(latest_two(store.extent())) as reader:
            [used] = reader.rows("SELECT sum(memory_usage_bytes) AS size FROM duckdb_memory()")
        return used["size"] / 2**20

    dice = random.Random(1)
    with Store(tmp_path) as store:
        for _ in range(8):
            texts = (base64.b85encode(dice.randbytes(800)).decode() for _ in range(8_000))
            store.add("logs", ({"time": 1, "message": it} for it in texts))
            store.flush()
        with store.reading(latest_two(store.extent())) as reader:
            assert reader.rows("SELECT count(*) AS n FROM logs WHERE message > ' '") == [
                {"n": 64_000}
            ]
        before = cached_mib()
        store.trim()
        assert cached_mib() <= 8 and before > 32


def test_the_commands_say_when_they_find_no_observatory_or_no_hunt(sender):
    lost = run("query", "SELECT 1")
    assert lost.returncode == 2 and "LEDGERLINE_OBSERVATORY is not set" in lost.stderr
    idle = run("hunt", "hint", env={"LEDGERLINE_OBSERVATORY": sender.url})
    assert idle.returncode == 2 and "No hunt runs" in idle.stderr


def test_output_leaves_memory_once_it_is_stored(sender, cleanup, monkeypatch):
    monkeypatch.setattr(observatory, "_OUTPUT_SECONDS", 1)
    places = {it: f"{LOOPBACK}:{reserve_port(cleanup)}" for it in (*SERVICES, *STORES)}
    urls = {it: f"http://{places[it]}" for it in SERVICES}
    addresses = Addresses(urls, f"postgresql://{places['postgres']}", f"redis://{places['redis']}")
    stack = Stack("one talkative service", addresses, cleanup)
    command = [sys.executable, "-c", "for n in range(1000): print(n, 'x' * 1000)"]
    risk = stack.parts["risk"] = Process("risk", command, cleanup.enter_context(Guardian()))
    assert len(run_to_end(risk, 30)) > 10**6

    sender.observatory.watch(stack)

    assert wait_until(lambda: len(risk.log.text()) < 10**5, 30)
    assert wait_until(lambda: sender.rows("SELECT count(*) FROM logs") == [[1000]], 30)
