"""Which lane gets which scenario, and when."""

import random
import threading
import time

import pytest

from ledgerline_support.run.schedule import FIRST_LANE, Job, Schedule


def play(jobs, lanes, act=lambda schedule, lane, job: None):
    """Each job as it was started, with its lane, the jobs then running and the lanes then there."""
    schedule, lock = Schedule(jobs, range(lanes), cores=2), threading.Lock()
    running, present, started = {}, set(range(lanes)), []

    def work(lane):
        while job := schedule.take(lane):
            with lock:
                started.append((job, lane, list(running.values()), set(present)))
                running[lane] = job
            time.sleep(job.seconds / 1000)
            gone = act(schedule, lane, job)
            with lock:
                del running[lane]
            if gone:
                break
        present.discard(lane)
        schedule.leave(lane)

    threads = [threading.Thread(target=work, args=[lane]) for lane in range(lanes)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return started


def some_jobs(seed):
    chance = random.Random(seed)
    kinds = ["busy", "busy", "timing", "waits"]
    return [Job(n, f"G1/{n}", chance.choice(kinds), chance.uniform(0, 3)) for n in range(40)]


@pytest.mark.parametrize("seed", range(5))
def test_each_job_runs_once_and_none_that_is_timed_beside_a_busy_one(seed):
    started = play(some_jobs(seed), lanes=4)
    assert sorted(job.place for job, *_ in started) == list(range(40))
    for job, _, beside, _ in started:
        assert not {"busy", "timing"} <= {it.kind for it in [job, *beside]}


def test_one_lane_keeps_the_order():
    assert [job.place for job, *_ in play(some_jobs(0), lanes=1)] == list(range(40))


def test_a_disturbed_job_runs_again_once_the_other_stacks_are_gone():
    def disturb(schedule, lane, job):
        if job.place == 7 and not job.alone:
            schedule.again_alone(job)

    job, lane, beside, present = play(some_jobs(0), 4, disturb)[-1]
    assert (job.place, job.alone, lane, beside, present) == (7, True, FIRST_LANE, [], {FIRST_LANE})


def test_the_job_of_a_lane_that_dies_is_not_lost():
    started = play(some_jobs(0), 3, lambda schedule, lane, job: lane != FIRST_LANE)
    assert sorted(job.place for job, lane, *_ in started if lane == FIRST_LANE) == list(range(40))
