"""Pipelines and `tarry frames`."""
import csv
import json
import math
import random
import signal
import subprocess
import time

import pytest

from records import calls_by_path, change_record
from support import ROOT

PIPELINE, STAGE = 0x400, 0x401


@pytest.fixture
def case(work, built):
    """Runs one case of stages.c, and returns the JSON of `tarry frames`."""
    def run(name, **options):
        work.run(built("pipelines/stages.c"), name, **options)
        return work.json("frames")
    return run


def frames_in(result, stage):
    return [event["frame"] for event in result["events"] if event["stage"] == stage]


def test_ring_holds_the_last_frames(work, case):
    result = case("ring")
    assert frames_in(result, "first") == list(range(92, 100))
    assert frames_in(result, "rare") == [95]
    assert frames_in(result, "last") == [92, 93, 94, 95, 96, 98, 99]
    assert [stage["devices"] for stage in result["stages"]] == ["", "DSP 0, DSP 1", ""]
    assert (result["pipelines"][0]["frames"], result["pipelines"][0]["overlap"]) == (8, 0)
    assert calls_by_path(work) == {"first": 100, "rare": 10, "last": 100}

    rows = list(csv.DictReader(work.run("tarry", "frames", "--csv").stdout.splitlines()))
    assert [(row["frame"], row["stage"], row["device_type"], row["device_id"]) for row in rows[:4]] == [
        ("92", "first", "", ""), ("92", "last", "DSP", "0"), ("93", "first", "", ""), ("93", "last", "DSP", "1")]
    assert len(rows) == 16

    chosen = work.json("frames", "--name", "r", "--group", "pipeline", "--sort", "name", "--reverse")
    assert [stage["stage"] for stage in chosen["stages"]] == ["rare", "first"] and len(chosen["events"]) == 9


def test_frame_that_was_given_up_holds_no_place(case):
    [stage] = case("given_up")["stages"]
    assert (stage["frames"], stage["open_frames"], stage["concurrency"]) == (1, 1, 1)


def test_frames_in_any_steps_fill_the_ring(case):
    assert frames_in(case("strided"), "only") == [2**64 - 1 - 16 * i for i in range(99, 83, -1)]


def test_limiting_stage_is_not_the_one_with_the_most_time(work, case):
    result = case("overlapped")
    wide, narrow = result["stages"]
    assert (wide["concurrency"], wide["overlap"], narrow["busy"]) == (4, pytest.approx(1), pytest.approx(1))
    assert result["pipelines"][0]["limiting_stage"] == "narrow"
    assert "Limiting stage: narrow" in work.run("tarry", "frames").stdout

    events = json.loads(work.run("tarry", "export", "--format", "perfetto").stdout)["traceEvents"]
    tracks = {event["name"]: event["tid"] for event in events if event.get("cat") == "frame"}
    assert sorted(tracks) == [f"frame {frame}" for frame in (0, 1, 2, 3, 9)]
    assert len(set(tracks.values())) == 5


def test_example_agrees_with_its_own_rows(work):
    work.run(work.build(ROOT / "examples/pipeline.c"))
    report = work.json("report")
    assert report["ranks"][0]["threads"] == report["run"]["threads"]
    result = work.json("frames")
    span = max(event["end"] for event in result["events"])
    assert result["pipelines"][0]["throughput"] == pytest.approx(64 / span)
    for stage in result["stages"]:
        assert frames_in(result, stage["stage"]) == list(range(36, 100))
        times = sorted(event["seconds"] for event in result["events"] if event["stage"] == stage["stage"])
        assert [stage["median"], stage["p99"], stage["worst"], stage["mean"]] == pytest.approx(
            [times[31], times[math.ceil(0.99 * 64) - 1], times[-1], sum(times) / 64], abs=2e-9)


def test_sigkill(work, case):
    result = case("killed", status=-signal.SIGKILL, env={"TARRY_STORAGE": "mapped"})
    assert [(stage["frames"], stage["open_frames"]) for stage in result["stages"]] == [(5, 0), (3, 1)]
    assert [(event["frame"], event["stage"]) for event in result["events"] if event["end"] is None] == [(3, "second")]
    assert "2 frames had not finished" in work.run("tarry", "frames").stdout


