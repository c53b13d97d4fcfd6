"""Over a thousand kills of a job, of its keeper and of both."""
import random

import pytest

import kills


@pytest.mark.parametrize("storage", kills.STORAGES)
@pytest.mark.parametrize("kill", kills.KILLS)
def test_many_kills(work, built, kill, storage):
    moments = random.Random(2)
    takes_seconds = (kill, storage) == (kills.kill_both, "snapshots")
    for _ in range(40 if takes_seconds else 200):
        kill(work, built, storage, moments)
