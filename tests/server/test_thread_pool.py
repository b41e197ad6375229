import threading
from concurrent.futures import wait

import pytest

from bot.server.thread_pool import ThreadPool


def test_two_jobs_run_at_once_and_the_rest_follow():
    both, go = threading.Barrier(3), threading.Event()

    def busy():
        both.wait(30)
        go.wait(30)

    with ThreadPool(turn_seconds=600) as pool:
        for _ in range(2):
            pool.submit(busy)
        both.wait(30)
        later = [pool.submit(int, "ff", base=base) for base in range(16, 36)]
        done, _ = wait(later, timeout=0.05)
        go.set()
    assert not done
    assert [job.result() for job in later] == [15 * base + 15 for base in range(16, 36)]


def test_jobs_that_hang_do_not_hold_up_the_others():
    everyone = threading.Barrier(5)
    with ThreadPool(turn_seconds=0.01) as pool:
        jobs = [pool.submit(everyone.wait, 30) for _ in range(5)]
    assert sorted(job.result() for job in jobs) == [0, 1, 2, 3, 4]


def test_a_job_that_fails_gives_up_its_turn():
    with ThreadPool(turn_seconds=600) as pool:
        for _ in range(3):
            with pytest.raises(ValueError):
                pool.submit(int, "x").result(30)
