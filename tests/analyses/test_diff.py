"""tarry diff on profiles with chosen times."""
import csv
import random

import pytest

from made_profiles import write_rank, write_run


def side(work, name, *runs, ranks=1):
    """Each run is its timers, or the seconds of the one timer "f"."""
    (work.path / name).mkdir()
    for number, run in enumerate(runs):
        write_run(work.path / name / f"run{number}", *[run if isinstance(run, dict) else {"f": run}] * ranks)


def diff(work, *options, table="timers"):
    return {row["name"]: row for row in work.json("diff", "old", "new", *options)[table]}


def verdicts(work, *options, **which):
    return {name: row["verdict"] for name, row in diff(work, *options, **which).items()
            if row["verdict"] != "unchanged"}


def status(work, percent, *options):
    return work.run("tarry", "diff", "old", "new", "--fail-above", percent, *options, status=None).returncode


def test_five_runs_apart_are_a_change(work):
    side(work, "old", *range(100, 105))
    side(work, "new", *range(110, 115))
    row = diff(work)["f"]
    assert (row["verdict"], row["old_seconds"], row["new_seconds"]) == ("slower", 102, 112)
    assert (row["change"], row["p"], row["corrected_p"]) == pytest.approx((10 / 102, 2 / 252, 2 / 252))
    assert "+9.8%" in work.run("tarry", "diff", "old", "new").stdout
    assert [status(work, percent) for percent in ("0", "9.5%", "10")] == [1, 1, 0]
    assert work.json("diff", "new", "old", "--fail-above", 0)["run"]["verdict"] == "faster"


def test_runs_that_interleave_show_no_change(work):
    side(work, "old", 100, 102, 104, 106, 108)
    side(work, "new", 101, 103, 105, 107, 109)
    row = diff(work, "--threshold", 0)["f"]
    assert (row["verdict"], round(row["p"], 2)) == ("unchanged", 0.69)
    assert status(work, 0) == 0


def test_a_large_change_within_the_noise_is_not_called(work):
    side(work, "old", 100, 60, 140, 90, 150)
    side(work, "new", 130, 70, 145, 95, 160)
    assert verdicts(work) == {}


def test_three_runs_are_too_few(work):
    side(work, "old", *[{"f": 100 + i, "overlapping": 50 + 20 * i} for i in range(3)])
    side(work, "new", *[{"f": 110 + i, "overlapping": 60 + 20 * i} for i in range(3)])
    assert not work.json("diff", "old", "new")["noise_measured"]
    assert "Too few runs" in work.run("tarry", "diff", "old", "new").stdout
    assert verdicts(work) == {"f": "slower"} and diff(work)["f"]["p"] is None


def test_single_runs_go_by_threshold_and_share(work):
    side(work, "old", {"up": 20, "down": 20, "slightly": 59, "tiny": 0.1, "small": 2, "gone": 5})
    side(work, "new", {"up": 24, "down": 15, "slightly": 60.5, "tiny": 0.5, "small": 2.5, "fresh": 5})
    assert verdicts(work) == {"up": "slower", "down": "faster", "gone": "removed", "fresh": "added"}
    assert set(verdicts(work, "--threshold", 2, "--min-share", 0.1)) >= {"slightly", "tiny", "small"}
    assert [status(work, 19), status(work, 21), status(work, 19, "--name", "down")] == [1, 0, 0]


def test_mpi_jitter_alone_is_no_slowdown(work):
    side(work, "old", {"MPI_Init()": 1, "f": 10, "MPI_Wait()": 1, "MPI_Recv()": 1}, ranks=2)
    side(work, "new", {"MPI_Init()": 3, "f": 10, "MPI_Wait()": 1.5, "MPI_Recv()": 0.5}, ranks=2)
    assert verdicts(work) == {} and status(work, 5) == 0


def test_waiting_that_lengthens_the_run_is_a_slowdown(work):
    side(work, "old", {"f": 10, "MPI_Allreduce()": 1}, ranks=2)
    side(work, "new", {"f": 10, "MPI_Allreduce()": 1.4}, ranks=2)
    assert verdicts(work) == {"MPI_Allreduce()": "slower"}


def test_one_change_among_sixty_timers_is_found_with_five_runs(work):
    noise = random.Random(1)
    for name, slow in [("old", 1), ("new", 1.1)]:
        side(work, name, *[{f"t{i}": noise.gauss(1, 0.01) * (slow if i == 7 else 1) for i in range(60)}
                           for _ in range(5)])
    assert verdicts(work, "--threshold", 0) == {"t7": "slower"}


