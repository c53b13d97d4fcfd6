"""Regions, wrapped calls, limits, spans and the tree at run time."""
import json
import re

import pytest

from records import call_paths, calls_by_path
from support import PROGRAMS, ROOT

STRICT = ("-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror")


@pytest.fixture
def case(work, built):
    """Runs one case of regions.c, which must not earn a warning."""
    def run(name, **settings):
        result = work.run(built("regions/regions.c"), name, env=settings)
        assert "tarry:" not in result.stderr
        return result
    return run


def skipped(work):
    return {path: row["skipped"] for path, row in call_paths(work).items() if row["skipped"]}


@pytest.mark.parametrize("compiler, standard", [
    ("gcc", "c99"), ("clang", "c99"), ("g++", "c++98"), ("clang++", "c++98"), ("clang++", "c++14"),
    ("g++", "c++20")])
def test_macros_in_each_language(work, compiler, standard):
    is_c = standard == "c99"
    flags = ("-Wno-deprecated",) if compiler == "clang++" else ()
    program = work.build("regions/macros.c", f"-std={standard}", *STRICT, *flags, compiler=compiler)
    assert work.run(program).stdout == "27 7\n"

    main, twice = ("main", "twice") if is_c else ("int main()", "int twice(int)")
    rows = call_paths(work)
    assert {path: (row["calls"], row["kind"], row["failed_calls"]) for path, row in rows.items()} == {
        main: (1, "function", 0),
        f"{main}/one": (1, "block", 0),
        f"{main}/one/span": (1, "async", 0),
        f"{main}/one/inner": (6, "block", 0),
        f"{main}/one/inner/next_number()": (6, "wrapped call", 2),
        f"{main}/two": (1, "block", 0),
        f"{main}/two/outer": (1, "wrapped call", 0),
        f"{main}/two/outer/next_number()": (1, "wrapped call", 0),
        f"{main}/two/outer/{twice}": (1, "wrapper", 0),
        f"{main}/two/nothing()": (1, "wrapped call", 0),
        f"{main}/two/marker": (1, "marker", 0)}
    assert rows[f"{main}/two/marker"]["seconds"] == 0
    assert rows[f"{main}/two/outer/{twice}"]["backend"] == "IPP"
    source = (PROGRAMS / "regions/macros.c").read_text().split("\n")
    assert rows[f"{main}/two"]["file"].endswith("macros.c")
    assert 'TARRY_NEXT("two")' in source[rows[f"{main}/two"]["line"] - 1]


def test_disabled_macros_need_no_library(work):
    program = work.build("regions/macros.c", "-std=c99", *STRICT, "-DTARRY_DISABLE", f"-I{ROOT / 'include'}",
                         linked=False)
    assert work.run(program).stdout == "27 7\n"


def test_a_library_owns_its_regions(work):
    work.run(work.build("regions/macros.c", "-DTARRY_LIBRARY_CODE"))
    assert {row["owner"] for row in call_paths(work).values()} == {"library"}


@pytest.mark.parametrize("compiler, standard", [("g++", "c++98"), ("g++", "c++11"), ("clang++", "c++17")])
def test_wrapped_calls_count_exceptions(work, compiler, standard):
    work.run(work.build("regions/calls.cpp", f"-std={standard}", *STRICT, compiler=compiler))
    rows = {path: (row["calls"], row["failed_calls"], row["thrown"]) for path, row in call_paths(work).items()}
    assert rows.pop("thrower(i)") == (5, 1, 2)
    assert rows.pop("thrower(1)") == (1, 0, 1)
    assert rows.pop("thrower(i)/inside") == (5, 0, 0)
    assert "after" in rows
    assert set(rows.values()) == {(1, 0, 0)}


def test_limits_are_off_by_default(work, case):
    case("deep_library")
    assert calls_by_path(work)["library/" * 5 + "leaf"] == 2
    assert not skipped(work)


def test_library_depth(work, case):
    case("deep_library", TARRY_LIBRARY_DEPTH="2")
    assert calls_by_path(work) == {
        "library": 2, "library/library": 2, "library/library/leaf": 2, "library/library/forced": 2}
    assert skipped(work) == {"library/library": 6}
    assert "6 skipped" in work.run("tarry", "tree").stdout


def test_children_of_each_call(work, case):
    case("many_children", TARRY_MAX_CHILDREN="3")
    assert calls_by_path(work) == {"parent": 2, "parent/child": 6, "parent/child/leaf": 6}
    assert skipped(work) == {"parent": 2 * 7 * 2}


def test_limits_change_at_run_time(work, case):
    case("limits_at_run_time")
    assert calls_by_path(work)["parent/child"] == 2 * 4 + 2 * 10


