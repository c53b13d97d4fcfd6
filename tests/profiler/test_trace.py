"""Recording a trace: that it agrees with the profile, and survives what the profile survives."""
import resource
import shutil
import signal
from collections import Counter, defaultdict

import pytest
from pytest import approx

from support import Workspace
from trace_support import TRACE, arrows, calls, otf2_events, perfetto, tau_names


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("endings")).build("trace/endings.c")


def count(rows, *columns):
    return Counter(tuple(row[name] for name in columns) if len(columns) > 1 else row[columns[0]] for row in rows)


def flat_profiles(rows):
    """By thread and name: calls, child calls, exclusive and inclusive microseconds."""
    profiles = defaultdict(lambda: defaultdict(lambda: [0, 0, 0, 0]))
    stack, running = [], Counter()
    for row in reversed(rows):  # so each call comes before those that it holds
        for name in stack[int(row["depth"]):]:
            running[name] -= 1
        del stack[int(row["depth"]):]
        profile = profiles[row["thread"]]
        totals = profile[row["name"]]
        totals[0] += 1
        totals[2] += float(row["exclusive_seconds"]) * 1e6
        totals[3] += 0 if running[row["name"]] else float(row["inclusive_seconds"]) * 1e6
        if stack:
            profile[stack[-1]][1] += 1
        stack.append(row["name"])
        running[row["name"]] += 1
    return profiles


@pytest.mark.parametrize("seed, storage", [(1, "mapped"), (2, "snapshots")])
def test_a_profile_computed_from_the_trace_equals_the_profile(work, seed, storage):
    work.run(work.build("trace/random_calls.c"), seed, env={**TRACE, "TARRY_STORAGE": storage})
    rows, said = calls(work)
    assert said == "" and count(rows, "whole").keys() == {"true"}
    profiles = flat_profiles(rows)
    assert profiles.keys() == {"0", "1", "2"}
    values = defaultdict(list)
    for event in perfetto(work, "--name", "no timer"):
        if event["ph"] == "C":
            values[str(event.get("id", 0))].append(event["args"]["value"])
    for thread, computed in profiles.items():
        written = work.profile(f"profile.0.0.{thread}")
        assert {name: totals[:2] for name, totals in computed.items()} == \
            {name: [row.calls, row.subrs] for name, row in written.rows.items() if row.calls}
        timers = work.json("report", "--thread", thread, "--limit", "0")["timers"]  # the text has whole microseconds
        assert len(timers) == len(computed)
        for timer in timers:
            number, children, *times = computed[timer["name"]]
            assert times == approx([timer["mean_seconds"] * 1e6, timer["inclusive_mean_seconds"] * 1e6],
                                   rel=1e-9, abs=0.001 * (number + children + 1))
        mine, event = values[thread], written.events["value"]
        assert (len(mine), max(mine), min(mine), sum(mine) / len(mine)) == approx(event[:4])


def test_size_and_flushes(work, endings):
    work.run(endings, 100000, 1, "exit", env=TRACE)
    size = sum(path.stat().st_size for path in work.path.glob("tarry-data/*.trace"))
    assert size / 200000 < 6
    flushes = [event for event in perfetto(work, "--name", "outer") if event["name"] == "trace flush"]
    assert len(flushes) >= size // 65536 and all(event["dur"] > 0 for event in flushes)


@pytest.mark.parametrize("how, status, storage", [
    ("kill", -signal.SIGKILL, "mapped"), ("abort", -signal.SIGABRT, "mapped"), ("abort", -signal.SIGABRT, "snapshots")])
def test_a_crash_loses_no_event(work, endings, how, status, storage):
    work.run(endings, 30000, 2, how, env={**TRACE, "TARRY_STORAGE": storage}, status=status)
    rows, said = calls(work)
    assert count(rows, "name", "whole") == {("step", "true"): 30000, ("outer", "false"): 2,
                                            (".TAU application", "false"): 1}
    assert said == ""


def test_a_kill_between_snapshots_keeps_what_reached_the_file(work, endings):
    work.run(endings, 50000, 1, "kill", env={**TRACE, "TARRY_STORAGE": "snapshots"}, status=-signal.SIGKILL)
    assert 50000 - 11000 < count(calls(work)[0], "depth")["2"] <= 50000


@pytest.mark.parametrize("how, status", [("exit", 0), ("kill", -signal.SIGKILL)])
def test_a_ring_keeps_the_end(work, endings, how, status):
    work.run(endings, 600000, 2, how, env={**TRACE, "TARRY_TRACE_RING": "1"}, status=status)
    assert sum(path.stat().st_size for path in work.path.glob("tarry-data/*.trace")) < 1.01 * 2 ** 20
    result = work.json("waits")
    kept = 600000 - result["untraced_calls"]
    assert 2 ** 20 / 12 < kept < 2 ** 20 / 6 and "only its last part" in result["warnings"][0]
    assert result["event_count"] - 2 * kept in (6, 7)  # the open calls, and perhaps half a call
    assert count(calls(work, "--name", "outer")[0], "depth", "whole") == {("1", "false"): 1, ("2", "false"): 1}


def test_a_ring_that_begins_deeper_than_a_chunk_lists(work, endings):
    work.run(endings, 400000, 300, "unwind", env={**TRACE, "TARRY_TRACE_RING": "1"})
    rows, _ = calls(work, "--name", "outer", "--name", "after")
    assert count(rows, "name") == {"outer": 255, "after": 1} and rows[-1]["depth"] == "1"