def test_rank_counts_compare_by_the_time_of_a_rank(work):
    side(work, "old", {"scales": 8, "serial": 2}, ranks=2)
    side(work, "new", {"scales": 2, "serial": 2}, ranks=8)
    assert verdicts(work) == {"scales": "faster"}
    assert diff(work)["scales"]["change"] == -0.75
    assert "1 run on 8 ranks" in work.run("tarry", "diff", "old", "new").stdout


def test_a_function_is_known_again_after_its_line_has_moved(work):
    side(work, "old", {"f [{/a/x.c} {10,0}]": 1, "f [{/a/y.c} {10,0}]": 1})
    side(work, "new", {"f [{/b/x.c} {12,0}]": 2, "f [{/b/y.c} {10,0}]": 1})
    assert verdicts(work) == {"f [{x.c}]": "slower"}


def write_paths(folder, under_a, under_b):
    rows = [("main", 0, under_a + under_b), ("a", 0, under_a), ("b", 0, under_b),
            ("f", under_a + under_b, under_a + under_b), ("main => a", 0, under_a), ("main => b", 0, under_b),
            ("main => a => f", under_a, under_a), ("main => b => f", under_b, under_b)]
    folder.mkdir()
    (folder / "profile.0.0.0").write_text(
        f"{len(rows)} templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n" +
        "".join(f'"{name}" 1 0 {own}e6 {whole}e6 0 GROUP="TAU_USER{"|TAU_CALLPATH" * ("=>" in name)}"\n'
                for name, own, whole in rows) + "0 aggregates\n")


def test_call_paths_show_what_the_flat_times_hide(work):
    write_paths(work.path / "old", 5, 5)
    write_paths(work.path / "new", 7, 3)
    assert verdicts(work) == {}
    assert verdicts(work, table="paths") == {"main => a": "slower", "main => a => f": "slower",
                                             "main => b": "faster", "main => b => f": "faster"}
    listed = [line.split("  ")[0] for line in work.run("tarry", "diff", "old", "new").stdout.splitlines()]
    assert "main => a => f" in listed and "main => a" not in listed


def test_runs_of_one_folder_and_lists_of_folders(work):
    program = work.build("diff/added.c")
    for seconds in [10, 11, 12, 13, 20, 21, 22, 30]:
        work.run(program, seconds, env={"PROFILEDIR": "all"})

    def compared(*arguments, **options):
        result = work.json("diff", *arguments, **options)
        row = next(row for row in result["timers"] if row["name"] == "f")
        return result["old"]["runs"], result["new"]["runs"], round(row["old_seconds"], 1), \
            round(row["new_seconds"], 1)

    assert compared("all") == compared(env={"PROFILEDIR": "all"}) == (1, 1, 22, 30)
    assert compared("all", "--run", 5) == (1, 1, 13, 20)
    assert compared("all:1-4", "all:5-8") == (4, 4, 11.5, 21.5)
    assert compared("all:1", "all:3", "vs", "all") == (2, 8, 11, 16.5)
    assert "no such run" in work.run("tarry", "diff", "all:9", "all", status=2).stderr


def test_an_incomplete_run_is_called_so(work):
    side(work, "old", 1, ranks=2)
    side(work, "new", 1, ranks=2)
    (work.path / "new/run0/profile.1.0.0").write_text("2 templated_functions\n")
    result = work.run("tarry", "diff", "old", "new")
    assert "profile.1.0.0" in result.stderr and "The new side is incomplete" in result.stdout
    assert status(work, 5) == 2


def test_names_stay_text(work):
    side(work, "old", {"=1+1": 1, "a\x1b[2Jb": 1})
    side(work, "new", {"=1+1": 2, "a\x1b[2Jb": 3})
    rows = csv.DictReader(work.run("tarry", "diff", "old", "new", "--csv").stdout.splitlines())
    assert {"'=1+1", "a\\x1b[2Jb"} <= {row["name"] for row in rows}
    assert "\x1b" not in work.run("tarry", "diff", "old", "new", "--fail-above", 1, status=1).stdout


@pytest.mark.parametrize("arguments, cause", [
    (["old", "nowhere"], "nowhere"),
    (["old/run0"], "no run before"),
    (["old", "old", "old"], "put 'vs' between"),
    (["old", "old", "vs"], "put 'vs' between"),
    (["old", "old", "--fail-above", "-1"], "takes a percentage"),
    (["old", "old", "--threshold", "5,5"], "takes a percentage"),
    (["old", "counters"], "only counters"),
])
def test_errors_name_their_cause(work, arguments, cause):
    side(work, "old", 1)
    write_rank(work.path / "counters", 0, {"f": 1}, metric="PAPI_TOT_INS")
    assert cause in work.run("tarry", "diff", *arguments, status=2).stderr
