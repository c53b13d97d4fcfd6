"""However a program ends, its run can be read."""
import signal
import time

import pytest

STORAGES = pytest.mark.parametrize("storage", ["mapped", "snapshots"])


@STORAGES
@pytest.mark.parametrize("case, status, words", [
    ("segv", -signal.SIGSEGV, "SEGV"), ("stack_overflow", -signal.SIGSEGV, "SEGV"),
    ("thread_overflow", -signal.SIGSEGV, ""), ("aborts", -signal.SIGABRT, "ABRT"), ("quits", 9, "9"),
    ("replaced", 0, "exec"), ("terminated", -signal.SIGTERM, "TERM"), ("interrupted", -signal.SIGINT, "INT"),
    ("own_handler", -signal.SIGTERM, "TERM"), ("overflow_with_handler", -signal.SIGSEGV, "SEGV"),
    ("untimed_thread_overflow", -signal.SIGSEGV, ""), ("abort_handler_returns", -signal.SIGABRT, ""),
    ("handler_resets_itself", -signal.SIGTERM, "TERM"), ("quits_on_small_stack", 11, "11"),
    ("crash_without_descriptors", -signal.SIGSEGV, "SEGV")])
def test_completed_calls_survive(work, built, storage, case, status, words):
    result = work.run(built("runtime/endings.c"), case, env={"TARRY_STORAGE": storage}, status=status)
    assert result.stderr == ""
    profile = work.exported()
    assert (profile.rows["step"].calls, profile.rows["solver"].calls) == (1000, 1)
    assert profile.events["residual"].mean == 3
    report = work.run("tarry", "report").stdout
    assert words in report and "solver" in report


@STORAGES
def test_open_timers_count_up_to_the_last_heartbeat(work, built, storage):
    start = time.monotonic()
    work.run(built("runtime/endings.c"), "killed_while_waiting", status=-signal.SIGKILL,
             env={"TARRY_STORAGE": storage, "TARRY_SNAPSHOT_INTERVAL": "1"})
    elapsed = time.monotonic() - start
    rows = work.exported().rows
    assert rows["step"].calls == 1000 and 0.7e6 < rows["waiting"].incl < elapsed * 1e6


@STORAGES
def test_all_ranks_survive_mpi_abort(work, built, storage):
    work.mpirun(3, "tarry", "run", built("runtime/abort.c", mpi=True, linked=False), status=7,
                env={"TARRY_STORAGE": storage})
    work.exported()
    for rank in range(3):
        assert work.profile(f"exported/profile.{rank}.0.0").rows["MPI_Allreduce()"].calls == 20
    assert "MPI_Abort" in work.run("tarry", "report").stdout


def test_exec_writes_text_too(work, built):
    work.run(built("runtime/endings.c"), "replaced")
    assert work.profile().rows["step"].calls == 1000


def test_tau_track_signals_writes_text_too(work, built):
    work.run(built("runtime/endings.c"), "aborts", env={"TAU_TRACK_SIGNALS": "1"}, status=-signal.SIGABRT)
    assert work.profile().rows["step"].calls == 1000 and work.profile().events["TAU_SIGNAL (Aborted)"].count == 1
