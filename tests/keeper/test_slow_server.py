"""With its profiles on a file server that is slow, or answers nothing for a while, a program goes on."""
import contextlib
import select
import shutil
import signal
import subprocess
from collections import Counter

import pytest

import kills
import slow_server
import trace_support
from keepers import Keeper
from live_jobs import eventually
from mpi_support import RING_MATRIX, matrix

ERRANDS = ["compute 100", "timers 5000", "threads 40", "children 3", "call 50000"]
CALLS = {"compute": 4, "thread": 40, "child": 3, "call": 50000, **{f"new {i}": 1 for i in range(5000)}}


@pytest.fixture
def server(work):
    with contextlib.ExitStack() as stack:
        try:
            server = stack.enter_context(slow_server.mounted(work, delay_ms=5))
        except slow_server.Unavailable as reason:
            pytest.skip(str(reason))
        work.env["PROFILEDIR"] = str(server.mount)
        yield server


@pytest.fixture
def start(work, built, server):
    """Starts errands.c."""
    started = []

    def start(*launcher, **env):
        started.append(work.start(*launcher, built("keeper/errands.c"), env=env, text=True, bufsize=1,
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]
    yield start
    for process in started:
        process.kill()
        process.wait()


def has_done(process, errand, seconds=50):
    return select.select([process.stdout], [], [], seconds)[0] and process.stdout.readline() == f"{errand}\n"


def do(process, *errands):
    for errand in errands:
        print(errand, file=process.stdin)
        assert has_done(process, errand), errand


def await_keeper(callers):
    eventually(callers, lambda names: "tarry-keeper" in names)


def finish(work, server, process):
    """Later commands read a copy of what the server had when the program had ended."""
    assert process.communicate(timeout=100) == ("", "") and process.returncode == 0
    with server.holding():
        work.env["PROFILEDIR"] = str(shutil.copytree(server.disk, work.path / "copy"))


def calls_in(work):
    return {row["name"]: row["calls"] for row in work.json("report", "--limit", 0, "--group", "TAU_USER")["timers"]}


@pytest.mark.parametrize("is_traced", [False, True], ids=["profile", "trace"])
def test_no_thread_waits_for_the_server(work, server, start, is_traced):
    process = start("tarry", "run", "--sample", *(["--trace"] if is_traced else []))
    do(process, "call 0")  # `tarry run` is through
    with server.holding() as callers:
        await_keeper(callers)
        do(process, *ERRANDS)
        assert callers() == {"tarry-keeper"}
    finish(work, server, process)
    assert calls_in(work) == CALLS
    assert work.profile("copy/profile.0.0.0").rows["call"].calls == CALLS["call"]
    report = work.json("report")
    assert report["run"]["ending"] == "finished" and "compute" in [row["name"] for row in report["functions"]]
    if is_traced:
        rows, complaints = trace_support.calls(work)
        assert Counter(row["name"] for row in rows if row["name"] in CALLS) == CALLS and not complaints


def test_a_program_starts_while_the_server_is_silent(work, server, start):
    with server.holding() as callers:
        process = start(TAU_TRACE="1", TAU_SAMPLING="1")
        do(process, *ERRANDS)
        await_keeper(callers)
        assert callers() == {"tarry-keeper"}
    finish(work, server, process)
    assert calls_in(work) == CALLS


def test_a_trace_that_outruns_the_server_is_whole(work, server, start):
    count = 5_000_000  # at three bytes an event, nearly twice the 16 MiB that may wait for the keeper
    process = start(TAU_TRACE="1")
    with server.holding() as callers:
        print(f"call {count}", file=process.stdin)
        await_keeper(callers)
        assert not has_done(process, f"call {count}", seconds=4)  # longer than a silent keeper is waited for
    assert has_done(process, f"call {count}")
    finish(work, server, process)
    assert calls_in(work) == {"call": count}
    rows = work.run("sh", "-c", "tarry export --format csv | grep -cw call")
    assert (int(rows.stdout), rows.stderr) == (count, "")


def test_killed_ranks_lose_nothing(work, built, server):
    with kills.busy_job(work, built, "auto") as job:
        with server.holding() as callers:
            await_keeper(callers)
            before = kills.own_counts(work)
            eventually(lambda: kills.own_counts(work), lambda counts: all(
                now > then for rank in zip(counts, before) for now, then in zip(*rank)))
            kills.send(job.pids, signal.SIGKILL)
            job.launcher.wait(timeout=60)
    job.keeper.check_nothing_is_left()  # no reader has had to ask for it
    kills.check_counts(work)


def test_a_killed_process_loses_none_of_its_trace(work, server, start):
    process = start(TAU_TRACE="1")
    do(process, "call 1")
    keeper = Keeper(process.pid)
    with server.holding() as callers:
        await_keeper(callers)
        do(process, "call 49999")
        process.kill()
        process.wait()
    keeper.check_nothing_is_left()
    assert sum(row["name"] == "call" for row in trace_support.calls(work)[0]) == 50000


def test_an_mpi_job_leaves_one_file(work, built, server):
    work.mpirun(2, "tarry", "run", built("mpi/ring.c", mpi=True, linked=False))
    # As on NFS, a file that is replaced while it is open stays under a hidden name until it is closed.
    files = eventually(lambda: [path for path in server.disk.rglob("*") if not path.is_dir()],
                       lambda paths: not any(path.name.startswith(".fuse_hidden") for path in paths))
    assert [path.suffix for path in files] == [".tarry"] and matrix(work) == RING_MATRIX
