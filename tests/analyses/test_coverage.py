"""Endings, stale data and pauses, in native files with chosen times."""
import signal
import time

import pytest
from made_profiles import (ABORTED, EXITED, LONG_AGO_NS, QUIT, REPLACED, RUNNING, SIGNALLED, VANISHED, ticks,
                           write_image)

BARRIER, RECV = "MPI_Barrier()", "MPI_Recv()"


def text(work, *arguments, **options):
    return " ".join(work.run("tarry", *arguments, **options).stdout.split())


def costly(report):
    return {finding["kind"]: finding for finding in report["findings"] if finding["seconds"]}


@pytest.mark.parametrize("ending, status, kind, words", [
    (SIGNALLED, signal.SIGKILL, "killed", "rank 0 killed without notice (SIGKILL, as when memory runs out) in solve"),
    (QUIT, 0, "finished", "finished normally"),
    (QUIT, 3, "exited", "rank 0 called _exit with status 3 in solve"),
    (VANISHED, 0, "vanished", "rank 0 ended (nobody saw how) in solve"),
    (RUNNING, 0, "killed", "; last seen in solve, for 2.00 s; that data may be up to 11.0 s older than the end")])
def test_each_ending_is_called_what_it_is(work, ending, status, kind, words):
    write_image(work.path, 0, 1, {}, ending, status, open_call=("solve", 2))
    report = work.json("report")
    assert report["run"]["ending"] == work.json("runs")["runs"][0]["state"] == kind
    assert report["endings"][0]["stale"] == (ending == RUNNING)
    assert ("unfinished" in [note["kind"] for note in report["trust"]["notes"]]) == (kind != "finished")
    assert words in text(work, "report")
    assert ("killed" in text(work, "report") + text(work, "top")) == (kind == "killed")


def write_crash(folder, shares, seen, skews=(0, 0, 0)):
    """Rank 1 aborts after 10 s. Each rank computes for its share of the seconds that its data covers."""
    for rank, (share, seconds, skew) in enumerate(zip(shares, seen, skews)):
        timers = {"MPI_Init()": 1, "force": share * seconds, BARRIER: (1 - share) * seconds}
        write_image(folder, rank, 3, timers, ABORTED if rank == 1 else RUNNING, start_ns=LONG_AGO_NS + ticks(skew))


@pytest.mark.parametrize("skews", [(0, 0, 0), (7, 0, -20)])
@pytest.mark.parametrize("seen", [(3, 10, 3), (9, 10, 0.01), (9, 10, 9)])
def test_older_data_is_no_imbalance(work, seen, skews):
    write_crash(work.path, (0.95, 0.95, 0.95), seen, skews)
    report = work.json("report")
    assert (report["findings"], report["efficiency"], report["run"]["comparable"]) == ([], None, False)
    assert [rank["lag_seconds"] for rank in report["ranks"]] == pytest.approx([10 - seconds for seconds in seen])
    assert report["endings"][1]["lag_seconds"] == pytest.approx(10 - min(seen))
    assert "older than the newest" in report["endings"][1]["text"]
    for command in ["report"], ["report", "--brief"], ["tree"], ["mpi"]:
        said = text(work, *command)
        assert "the data of ranks 0, 2 lacks up to" in said and "efficiency" not in said and "stands out" not in said
    work.run("tarry", "html", "-o", "page.html")
    assert "cannot be compared" in (work.path / "page.html").read_text()


def test_a_rank_that_waited_for_unseen_work_has_no_slow_collectives(work):
    write_crash(work.path, (1, 0.4, 1), (3, 10, 3))
    assert not costly(work.json("report"))


def test_imbalance_that_no_gap_can_explain_is_shown(work):
    write_crash(work.path, (0.25, 1, 0.25), (8, 10, 8))
    finding = costly(work.json("report"))["imbalance"]
    assert (finding["ranks"], finding["name"]) == ("1", "force")
    assert finding["seconds"] == pytest.approx(10 - (4 + 10 + 4) / 3)  # as if they had computed all through the gap
    assert "100% of the time that its data covers, the others for 25%" in finding["text"]


def test_a_slight_lag_changes_nothing(work):
    write_crash(work.path, (0.5, 1, 0.5), (9.9, 10, 9.9))
    assert work.json("report")["efficiency"]["load_balance"] == pytest.approx((4.95 + 10 + 4.95) / 30)


def write_waits(folder, waits, alive=False):
    """Ranks 0 and 1, each (seconds of data, seconds in a receive from the other). Their clocks are 9 s apart."""
    for rank, (seen, waited) in enumerate(waits):
        end_ns = (time.time_ns() if alive else LONG_AGO_NS) - ticks(9 * rank)
        write_image(folder, rank, 2, {"force": seen - waited}, RUNNING, open_call=(RECV, waited) if waited else None,
                    peer=1 - rank, start_ns=end_ns - ticks(seen))


@pytest.mark.parametrize("waits, hangs", [([(20, 4), (12, 3)], False), ([(60, 50), (58, 48)], True)])
def test_a_hang_takes_calls_that_were_open_at_once(work, waits, hangs):
    write_waits(work.path, waits)
    assert ("hang" in costly(work.json("report"))) == hangs


