"""Arrivals follow the schedule, and the result says how well."""

import asyncio
import itertools
import math
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledgerline_support.common.stats import percentile
from ledgerline_support.traffic.driver.drive import MAX_IN_FLIGHT, Call, LoadResult, drive


def gets(url):
    return itertools.repeat(Call("GET", url))


def numbered(url):
    return (Call("GET", f"{url}/{number}") for number in itertools.count())


def test_a_stall_shows_in_the_percentiles(serve):
    """A closed loop would record one slow call, and then only fast ones."""
    one_at_a_time = threading.Lock()
    first = iter([True])

    def stall_once(peer):
        with one_at_a_time:
            if next(first, False):
                time.sleep(0.4)
        peer.answer()

    result = drive(gets(serve(stall_once).url), rate=100, seconds=0.4)

    assert result.statuses == {200: 40}
    assert result.percentile(50) >= 0.19
    assert result.percentile(90) >= 0.35


def test_arrivals_do_not_wait_for_answers(serve):
    everyone = threading.Barrier(20, timeout=5)

    def answer_when_all_have_come(peer):
        everyone.wait()
        peer.answer()

    result = drive(gets(serve(answer_when_all_have_come).url), rate=200, seconds=0.1)

    assert result.statuses == {200: 20}


def test_arrivals_are_evenly_planned_and_never_early(serve):
    replies = []

    drive(gets(serve().url), rate=100, seconds=0.07, on_reply=lambda _, r: replies.append(r))

    plans = sorted(reply.planned for reply in replies)
    assert [b - a for a, b in itertools.pairwise(plans)] == pytest.approx([0.01] * 6, abs=1e-6)
    assert all(reply.finished > reply.planned for reply in replies)


def test_warm_up_is_sent_but_left_out_of_the_result(serve):
    server = serve(lambda peer: peer.answer(503 if int(peer.path[1:]) < 10 else 200))
    seen = []

    result = drive(
        numbered(server.url),
        rate=200,
        seconds=0.1,
        warmup=0.05,
        on_reply=lambda call, reply: seen.append(reply.status),
    )

    assert sorted(seen) == [200] * 20 + [503] * 10
    assert result.statuses == {200: 20}
    assert result.planned == result.sent == 20


def test_a_pause_in_the_driver_is_reported_and_counts_in_the_latencies(serve):
    def pausing(url):
        time.sleep(0.2)
        yield from gets(url)

    result = drive(pausing(serve().url), rate=500, seconds=0.1)

    assert (result.sent, result.late, result.dropped) == (50, 50, 0)
    assert result.worst_lateness >= 0.2
    assert result.percentile(0) >= 0.1


def test_a_low_file_limit_drops_arrivals_instead_of_failing_them(serve):
    script = f"""
import itertools, resource
from ledgerline_support.traffic.driver.drive import Call, drive
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 128))
result = drive(itertools.repeat(Call("GET", "{serve(lambda peer: None).url}")),
               rate=1e6, seconds=0.0001, timeout=0.5)
print(result.planned, result.sent, result.dropped)
"""
    assert python(script).communicate(timeout=30)[0].split() == ["100", "64", "36"]


def test_the_published_cap_holds_against_a_silent_target(silent_url):
    result = drive(gets(silent_url), rate=1e6, seconds=0.004, timeout=1.5)

    assert result.planned == result.sent + result.dropped == 4000
    assert result.sent >= MAX_IN_FLIGHT
    assert result.dropped > 0


def test_stop_ends_the_schedule_and_waits_for_calls_in_flight(serve):
    stop = threading.Event()

    def stop_then_answer(peer):
        stop.set()
        time.sleep(0.2)
        peer.answer()

    server = serve(stop_then_answer)
    with ThreadPoolExecutor() as background:
        run = background.submit(drive, gets(server.url), rate=50, seconds=10, stop=stop)
        result = run.result()

    assert 1 <= result.planned == result.sent == len(server.requests) < 500
    assert result.statuses == {200: result.sent}


def test_ctrl_c_does_not_wait_for_calls_in_flight(serve):
    called = threading.Event()
    script = f"""
import itertools, signal
from ledgerline_support.traffic.driver.drive import Call, drive
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    drive(itertools.repeat(Call("GET", "{serve(lambda peer: called.set()).url}")),
          rate=20, seconds=60, timeout=60)
except KeyboardInterrupt:
    import threading
    for thread in threading.enumerate():
        if thread.name == "load-driver":
            thread.join()
    print("interrupted")
"""
    with python(script) as process:
        try:
            assert called.wait(20)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=10)[0] == "interrupted\n"
        finally:
            process.kill()


def test_a_low_rate_does_not_spin(serve):
    url = serve().url
    drive(gets(url), rate=100, seconds=0.01)
    cpu_before = time.process_time()

    drive(gets(url), rate=20, seconds=0.4)

    assert time.process_time() - cpu_before < 0.1


def test_it_runs_beside_the_callers_own_event_loop(serve):
    async def main():
        return drive(gets(serve().url), rate=100, seconds=0.01)

    with ThreadPoolExecutor() as background:
        assert background.submit(asyncio.run, main()).result().statuses == {200: 1}


def test_it_runs_from_one_short_lived_thread_after_another(serve):
    script = f"""
import itertools, threading, time
def run():
    from ledgerline_support.traffic.driver.drive import Call, drive
    print(drive(itertools.repeat(Call("GET", "{serve().url}")), rate=1, seconds=1).sent)
for _ in range(3):
    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    time.sleep(0.02)
"""
    assert python(script).communicate(timeout=30)[0].split() == ["1", "1", "1"]


def test_an_error_in_on_reply_ends_the_run(serve):
    server = serve()

    with pytest.raises(ZeroDivisionError):
        drive(gets(server.url), rate=20, seconds=10, on_reply=lambda call, reply: 1 / 0)

    assert len(server.requests) < 200


def test_too_few_calls_are_an_error(serve):
    with pytest.raises(ValueError, match="ran out after 2 of 5"):
        drive(itertools.islice(gets(serve().url), 2), rate=500, seconds=0.01)


@pytest.mark.parametrize(
    "bad", [{"rate": 0}, {"rate": math.nan}, {"seconds": -1}, {"warmup": -1}, {"timeout": 0}]
)
def test_senseless_settings_are_refused(bad):
    with pytest.raises(ValueError, match="must be positive"):
        drive(iter(()), **{"rate": 1, "seconds": 1, **bad})


def test_percentiles_are_right_to_a_twentieth_of_a_percent_in_bounded_memory():
    chance, result = random.Random(1), LoadResult()
    latencies = [chance.lognormvariate(-4, 0.5) for _ in range(50_000)]
    for latency in latencies:
        result.count(200, 0, latency)

    for rank in (0, 50, 95, 99, 100):
        assert result.percentile(rank) == pytest.approx(percentile(latencies, rank), rel=0.00051)
    assert len(pickle.dumps(result)) < len(latencies)


def python(script):
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)