def test_skip_nested_yields_only_to_force(work, case):
    case("skip_nested")
    assert calls_by_path(work) == {"quiet": 1, "quiet/forced": 1, "loud": 1, "loud/leaf": 1, "leaf": 1}
    assert skipped(work) == {"quiet": 5}
    assert not any(row["failed_calls"] for row in call_paths(work).values())


@pytest.mark.parametrize("name, expected", [
    ("library_switched_off", {"leaf": 1}),
    ("next_while_paused", {"outer": 1, "outer/seen": 1, "outer/leaf": 1}),
    ("next_with_no_block", {"next_with_no_block": 1, "next_with_no_block/first": 1,
                            "next_with_no_block/second": 1, "leaf": 1}),
    ("long_jump", {"outer": 1, "outer/left by longjmp": 1, "leaf": 1}),
    ("threads", {"leaf": 8000, "span": 8000})])
def test_call_paths(work, case, name, expected):
    case(name)
    assert calls_by_path(work) == expected


def test_deep_recursion(work, case):
    case("deep_recursion")
    assert work.profile().rows["recurse"].calls == 100000


def test_regions_in_signal_handlers(work, case):
    rounds = int(case("signals").stdout)
    assert work.profile().rows["leaf"].calls == rounds
    assert work.profile().rows["handle"].calls > 1


def test_forked_child_starts_empty(work, case):
    case("forked")
    for context in (0, 1):
        assert work.profile(f"profile.0.{context}.0").rows["leaf"].calls == 1000
        assert work.profile(f"profile.0.{context}.1").rows["span"].calls == 1000


def test_device_is_awaited_only_on_request(work, case):
    assert case("device").stdout == "0\n"
    assert case("device", TARRY_DEVICE_SYNC="1").stdout == "2\n"
    assert calls_by_path(work) == {"kernel": 3, "kernel/other": 3, "kernel/finish": 2}
    assert call_paths(work)["kernel"]["seconds"] > 0.039


def test_nested_regions_of_a_back_end_count_once(work, case):
    case("backends")
    rows = call_paths(work)
    share = rows["all/outer"]["seconds"] / rows["all"]["seconds"]
    [shown] = re.findall(r" all .* OpenCL (\d+)%", work.run("tarry", "tree").stdout)
    assert int(shown) == pytest.approx(100 * share, abs=1)


def test_arguments_reach_the_trace(work, case):
    case("arguments", TAU_TRACE="1")
    events = json.loads(work.run("tarry", "export", "--format", "perfetto").stdout)["traceEvents"]
    by_name = {event["name"]: event for event in events}
    assert by_name["with arguments"]["args"] == {"int": -7, "int64": 2**40, "double": 0.25, "string": 'a "b"\n'}
    assert by_name["marker"]["ph"] == "i"
    assert by_name["span"]["tid"] != by_name["plain"]["tid"]


def test_walk(case):
    assert case("walk").stdout.split("\n") == [
        "0 .TAU application 1 0 :0", "1 pruned 1 0x2 :0", "1 open 1 0x22 IPP:0", "2 leaf 2 0x1 :0",
        "2 abs(-1) 1 0x8 :1", "2 last 1 0x10 :0", ""]


def test_print_tree_and_stack(case):
    result = case("print")
    assert re.findall(r"(?m)^ +(\d+) +[\d.]+ +[\d.]+  (.*?)(?: at .*)?$", result.stdout) == [
        ("1", ".TAU application"), ("1", r"  outer \x1b[2J"), ("1", "    leaf"), ("1", "    plain timer")]
    assert re.findall(r"(?m)^ +[\d.]+  (.*?)(?: at .*regions.c:\d+)?$", result.stderr) == [
        "plain timer", r"outer \x1b[2J", ".TAU application"]


def test_frozen_tree_folds_new_regions(work, case):
    assert "(folded) late" in case("frozen").stdout
    assert work.profile().rows["leaf"].calls == 2


def test_reset_forgets_failures(work, case):
    case("reset")
    row = call_paths(work)["outer/abs(i)"]
    assert (row["calls"], row["failed_calls"]) == (2, 2)


def test_spans_end_on_another_thread(work, case):
    case("span_across_threads")
    assert calls_by_path(work) == {"submit": 1, "submit/request": 50}
    assert call_paths(work)["submit/request"]["thread_seconds"] > 50 * 0.0099


def test_thread_pool_example(work):
    work.run(work.build(ROOT / "examples/thread_pool.c"))
    assert calls_by_path(work) == {"coarse": 1, "coarse/queued": 24, "coarse/integrate": 24,
                                   "fine": 1, "fine/queued": 6, "fine/integrate": 6}
    assert all(row["share_of_parent"] <= 1 + 1e-9 for row in call_paths(work).values())


def test_regions_example(work):
    work.run(work.build(ROOT / "examples/regions.c"))
    row = call_paths(work)["process/filter/blur/simd_blur"]
    assert (row["calls"], row["failed_calls"], row["backend"], row["owner"]) == (20, 4, "SIMD", "library")
