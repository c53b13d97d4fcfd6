"""Traces that --delay and --duration limit to a window."""
import signal
from collections import Counter

import pytest
from pytest import approx

from mpi_support import needs_mpi
from trace_support import arrows, calls, otf2_events, perfetto

ROOT = ".TAU application"


def edges(row):
    return float(row["start_seconds"]), float(row["start_seconds"]) + float(row["inclusive_seconds"])


@pytest.mark.parametrize("options, arguments, status", [
    ((), (), 0), (("--trace-ring=4", "--metrics=TIME,CPU_TIME"), (), 0), ((), ("kill",), -signal.SIGKILL)])
def test_calls_are_cut_at_the_edges(work, built, options, arguments, status):
    work.run("tarry", "run", "--delay", "1", "--duration=1.0", *options, built("trace/window.c"), *arguments,
             status=status)
    rows, said = calls(work)
    assert Counter((row["name"], row["whole"]) for row in rows) == {
        (ROOT, "false"): 2, ("outer", "false"): 1, ("across the start", "false"): 1, ("inside", "true"): 30000,
        ("across the end", "false"): 1, ("sleeper", "false"): 1, (ROOT, "true"): 1, ("inner thread", "true"): 1}
    spans = {row["name"]: edges(row) for row in rows}
    assert spans["outer"] == approx((1, 2), abs=1e-3) and spans["sleeper"] == approx((1, 2), abs=1e-3)
    assert (spans["across the start"][0], spans["across the end"][1]) == approx((1, 2), abs=1e-3)
    assert "from 1.00 s to 2.00 s" in said and "last part" not in said and "economy" not in said
    values = {event["name"] for event in perfetto(work, "--name", "outer") if event["ph"] == "C"}
    assert values & {"before", "inside", "after"} == {"inside"}
    profile = {row["name"]: row["calls"] for row in work.json("report", "--limit=0")["timers"]}
    assert {profile[name] for name in ("before", "inside", *(() if status else ("after",)))} == {30000}


@pytest.mark.parametrize("option, kept", [("--delay=1", {"inside", "after"}), ("--duration=2", {"before", "inside"})])
def test_one_edge(work, built, option, kept):
    work.run("tarry", "run", option, built("trace/window.c"))
    counts = Counter(row["name"] for row in calls(work)[0])
    assert {name for name, count in counts.items() if count == 30000} == kept


def test_a_run_that_ends_before_the_window(work, built):
    work.run("tarry", "run", "--delay=3600", built("trace/endings.c"), 10, 1, "exit")
    assert "has no event in its trace's window" in work.run("tarry", "waits", status=2).stderr
    assert work.exported().rows["step"].calls == 10


@pytest.mark.parametrize("value", ["-1", "soon", "1m", ".", "1e3", "1,5", "99999999999999999999"])
def test_a_bad_time(work, value):
    assert "seconds, such as" in work.run("tarry", "run", f"--delay={value}", "true", status=2).stderr


def run_with_a_late_rank(work, built, duration, how):
    """Rank 1 starts 0.3 s late, and so does its window."""
    run = f"exec tarry run --delay=2 --duration={duration} {built('trace/turns.c', mpi=True)} {how}"
    work.mpirun(1, "sh", "-c", run, ":", "-np", 1, "sh", "-c", f"sleep 0.3; {run}")


@needs_mpi
def test_windows_that_do_not_overlap(work, built):
    run_with_a_late_rank(work, built, 0.01, "receive")
    assert "no time in common" in work.run("tarry", "waits", status=2).stderr


@needs_mpi
@pytest.mark.parametrize("how, state", [("receive", "late sender"), ("barrier", "wait at barrier")])
def test_waits_are_those_of_the_time_that_all_ranks_cover(work, built, how, state):
    run_with_a_late_rank(work, built, 1, how)
    rows = calls(work)[0]
    starts, ends = zip(*(edges(row) for row in rows if row["name"] == ROOT and row["thread"] == "0"))
    start, end = max(starts), min(ends)
    assert 0 < end - start < 1

    result = work.json("waits")
    assert result["complete"] and result["seconds"] == approx(end - start, abs=1e-3)
    waits = [row for row in result["waits"] if row["rank"] == 1]
    assert {row["state"] for row in waits} == {state} and result["causes"][0]["name"] == "work"

    # The same from the calls: each of rank 1 that ends in that time waits until the last of rank 0 before its end.
    sent, waiting = ([edges(row) for row in rows if row["rank"] == rank and row["name"].startswith("MPI_")]
                     for rank in "01")
    lengths = [max(max(begun for begun, _ in sent if begun <= last) - max(first, start), 0)
               for first, last in waiting if start < last < end]
    assert sum(lengths[1:]) - 0.03 <= sum(row["seconds"] for row in waits) <= sum(lengths) + 1e-4
    assert all(message.sent <= message.received for message in arrows(perfetto(work)))
    kinds = Counter(type(event).__name__ for _, event in otf2_events(work))
    assert kinds["Enter"] == kinds["Leave"] and kinds["MpiCollectiveBegin"] == kinds["MpiCollectiveEnd"]
