"""Whoever is killed, and whenever, the counts agree with the program's own."""
import random
import signal
import time

import pytest

import kills


@pytest.mark.parametrize("storage", kills.STORAGES)
@pytest.mark.parametrize("kill", kills.KILLS)
def test_some_kills(work, built, kill, storage):
    moments = random.Random(storage)
    for _ in range(2):
        kill(work, built, storage, moments)


def test_a_busy_job_is_whole_at_any_moment(work, built):
    moments = random.Random(1)
    with kills.busy_job(work, built, "mapped") as job:
        for _ in range(60):
            kills.stand_still(job.pids)
            kills.check_counts(work)
            kills.send(job.pids, signal.SIGCONT)
            time.sleep(moments.uniform(0, 0.002))
        kills.send(job.pids, signal.SIGKILL)


@pytest.mark.parametrize("storage", kills.STORAGES)
def test_a_snapshot_of_a_running_job_is_whole(work, built, storage):
    with kills.busy_job(work, built, storage) as job:
        for _ in range(5):
            kills.check_counts(work, earlier=kills.own_counts(work))
        kills.send(job.pids, signal.SIGKILL)