def test_no_kill_tears_a_frame(work, built):
    moments = random.Random(7)
    for _ in range(20):
        with work.start(built("pipelines/stages.c"), "endless", stdout=subprocess.PIPE,
                        env={"TARRY_STORAGE": "mapped"}) as process:
            process.stdout.readline()
            time.sleep(moments.random() / 500)
            process.kill()
        events = work.json("frames")["events"]
        frames = [event["frame"] for event in events]
        assert len(frames) >= 4 and frames == list(range(frames[0], frames[0] + len(frames)))
        assert all(event["device_type"] == ["even", "odd"][event["frame"] % 2] for event in events)
        assert all(a["start"] <= a["end"] <= b["start"] for a, b in zip(events, events[1:]))


def test_forked_child_has_its_own_ring(case):
    result = case("forked")
    assert [(event["context"], event["frame"]) for event in result["events"]] == [(0, 0), (0, 1), (1, 0)]
    assert (result["pipelines"][0]["frames"], result["pipelines"][0]["processes"]) == (3, 2)


def test_ranks(work, built):
    work.mpirun(2, built("pipelines/stages.c"), "ring")
    [pipeline] = work.json("frames")["pipelines"]
    assert (pipeline["frames"], pipeline["processes"], pipeline["overlap"]) == (16, 2, 0)
    assert {event["rank"] for event in work.json("frames", "--rank", "1")["events"]} == {1}


def test_limits_and_odd_names(work, built):
    assert "at most 1048576 frames" in work.run(built("pipelines/stages.c"), "limits").stderr
    assert "\033" not in work.run("tarry", "frames").stdout
    assert "'=1+1" in work.run("tarry", "frames", "--csv").stdout


@pytest.mark.parametrize("kind, offset, layout, value", [
    (PIPELINE, 8, "<I", 10**6), (PIPELINE, 12, "<I", 0), (PIPELINE, 4, "<I", STAGE), (STAGE, 8, "<I", 2),
    (STAGE, 12, "<I", 10**6), (STAGE, 24, "<Q", 1), (STAGE, 40, "<I", 10**6)])
def test_bad_records(work, built, kind, offset, layout, value):
    work.run(built("pipelines/stages.c"), "ring")
    path = change_record(work, kind, offset, layout, value)
    result = work.run("tarry", "frames", status=2)
    assert path.name in result.stderr and "has a bad" in result.stderr


def test_run_with_no_pipeline(work, built):
    work.run(built("flow/graphs.c"), "structure")
    assert "no pipeline" in work.run("tarry", "frames").stdout
    assert work.json("frames")["events"] == []


@pytest.mark.parametrize("frame_size", [None, 1, 1000, 2**17, 300001])
def test_compare_agrees_with_cmp(work, frame_size):
    chance = random.Random(frame_size)
    reference = chance.randbytes(700000)
    output = bytearray(reference)
    for position in [0, 2**17 - 1, 2**17, 699999, *range(5000, 5200), *chance.sample(range(700000), 30)]:
        output[position] = 255 - reference[position]
    (work.path / "a").write_bytes(output)
    (work.path / "b").write_bytes(reference)

    expected = {}
    for line in work.run("cmp", "-l", "a", "b", status=1).stdout.splitlines():
        position, a, b = line.split()
        frame, offset = divmod(int(position) - 1, frame_size or 700000)
        expected.setdefault(frame, []).append([offset, int(a, 8), int(b, 8)])
    result = work.json("frames", "--compare", "a", "b", *(["--frame-size", frame_size] if frame_size else []), status=1)
    assert [list(row.values()) for row in result["differences"]] == [
        [frame, len(differences), *first] for frame, differences in expected.items() for first in differences[:4]]
    assert (result["frames"], result["differing_frames"]) == (math.ceil(700000 / (frame_size or 700000)), len(expected))


def test_compare_sizes_and_errors(work):
    (work.path / "a").write_bytes(b"abcdef")
    (work.path / "b").write_bytes(b"abcdef" + bytes(300000))
    (work.path / "empty").touch()

    def compare(*arguments, status):
        return work.run("tarry", "frames", "--compare", *arguments, status=status)
    assert "the same: 2 frames, 6 bytes" in compare("a", "a", "--frame-size", "4", status=0).stdout
    assert "the same: 0 frames" in compare("empty", "empty", status=0).stdout
    assert "has 6 bytes and the reference 300,006" in compare("a", "b", status=1).stdout
    assert "missing: No such file" in compare("a", "missing", status=2).stderr
    assert "Is a directory" in compare(".", "a", status=2).stderr
    assert "two files" in compare("a", status=2).stderr
    assert "--frame-size" in compare("a", "b", "--frame-size", "0", status=2).stderr
    assert "--compare" in work.run("tarry", "frames", "a", "b", status=2).stderr
