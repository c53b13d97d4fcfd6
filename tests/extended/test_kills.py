import random
import time

import kills


def test_a_thousand_kills(work, built):
    moments = random.Random(2)
    for _ in range(1000):
        with kills.busy_job(work, built("runtime/busy.c", mpi=True)):
            time.sleep(moments.uniform(0, 0.03))
        kills.check_counts(work)
