"""Catches a busy MPI job or its keeper at random moments, and checks the profile against the program's own counts."""
import contextlib
import os
import shutil
import signal
import struct
import subprocess
import time
from collections import namedtuple

from keepers import Keeper
from support import read_text_profile

RANKS = 2
STORAGES = ["mapped", "snapshots"]
MOST_SECONDS_LOST = 2

Job = namedtuple("Job", "launcher pids keeper")


@contextlib.contextmanager
def busy_job(work, built, storage, *arguments):
    shutil.rmtree(work.path / "tarry-data", ignore_errors=True)
    for path in work.path.glob("profile.*"):
        path.unlink()
    program = built("keeper/busy.c", mpi=True)
    with work.start("mpirun", "-np", RANKS, "--mca", "odls_base_sigkill_timeout", "0", program, *arguments,
                    env={"TARRY_STORAGE": storage}, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as launcher:
        try:
            pids = [int(launcher.stdout.readline()) for _ in range(RANKS)]
            yield Job(launcher, pids, Keeper(pids[0]))
        finally:
            launcher.terminate()
            launcher.communicate()


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):  # the launcher ends the others when one has died
            os.kill(pid, number)


def stand_still(pids):
    """A stopped process leaves in its image just what a killed one would."""
    send(pids, signal.SIGSTOP)
    for pid in pids:
        for thread in os.listdir(f"/proc/{pid}/task"):
            while open(f"/proc/{pid}/task/{thread}/stat").read().rpartition(")")[2].split()[0] != "T":
                time.sleep(0.001)


def own_counts(work):
    """For each rank and thread, the rounds begun and finished."""
    return [list(struct.iter_unpack("qq", (work.path / f"counts.{rank}").read_bytes())) for rank in range(RANKS)]


def check_text(work, folder, earlier=None):
    """Every finished round is there; or, given counts from an earlier moment, those that were finished then."""
    for rank, counts in enumerate(own_counts(work)):
        profiles = [read_text_profile(path) for path in folder.glob(f"profile.{rank}.0.*")]
        assert profiles
        for thread, (begun, finished) in enumerate(counts):
            name = f"round {thread}"
            least = earlier[rank][thread][1] if earlier else finished
            events = [profile.events[name] for profile in profiles if name in profile.events]
            assert least <= sum(profile.rows[name].calls for profile in profiles if name in profile.rows) <= begun
            assert least <= sum(event.count for event in events) <= begun
            assert earlier or all(event.mean == (event.count - 1) / 2 for event in events)
        for profile in profiles:
            whole = max((row.incl for row in profile.rows.values()), default=0)
            assert all(0 <= row.excl <= row.incl for row in profile.rows.values())
            assert abs(sum(row.excl for row in profile.rows.values()) - whole) <= len(profile.rows)


def check_counts(work, earlier=None):
    shutil.rmtree(work.path / "out", ignore_errors=True)
    work.run("tarry", "export", "--format", "tau", "-o", "out")
    check_text(work, work.path / "out", earlier)


def await_moment(job, moments):
    """Half of the moments are in or near a write of the keeper's, which SIGTERM brings forward."""
    time.sleep(moments.uniform(0, 0.03))
    if moments.random() < 0.5:
        job.keeper.send(signal.SIGTERM)
        time.sleep(moments.uniform(0, 0.004))


def kill_ranks(work, built, storage, moments):
    with busy_job(work, built, storage) as job:
        await_moment(job, moments)
        send(job.pids, signal.SIGKILL)
        job.launcher.wait()
    check_counts(work)
    job.keeper.check_nothing_is_left()


def kill_keeper(work, built, storage, moments):
    """Before the ranks end, or while they do."""
    with busy_job(work, built, storage) as job:
        await_moment(job, moments)
        if moments.random() < 0.5:
            job.keeper.kill()
        send(job.pids, signal.SIGHUP)
        time.sleep(moments.uniform(0, 0.1))
        job.keeper.kill()
        assert job.launcher.wait(timeout=60) == 0 and job.launcher.stderr.read() == b""
    check_text(work, work.path)
    check_counts(work)
    assert [(ending["kind"], ending["ranks"]) for ending in work.json("report")["endings"]] == [("finished", "0-1")]
    job.keeper.check_nothing_is_left()


def kill_both(work, built, storage, moments):
    """The keeper goes first, or while it writes what the ranks have left."""
    with busy_job(work, built, storage, *(["rest"] if storage == "snapshots" else [])) as job:
        earlier = None
        if storage == "snapshots":
            time.sleep(moments.uniform(0, 1))
            earlier = own_counts(work)
            time.sleep(MOST_SECONDS_LOST)
        await_moment(job, moments)
        if moments.random() < 0.5:
            job.keeper.kill()
        send(job.pids, signal.SIGKILL)
        time.sleep(moments.uniform(0, 0.01))
        job.keeper.kill()
        job.launcher.wait()
    check_counts(work, earlier)
    job.keeper.check_nothing_is_left()


KILLS = [kill_ranks, kill_keeper, kill_both]
