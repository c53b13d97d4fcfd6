"""Counts, times, groups, events and settings of the runtime."""
import math
import os
import xml.etree.ElementTree

import pytest

ROOT_TIMER = ".TAU application"


@pytest.fixture
def timers(built):
    return built("runtime/timers.c")


def within(row_time, least, program_output):
    """Between the program's sleeps and its own clock, in microseconds."""
    return least * 0.99 <= row_time <= float(program_output.stdout) * 1.01 + 2


def test_nested_and_recursive_timers(work, timers):
    result = work.run(timers, "nested")
    rows = work.profile().rows
    assert {name: (row.calls, row.subrs) for name, row in rows.items()} == {
        ROOT_TIMER: (1, 1), "outer": (1, 8), "descend": (5, 4), "leaf": (7, 0)}
    assert within(rows["outer"].incl, 40000, result)
    assert rows["descend"].incl == pytest.approx(rows["descend"].excl, abs=1) and rows["descend"].incl >= 19800
    assert sum(row.excl for row in rows.values()) == pytest.approx(rows[ROOT_TIMER].incl, abs=3)


def test_flat_totals_stay_exact_past_the_depth_limit(work, timers):
    result = work.run(timers, "deep", env={"TAU_METRICS": "TIME,LOGICAL_CLOCK"})
    rows = work.profile("MULTI__TIME/profile.0.0.0").rows
    assert [(rows[name].calls, rows[name].subrs) for name in ("even", "odd", "descend")] == [
        (50000, 50000), (50000, 50000), (3, 2)]
    assert all(within(rows[name].incl, 20000, result) for name in ("even", "odd", "descend"))
    readings = work.profile("MULTI__LOGICAL_CLOCK/profile.0.0.0").rows
    assert [readings[name].incl for name in ("even", "odd", "descend")] == [2 * 100003 - 1, 2 * 100002 - 1, 5]


def test_a_million_timers(work, timers):
    work.run(timers, "million")
    lines = (work.path / "profile.0.0.0").read_text().splitlines()
    assert lines[0].split()[0] == "1000001"
    assert lines[-2].startswith('"t999999" 2 0 ')


def test_any_byte_in_a_name_leaves_the_file_readable(work, timers):
    work.run(timers, "any_bytes")
    profile = work.profile()
    assert sorted(name[:3] for name in profile.rows if name[0].isdigit()) == [f"{n:03}" for n in range(256)]
    assert sorted(event.mean for event in profile.events.values()) == list(range(256))
    assert (profile.rows["(null)"].calls, profile.rows["a -> b"].calls) == (2, 3)
    heading = (work.path / "profile.0.0.0").read_bytes().split(b"\n")[1]
    pairs = xml.etree.ElementTree.fromstring(heading.split(b" # ")[1])
    assert {pair[0].text: pair[1].text for pair in pairs}["038&"] == "038&"


def test_overlap_and_stray_stops_warn_once_and_keep_sane_times(work, timers):
    result = work.run(timers, "overlap")
    assert ['"second"' in line or '"never"' in line for line in result.stderr.splitlines()] == [True, True]
    rows = work.profile().rows
    assert (rows["first"].calls, rows["second"].calls) == (5, 5) and "never" not in rows
    assert within(rows["second"].incl, 20000, result)


def test_a_timer_that_longjmp_abandons_ends_with_its_caller(work, timers):
    result = work.run(timers, "long_jump", env={"TAU_CALLPATH": "1"})
    rows = work.profile().rows
    assert rows["outer => abandoned"].calls == 300 and within(rows["abandoned"].incl, 0, result)


@pytest.mark.parametrize("choice, expected", [
    ("i+f", "TAU_IO TAU_FIELD"), ("ff+m", "TAU_FFT TAU_MESSAGE"), ("mesh+1", "TAU_MESHES TAU_USER1"),
    ("u", "TAU_USER"), ("IO+field+solver", "TAU_IO TAU_FIELD solver"), ("TAU_FFT", "TAU_FFT")])
def test_profile_argument_chooses_groups(work, timers, choice, expected):
    work.run(timers, "groups", "--profile", choice)
    assert set(work.profile().rows) == {ROOT_TIMER, *expected.split()}


def test_groups_switch_while_timers_run(work, timers):
    assert work.run(timers, "switched").stderr == ""
    assert {name: row.calls for name, row in work.profile().rows.items()} == {ROOT_TIMER: 1, "io": 2}
    assert work.run(timers, "switched_by_another_thread").stderr == ""


def test_events(work, timers):
    assert "not a number" in work.run(timers, "events").stderr
    events = work.profile().events
    assert events["offset"] == (1000, 1e6 + 1, 1e6 - 1, 1e6, 1000 * (10 ** 12 + 1))
    assert [events[name].mean for name in ("here", "here : a", "here : a => b")] == [6, 7, 5]


def test_dump_and_reset(work, timers):
    result = work.run(timers, "reset")
    early, late = work.profile("early.0.0.0"), work.profile()
    assert (early.rows["child"].calls, early.rows["open"].calls) == (2, 1) and early.rows["open"].incl >= 29700
    assert {name: row.calls for name, row in late.rows.items()} == {ROOT_TIMER: 1, "open": 1, "child": 5}
    assert within(late.rows["open"].incl, 0, result) and late.events["event"] == (1, 1, 1, 1, 1)


