"""Compiler-instrumented functions, and economy mode."""
import re

import pytest

from records import calls_by_path
from support import PROGRAMS

ESTIMATED = "TARRY_ESTIMATED"


@pytest.fixture
def functions(built):
    return built("runtime/functions.c", "-finstrument-functions")


def by_function(work, name="profile.0.0.0"):
    return {name.split(" [{")[0]: row for name, row in work.profile(name).rows.items()}


def test_hot_short_functions_keep_exact_counts_and_fit_their_parent(work, functions):
    work.run(functions, "periodic")
    rows = by_function(work)
    assert (rows["light"].calls, rows["heavy"].calls, rows["periodic_work"].subrs) == (1e6, 1e6, 2e6)
    assert [ESTIMATED in rows[name].group for name in ("light", "heavy", "periodic_work")] == [True, True, False]
    assert rows["light"].incl + rows["heavy"].incl <= rows["periodic_work"].incl + 1
    # They do 1 and 3 parts of the work. The benchmark holds this to 3 points, on a quiet machine.
    assert 0.1 < rows["light"].incl / rows["periodic_work"].incl < 0.4


def test_a_function_that_turns_slow_late_is_caught(work, functions):
    slow_time = float(work.run(functions, "turns_slow").stdout)
    rows = by_function(work)
    assert ESTIMATED in rows["moody"].group and 0.9 * slow_time <= rows["moody"].incl <= rows["turns_slow"].incl


@pytest.mark.parametrize("case, name, env, estimated", [
    ("by_hand", "by hand", {}, False), ("by_hand", "by hand", {"TAU_THROTTLE": "1"}, True),
    ("by_hand", "by hand", {"TAU_THROTTLE": "1", "TAU_THROTTLE_NUMCALLS": "3000000"}, False),
    ("turns_slow", "moody", {"TAU_THROTTLE": "0"}, False),
    ("turns_slow", "moody", {"TAU_THROTTLE_PERCALL": "0"}, False),
    ("turns_slow", "moody", {"TAU_METRICS": "LOGICAL_CLOCK"}, False)])
def test_where_economy_mode_applies(work, functions, case, name, env, estimated):
    work.run(functions, case, env=env)
    assert (ESTIMATED in by_function(work)[name].group) == estimated


def test_timers_started_in_functions_and_long_jumps(work, functions):
    assert work.run(functions, "wrapped_timer").stderr == ""
    rows = by_function(work)
    assert (rows["phase"].calls, rows["phase"].subrs) == (1, 2) and rows["phase"].incl >= 19800
    assert (rows["jump"].calls, rows["catch_jump"].calls, rows["wrapped_timer"].subrs) == (200, 200, 202)


def test_each_coroutine_has_its_own_calls_and_time(work, built):
    result = work.run(built("runtime/coroutines.c", "-finstrument-functions"))
    slow, fast = map(float, result.stdout.split())
    rows = by_function(work)
    assert result.stderr == "" and rows["main"].incl >= 0.99 * (slow + fast)
    assert rows["slow_step"].excl >= 0.99 * slow and 0.99 * fast <= rows["fast_step"].excl
    assert rows["fast"].incl <= rows["main"].incl - 0.99 * slow
    assert {re.sub(r" \[.*?\]", "", path): count for path, count in calls_by_path(work).items()} == {
        "main": 1, "main/slow": 1, "main/slow/slow_step": 10, "main/fast": 1, "main/fast/fast_step": 10}


def test_switches_that_cannot_be_followed_get_one_warning(work, built):
    said = work.run(built("runtime/coroutines.c", "-finstrument-functions"), "unseen").stderr
    assert said.count("\n") == 1 and "calls overlap" in said


def test_a_coroutine_that_yields_in_a_region_gets_one_warning(work, built):
    said = work.run(built("runtime/coroutines.c", "-DWITH_REGION")).stderr
    assert said.count("\n") == 1 and "calls may overlap" in said


def test_libraries_that_take_each_others_place_keep_their_names(work, functions):
    first, second = (work.build("runtime/library.c", "-finstrument-functions", "-shared", "-fPIC", f"-DINNER={name}",
                                output=f"lib{name}.so") for name in ("first", "other"))
    work.run(functions, "libraries", first, second, first)
    rows = work.profile().rows
    place = f"[{{{PROGRAMS / 'runtime/library.c'}}} {{7,0}}]"
    assert (rows[f"first {place}"].calls, rows[f"other {place}"].calls) == (2, 1)


def test_an_instrumented_library_in_a_plain_program(work):
    work.run("tau_cc.sh", "-shared", "-fPIC", PROGRAMS / "runtime/library.c", "-o", "libinner.so")
    work.run("/usr/bin/python3", "-c", "import ctypes; ctypes.CDLL('./libinner.so').entry()")
    assert {name: row.calls for name, row in by_function(work).items()} == {
        ".TAU application": 1, "entry": 1, "inner": 1}


def test_a_selection_file_leaves_functions_out(work, functions):
    (work.path / "select").write_text("BEGIN_EXCLUDE_LIST\nvoid begin_phase(void)\nend_#\nEND_EXCLUDE_LIST\n")
    work.run(functions, "wrapped_timer", env={"TAU_SELECT_FILE": "select"})
    assert set(by_function(work)) == {".TAU application", "wrapped_timer", "phase", "light", "jump", "catch_jump"}