def test_a_child_has_a_trace_of_its_own(work, endings):
    work.run(endings, 20000, 1, "fork", env=TRACE)
    assert count(calls(work, "--name", "step")[0], "context") == {"0": 20000, "1": 40000}


def test_short_threads_share_a_buffer(work, endings):
    work.run(endings, 0, 1, "threads", env={**TRACE, "TAU_PROFILE_FORMAT": "none"})
    assert count(calls(work, "--name", "step")[0], "thread") == {str(thread): 3 for thread in range(1, 501)}
    assert max(path.stat().st_size for path in work.path.glob("tarry-data/*.tarry")) < 500 * 65536 / 8


def test_a_thread_that_outlives_main(work, endings):
    work.run(endings, 0, 1, "outlive", env={**TRACE, "TARRY_TRACE_RING": "1"})
    result = work.json("waits")
    assert result["complete"] and result["event_count"] > 2000


def test_timers_in_signal_handlers_garble_nothing(work, endings):
    work.run(endings, 100000, 1, "signals", env=TRACE)
    assert work.json("waits")["complete"]
    assert len(calls(work, "--name", "step")[0]) == 100000


def check_trace_ended(work, result, cause, folder="."):
    assert result.stdout == "errno kept\n"
    assert result.stderr.count("\n") == 1 and "the trace in" in result.stderr and cause in result.stderr
    assert work.profile(f"{folder}/profile.0.0.0").rows["step"].calls == 1000000
    result = work.json("waits", folder)
    assert result["complete"] and cause in result["warnings"][0]
    assert result["event_count"] > 100000 and result["untraced_calls"] > 100000


def test_a_limit_on_file_size_ends_only_the_trace(work, endings):
    result = work.run(endings, 1000000, 1, "exit", env=TRACE,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000000, 1000000)))
    check_trace_ended(work, result, "File too large")


def test_a_full_disk_leaves_room_for_the_profile(work, endings):
    (work.path / "disk").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=6m none disk && "$@"', "sh"]
    if work.run(*mount, "true", status=None).returncode:
        pytest.skip("cannot mount a file system")
    result = work.run(*mount, "sh", "-c", '"$0" 1000000 1 exit && cp -r disk copy', endings,
                      env={**TRACE, "PROFILEDIR": "disk"})
    check_trace_ended(work, result, "No space left on device", "copy")


def test_a_folder_that_cannot_be_made(work, endings):
    (work.path / "file").touch()
    result = work.run(endings, 10, 1, "exit", env={**TRACE, "TRACEDIR": "file/traces"})
    assert result.stderr.count("\n") == 1 and work.profile().rows["step"].calls == 10
    assert "could not be written: Not a directory" in work.run("tarry", "waits", status=2).stderr


@pytest.mark.parametrize("how, status", [("exit", 0), ("kill", -signal.SIGKILL)])
def test_either_folder_will_do(work, endings, how, status):
    work.run(endings, 20000, 1, how, env={**TRACE, "PROFILEDIR": "profiles", "TRACEDIR": "deep/traces"}, status=status)
    assert not list(work.path.glob("profiles/**/*.trace"))
    work.run("tarry", "merge", "-o", "run.archive", "profiles")
    for place in "profiles", "deep/traces":
        assert len(calls(work, "--name", "step", place)[0]) == 20000
    if how == "exit":
        shutil.rmtree(work.path / "profiles")
        (work.path / "deep/traces").rename(work.path / "moved")
        assert len(calls(work, "--name", "step", "moved")[0]) == 20000
    shutil.rmtree(work.path / "deep")
    assert len(calls(work, "--name", "step", "run.archive")[0]) == 20000


def test_a_run_without_a_trace(work, endings):
    work.run(endings, 1, 1, "exit")
    assert not list(work.path.glob("**/*.trace"))
    for command in ["waits"], ["export", "--format", "perfetto"], ["export", "--format", "otf2", "-o", "out"]:
        assert "has no trace; record one with" in work.run("tarry", *command, status=2).stderr
    assert not (work.path / "out").exists()


def test_calls_in_economy_mode_are_counted_as_left_out(work):
    program = work.build("trace/hot_function.c", "-finstrument-functions")
    work.run(program, env={**TRACE, "TAU_THROTTLE_NUMCALLS": "1000"})
    rows, said = calls(work, "--name", "tiny")
    assert 1000 <= len(rows) < 300000 and f"leaves out {300000 - len(rows):,} calls" in said


def test_counters(work):
    work.run(work.build("trace/counted.c", "-lsde"), env={**TRACE, "TAU_METRICS": "TIME,sde:::test::items"})
    readings = [event["args"]["value"] for event in perfetto(work) if event["name"] == "sde:::test::items"]
    assert readings[:6] == [0, 5, 5, 10, 10, 15]
    assert [event.value for _, event in otf2_events(work) if hasattr(event, "metric")] == readings


def test_tracing_on_with_an_own_transport(work):
    work.run(work.build("trace/own_transport.cpp", "-DTRACING_ON"))
    (message,) = arrows(perfetto(work))
    assert message[:4] == (0, 1, 5, 1) and message.sent <= message.received
    halves = [(type(event).__name__, event.time) for _, event in otf2_events(work) if hasattr(event, "msg_tag")]
    assert [kind for kind, _ in halves] == ["MpiSend", "MpiRecv"]
    assert any(name.startswith("send") for name in tau_names(work.path / "events.0.edf").values())
