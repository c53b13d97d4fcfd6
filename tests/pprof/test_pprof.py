"""pprof against TAU's own, and where TAU's is wrong, against arithmetic."""
import shutil

import pytest

from tau_files import DATA, profile_text, solver_text, table, total_calls, write_solvers

TAU = DATA / "tau"
THREAD = "THREAD 0:"


@pytest.mark.parametrize("golden", sorted(TAU.rglob("pprof*.out")),
                         ids=lambda path: str(path.relative_to(TAU)))
def test_output_is_taus_byte_for_byte(work, golden):
    result = work.run(*golden.stem.split("_"), cwd=golden.parent)
    assert (result.stdout, result.stderr) == (golden.read_text("utf-8"), "")


def test_large_counts_keep_their_digits_and_deviations_are_sane(work):
    output = work.run("pprof", cwd=TAU / "hugecounts").stdout
    rows = table(output, THREAD)
    assert (rows["billions"][3], rows["million plus"][3], rows["outer"][4]) == ("12345678901", "1234567",
                                                                                "12348147912")
    events = {words[5]: words[:5] for line in output.splitlines()[-5:-1] if (words := line.split(None, 5))}
    assert events["many samples"][0] == "12345"
    assert [events[name][4] for name in ("once", "constant", "large offset")] == ["0", "0", "0.8165"]


def test_others_counts_each_call_once(work):
    assert table(work.run("pprof", "-n", 3, cwd=TAU / "callpath").stdout,
                 THREAD)["-others-"][:4] == ["99.1", "30", "30", "28"]
    assert table(work.run("pprof", "-n", 3, cwd=TAU / "mpi").stdout,
                 THREAD)["-others-"][:3] == ["16.0", "57", "57"]


def test_ascending_rows_are_of_timers_that_ran(work):
    assert list(table(work.run("pprof", "-r", "-n", 2, cwd=TAU / "threads").stdout,
                      "THREAD 1:")) == ["chunk", "worker"]


def test_dump_with_extremes_is_the_dump(work):
    assert work.run("pprof", "-d", "-x",
                    cwd=TAU / "threads").stdout == (TAU / "threads/pprof_-d.out").read_text()


def test_oldest_format_pools_deviations(work):
    for node in range(2):  # two calls, of 10 and 30
        (work.path / f"profile.{node}.0.0").write_text(
            '1 templated_functions\n# Name Calls Subrs Excl Incl SumExclSqr ProfileCalls\n'
            '"f" 2 0 40 40 1000 2\n10 10\n30 30\n0 aggregates\n')
    rows = [line.split() for line in work.run("pprof", "-s").stdout.splitlines() if line.endswith(" f")]
    assert [(row[3], row[6]) for row in rows] == [("4", "10"), ("2", "10")]


def test_only_whole_locations_leave_names(work):
    names = ["a }] b [{f.c} {1}] c", "open [{ end"]
    (work.path / "profile.0.0.0").write_text(profile_text([(name, 1, 0, 1, 1) for name in names]))
    assert work.run("pprof", "-l").stdout.splitlines()[1:] == ["a }] b c", "open [{ end"]


def test_gaps_in_contexts_and_threads_are_sound(work):
    for place, calls in ("0.0.0", 1), ("0.0.7", 10), ("0.3.2", 100), ("1.0.1", 1000):
        (work.path / f"profile.{place}").write_text(solver_text(calls))
    result = work.run("pprof", "-s")
    assert (table(result.stdout)["solve"][3], result.stderr) == ("1111", "")


def test_many_files_add_up_on_all_cores(work):
    for rank in range(200):
        rows = [("main", 1, 0, 1000, 500000), (f"only {rank % 3}", rank + 1, 0, 1000 * rank, 1000 * rank)]
        (work.path / f"profile.{rank}.0.0").write_text(profile_text(rows[::-1] if rank % 2 else rows))
    shared = work.run("pprof", "-s", "-x").stdout
    assert table(shared)["only 1"][3] == str(sum(range(2, 201, 3)))
    assert work.run("pprof", "-x").stdout.endswith(shared.split("\n", 1)[1])


def test_where_the_files_are(work):
    (work.path / "out").mkdir()
    write_solvers(work.path / "out", 0, 1)
    assert work.run("pprof", "-l", env={
        "PROFILEDIR": "out"
    }).stdout.startswith("Reading Profile files in out/profile.*\n")
    assert [total_calls(work, "solve", "-f", file)
            for file in ("out/profile", "out", "out/profile.1.0.0")] == [11, 11, 10]


def test_a_process_that_never_set_its_node_is_read(work):
    (work.path / "profile.-1.0.0").write_text(solver_text(7))
    assert total_calls(work, "solve") == 7


@pytest.mark.parametrize("arguments, message", [
    (["-z"], "usage: pprof"), (["-n", "x"], "'x' is no number of rows"), (["one"], "'one' is no node number"),
    (["7"], "node 7 has no profile"), (["--run", "2"], "there is no run 2"),
    (["-f", "nothing"], "Error: Could not open nothing.0.0.0: ")])
def test_refusals(work, arguments, message):
    write_solvers(work.path, 0)
    result = work.run("pprof", *arguments, status=1)
    assert message in result.stderr and not result.stdout


def test_above_metric_folders_it_says_where_to_go(work):
    assert "run pprof in one, such as MULTI__" in work.run("pprof", cwd=TAU / "metrics", status=1).stderr


def test_a_full_disk_is_an_error(work):
    assert "cannot write" in work.run("sh", "-c", "pprof >/dev/full", cwd=TAU / "mpi", status=1).stderr


def test_native_files_print_as_their_text_does(work):
    program = work.build("reader/ring.c", mpi=True)
    work.mpirun(
        2, program, env={
            "PROFILEDIR": "run",
            "TAU_CALLPATH": "1",
            "TAU_COMM_MATRIX": "1",
            "TAU_METRICS": "TIME,CPU_TIME"
        })
    shutil.copytree(work.path / "run", work.path / "text", ignore=shutil.ignore_patterns("tarry-data"))
    for metric in "MULTI__TIME", "MULTI__CPU_TIME":
        for file in (work.path / "run" / metric).iterdir():
            file.unlink()
        for flags in "-t", "-d":
            native = work.run("pprof", flags, cwd=work.path / "run" / metric).stdout
            assert "solve => work" in native and "Message size sent to node 1" in native
            assert native == work.run("pprof", flags, cwd=work.path / "text" / metric).stdout


def test_one_of_several_metrics(work):
    archive = DATA / "stored/archives/text.tar.zst"
    for source in archive, TAU / "metrics":
        assert work.run("pprof", "-d", "--metric", "logical_clock", "-f", source).stdout == \
            (TAU / "metrics/MULTI__LOGICAL_CLOCK/pprof_-d.out").read_text()
    assert "this is TIME, of 3 metrics" in work.run("pprof", "-f", archive).stderr
    assert "has no metric FLOPS" in work.run("pprof", "--metric", "FLOPS", "-f", archive, status=1).stderr