@pytest.mark.parametrize("waits, kind", [([(20, 4), (12, 3)], None), ([(20, 0.01), (20, 0.01)], None),
                                         ([(20, 4), (12, 0)], None), ([(12, 3), (20, 0)], None),
                                         ([(60, 50), (52, 42)], "deadlock"), ([(60, 50), (52, 0)], "straggler")])
def test_top_allows_for_hosts_that_write_at_different_moments(work, waits, kind):
    write_waits(work.path, waits, alive=True)
    top = work.json("top", "--interval", 0)
    assert top["alive"] and (top["hang"] or {}).get("kind") == kind
    newest = max(seen for seen, _ in waits)
    lags = [newest - seen for seen, _ in waits]
    assert [rank["lag_seconds"] for rank in top["ranks"]] == pytest.approx(lags, abs=1e-5)


def test_diff_does_not_judge_stale_data(work):
    for rank in range(3):
        write_image(work.path / "old", rank, 3, {"MPI_Init()": 1, "force": 10})
    write_crash(work.path / "new", (1, 1, 1), (3, 10, 3))
    for sides in ("old", "new"), ("new", "old"):
        diff = work.json("diff", *sides, "--fail-above", 5, status=2)
        assert {row["verdict"] for row in [diff["run"], *diff["timers"], *diff["paths"]]} == {None}
        assert "Nothing is judged" in text(work, "diff", *sides)


def test_a_pause_is_always_shown(work):
    for rank in range(3):
        write_image(work.path, rank, 3, {"force": 4}, untimed=2 + rank, pause=(0.5, 2 + rank, 0))
    sentence = "Measuring was off on ranks 0-2 for 2.00 s to 4.00 s, from 500 ms after the start."
    for command in ["report"], ["report", "--brief"], ["tree"], ["mpi"], ["top"]:
        assert sentence in text(work, *command)
    assert sentence in work.run("tarry", "report", "--csv").stderr
    assert sentence in work.run("tarry", "export", "--format", "folded").stderr
    work.run("tarry", "html", "-o", "page.html")
    assert sentence in (work.path / "page.html").read_text()
    assert "Measuring was off" in text(work, "diff", ".", ".")
    assert "In the part that was measured, nothing stands out." in text(work, "report")
    report = work.json("report")
    assert [rank["useful_seconds"] for rank in report["ranks"]] == pytest.approx([4] * 3)
    assert report["efficiency"]["parallel"] == pytest.approx(1) and report["pauses"]["paused_ranks"] == "0-2"


@pytest.mark.parametrize("holder", [None, "main"])
def test_the_measured_part_gets_its_findings(work, holder):
    for rank, force in enumerate((1, 4, 1)):
        paused = 20 if rank == 1 else 10
        timers = {**({holder: paused} if holder else {}), "force": force, BARRIER: 4 - force}
        write_image(work.path, rank, 3, timers, untimed=0 if holder else paused, pause=(0, paused, 0))
    report = work.json("report")
    finding = costly(report)["imbalance"]
    assert (finding["name"], finding["seconds"], finding["share"]) == ("force", pytest.approx(2), pytest.approx(0.5))
    assert "The hottest code is `force`" in text(work, "report", "--brief")


def test_a_rank_that_a_signal_paused_is_not_idle(work):
    write_image(work.path, 0, 2, {"force": 10})
    write_image(work.path, 1, 2, {"force": 2}, untimed=8, pause=(2, None, 1))
    report = work.json("report")
    assert (report["findings"], report["efficiency"]) == ([], None)
    assert report["pauses"]["text"] == ("Measuring was off on rank 1 for 8.00 s, from 2.00 s after the start "
                                        "to the end; SIGUSR2 turned it off.")


def test_nothing_is_said_of_a_run_that_was_never_measured(work):
    write_image(work.path, 0, 1, {}, untimed=5, pause=(0, None, 0))
    assert "nothing can be said" in text(work, "report", "--brief")


@pytest.mark.parametrize("processes, kind, wall", [
    ([(0, 1, EXITED, 1), (1, 2, EXITED, 0)], "finished", 3),  # a script goes on after a failure
    ([(0, 1, EXITED, 0), (2, 2, EXITED, 4)], "exited", 4),
    ([(0, 1, SIGNALLED, signal.SIGKILL), (0.99, 2, EXITED, 0)], "killed", 2.99),
    ([(1, 1, SIGNALLED, signal.SIGTERM), (0, 3, EXITED, 0)], "finished", 3),  # the parent is sampled last
    ([(0, 3, REPLACED, 0), (1, 1, EXITED, 57)], "replaced", 3),
    ([(0, 3, REPLACED, 0), (1, 1, EXITED, 0), (3, 0.001, EXITED, 49, 100)], "exited", 3.001)])
def test_which_process_gives_the_ending(work, processes, kind, wall):
    for context, (start, seconds, ending, status, *pid) in enumerate(processes):
        write_image(work.path, 0, 1, {"work": seconds}, ending, status, start_ns=LONG_AGO_NS + ticks(start),
                    context=context, pid=(pid or [None])[0])
    run = work.json("report")["run"]
    assert (run["ending"], run["processes"]) == (kind, len(processes))
    assert work.json("runs")["runs"][0]["state"] == kind
    assert [run["wall_seconds"], work.json("top")["seconds"]] == pytest.approx([wall] * 2, abs=1e-5)