def test_a_frozen_tree_gains_no_paths(work, timers):
    work.run(timers, "frozen", env={"TAU_CALLPATH": "on"})
    assert {name: (row.calls, row.subrs) for name, row in work.profile().rows.items()} == {
        ROOT_TIMER: (1, 5), "a": (1, 5), f"{ROOT_TIMER} => a": (1, 5), "b": (6, 0), "a => b": (2, 0), "c": (3, 0)}


def test_threads_need_no_registration_and_have_no_limit(work, timers):
    work.run(timers, "many_threads", env={"TAU_RECYCLE_THREADS": "0"})
    assert [work.profile(f"profile.0.0.{thread}").rows["task"].calls for thread in range(1, 1501)] == [3] * 1500


def test_threads_that_have_ended_leave_their_profiles_to_later_ones(work, timers):
    work.run(timers, "many_threads")
    rows = [work.profile(path.name).rows for path in work.path.glob("profile.*") if path.name != "profile.0.0.0"]
    assert 128 < len(rows) < 300
    assert sum(row["task"].calls for row in rows) == 3 * 1500
    assert sum(row[".TAU application"].calls for row in rows) == 1500


def test_an_earlier_runs_extra_files_move_aside(work, timers):
    work.run(timers, "nested", env={"TAU_SET_NODE": "3"})
    work.run(timers, "nested", env={"TAU_METRICS": "TIME:CPU_TIME"})
    os.utime(work.path / "MULTI__TIME/profile.0.0.0", (0, 0))
    os.utime(work.path / "MULTI__CPU_TIME/profile.0.0.0", (0, 0))
    work.run(timers, "overlap")
    assert [path.name for path in work.path.rglob("profile.*")] == ["profile.0.0.0"]
    assert len(list(work.path.rglob("old-profile.*"))) == 3


def test_placement_comes_from_hwloc(work, timers):
    cpus = sorted(os.sched_getaffinity(0))
    size = 2 ** math.ceil(math.log2(cpus[-1] + 1))
    work.run(timers, "placed", env={"HWLOC_SYNTHETIC": f"pack:{size} numa:1 core:1 pu:1"})
    process, thread = work.profile().metadata, work.profile("profile.0.0.1").metadata
    assert process["Hostname"] == os.uname().nodename and process["Host Cores"] == str(size)
    places = ("Packages", "NUMA Nodes", "Cores")
    assert {process[f"{place} Allowed List"] for place in places} == {process["CPUs Allowed List"]}
    if len(cpus) > 1:
        assert {thread[f"Thread 1 {place} Allowed List"] for place in places} == {str(cpus[0])}


@pytest.mark.parametrize("env, complaint", [
    ({"TAU_CALLPATH": "maybe"}, "TAU_CALLPATH=maybe is ignored: expected on or off"),
    ({"TAU_CALLPATH_DEPTH": "-3"}, "expected a whole number"),
    ({"TAU_CALPATH": "1"}, "did you mean TAU_CALLPATH?"),
    ({"TARRY_TRACE": "1"}, "did you mean TAU_TRACE?"),
    ({"TAU_COMPENSATE": "1"}, "TAU_COMPENSATE has no effect"),
    ({"TAU_CONF": "absent.conf"}, "cannot read absent.conf")])
def test_a_bad_setting_gets_one_line(work, timers, env, complaint):
    lines = work.run(timers, "frozen", env=env).stderr.splitlines()
    assert len(lines) == 1 and complaint in lines[0]
    assert work.profile().rows["b"].calls == 6


@pytest.mark.parametrize("text", [
    b"TAU_CALLPATH=1\nPROFILEDIR=my out\n",
    b"\xef\xbb\xbf# settings\r\n\r\n  tau_callpath = Yes  # paths\r\nexport PROFILEDIR=\"my out\""])
def test_tau_conf_beats_the_environment(work, timers, text):
    (work.path / "tau.conf").write_bytes(text)
    assert work.run(timers, "frozen", env={"TAU_CALLPATH": "0"}).stderr == ""
    assert work.profile("my out/profile.0.0.0").rows["a => b"].calls == 2


def test_a_bad_line_of_tau_conf_is_named(work, timers):
    (work.path / "tau.conf").write_text("# fine\nTAU_CALLPATH\n")
    assert "tau.conf:2: " in work.run(timers, "frozen").stderr


def test_metadata_holds_the_users_pairs_and_no_secrets(work, timers):
    work.run(timers, "frozen", env={"TAU_METADATA": "<case=melt:size=32>", "API_TOKEN": "hunter2"})
    assert (work.profile().metadata["case"], work.profile().metadata["size"]) == ("melt", "32")
    assert not any(b"hunter2" in path.read_bytes() for path in work.path.rglob("*") if path.is_file())


@pytest.mark.parametrize("env, kinds", [({"TAU_PROFILE": "0"}, []), ({"TAU_PROFILE_FORMAT": "none"}, [".tarry"])])
def test_output_can_be_left_out(work, timers, env, kinds):
    work.run(timers, "frozen", env=env)
    assert [path.suffix for path in work.path.rglob("*") if path.is_file()] == kinds
