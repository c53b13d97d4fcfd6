"""Catches a busy MPI job at random moments, and checks its profile against the program's own counts."""
import contextlib
import os
import shutil
import signal
import struct
import subprocess
import time

from support import read_text_profile

RANKS = 2


@contextlib.contextmanager
def busy_job(work, program, env=None):
    """Gives the ranks' process ids."""
    shutil.rmtree(work.path / "tarry-data", ignore_errors=True)
    job = work.start("mpirun", "-np", RANKS, "--mca", "odls_base_sigkill_timeout", "0", program, env=env,
                     stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    pids = []
    try:
        pids += [int(job.stdout.readline()) for _ in range(RANKS)]
        yield pids
    finally:
        with contextlib.suppress(ProcessLookupError):
            send(pids, signal.SIGKILL)
        job.wait()


def send(pids, number):
    for pid in pids:
        os.kill(pid, number)


def stand_still(pids):
    """A stopped process leaves in its file just what a killed one would."""
    send(pids, signal.SIGSTOP)
    for pid in pids:
        for thread in os.listdir(f"/proc/{pid}/task"):
            while open(f"/proc/{pid}/task/{thread}/stat").read().rpartition(")")[2].split()[0] != "T":
                time.sleep(0.001)


def check_counts(work, exact=True):
    shutil.rmtree(work.path / "out", ignore_errors=True)
    work.run("tarry", "export", "--format", "tau", "-o", "out")
    for rank in range(RANKS):
        profiles = [read_text_profile(path) for path in work.path.glob(f"out/profile.{rank}.0.*")]
        assert profiles
        own_counts = struct.iter_unpack("qq", (work.path / f"counts.{rank}").read_bytes())
        for thread, (begun, finished) in enumerate(own_counts):
            name = f"round {thread}"
            calls = sum(profile.rows[name].calls for profile in profiles if name in profile.rows)
            assert (finished if exact else 0) <= calls <= begun
            for event in [profile.events[name] for profile in profiles if name in profile.events]:
                assert (finished if exact else 0) <= event.count <= begun
                assert not exact or event.mean == (event.count - 1) / 2
        for profile in profiles:
            whole = max((row.incl for row in profile.rows.values()), default=0)
            assert all(0 <= row.excl <= row.incl for row in profile.rows.values())
            assert abs(sum(row.excl for row in profile.rows.values()) - whole) <= len(profile.rows)
