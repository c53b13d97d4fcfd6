"""tarry merge, and reading one run with many MPI processes."""
import filecmp
import os
import random
import shutil

import pytest

from support import PREFIX
from tau_files import DATA, STORED, Image, copy_stored_run, profile_text, timers, total_calls, write_solvers


def report(work, path):
    answer = work.json("report", "--limit", 0, path)
    del answer["run"]["path"]
    return answer


def write_wide_run(folder, ranks=90):
    """Some 3 MB, so that files cross frames; with fractions, so that the order of sums would show."""
    folder.mkdir()
    chance = random.Random(2)
    for rank in range(ranks):
        rows = [(f"timer {i:0>150}", 1 + rank, 0, time, time) for i in chance.sample(range(250), 200)
                if (time := chance.uniform(1, 1e7))]
        value = chance.random()
        (folder / f"profile.{rank}.0.0").write_text(
            profile_text(rows, [("event", 1, value, value, value, value**2)]))


@pytest.mark.parametrize("source",
                         [STORED / "native", *(DATA / "tau" / case for case in ("mpi", "metrics", "merged"))],
                         ids=lambda path: path.name)
def test_an_archive_stands_for_its_folder(work, source):
    work.run("tarry", "merge", "-o", "first", source)
    work.run("tarry", "merge", "-o", "second", "first")
    assert report(work, source) == report(work, "first") == report(work, "second")


def test_tar_gives_the_files_back(work):
    write_wide_run(work.path / "run")
    work.run("tarry", "merge", "-o", "run.tar.zst", "run")
    (work.path / "back").mkdir()
    work.run("tar", "--zstd", "-xf", "run.tar.zst", "-C", "back")
    names = [path.name for path in (work.path / "run").iterdir()]
    assert filecmp.cmpfiles(work.path / "run", work.path / "back", names, shallow=False)[0] == names


def test_tar_takes_long_names(work):
    long_name = copy_stored_run(work.path)[0].rename(work.path / "tarry-data" / ("host" * 40 + ".tarry")).name
    work.run("tarry", "merge", "-o", "run")
    assert f"tarry-data/{long_name}" in work.run("tar", "--zstd", "-tf", "run").stdout.splitlines()


def test_any_number_of_processes_gives_the_same_bytes(work):
    write_wide_run(work.path / "run")
    (work.path / "run/profile.80.0.0").write_text("garbage")
    (work.path / "run/profile.70.0.0").write_text(profile_text([("f", 1, 0, "nan", 1)]))
    alone = work.run("taskset", "-c", min(os.sched_getaffinity(0)), "tarry", "report", "--json", "run")
    assert work.run("tarry", "report", "--json", "run").stdout == alone.stdout
    work.run("tarry", "merge", "-o", "alone", "run")
    for size in 2, 5:
        together = work.mpirun(size, "tarry", "report", "--json", "run")
        assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)
    work.mpirun(3, "tarry", "merge", "-o", "together", "run")
    assert (work.path / "together").read_bytes() == (work.path / "alone").read_bytes()


def test_more_processes_than_ranks_on_a_killed_run(work):
    assert work.mpirun(3, "tarry", "report", "--json", STORED / "native").stdout == \
        work.run("tarry", "report", "--json", STORED / "native").stdout


def test_a_teams_error_is_said_once(work):
    result = work.mpirun(3, "tarry", "merge", "-o", "out", "absent", status=2)
    assert result.stderr.count("absent cannot be read") == 1 and not list(work.path.iterdir())


def test_without_mpi_the_first_copy_works_alone(work):
    shutil.copy(PREFIX / "libexec/tarry/tarry-view", work.path)
    write_solvers(work.path, 0, 1)
    result = work.mpirun(2, "./tarry-view", "report", "--csv")
    assert result.stdout.count("solve") == 1 and "one process does all the work" in result.stderr


def test_an_archive_remembers_what_was_missing(work):
    path = copy_stored_run(work.path / "run")[1]
    Image(path).save(path, version=9)
    work.run("tarry", "merge", "-o", "archive", "run")
    complaints = work.run("pprof", "-f", "archive").stderr
    assert "rank 1 of 2 has no profile" in complaints and f"{path.name} has a newer format" in complaints
    assert total_calls(work, "work", "-f", "archive") == 10


def test_traces_and_names_outlive_their_files(work):
    program = work.build("reader/ring.c", "-Wl,--build-id", mpi=True)
    work.mpirun(2, program, env={"PROFILEDIR": "run", "TAU_TRACE": "1", "TRACEDIR": "traces"})
    commands = [("export", "--format", "csv"), ("mpi", "--json")]
    before = [work.run("tarry", *command, "run").stdout for command in commands]
    assert before[0].count("work") == 30 and "ring.c" in before[1]
    work.run("tarry", "merge", "-o", "archive", "run")
    work.run("tarry", "merge", "-o", "small", "--no-traces", "run")
    for folder in "run", "traces":
        shutil.rmtree(work.path / folder)
    program.unlink()
    (work.path / "tmp").mkdir()
    assert before == [
        work.run("tarry", *command, "archive", env={
            "TMPDIR": "tmp"
        }).stdout for command in commands
    ]
    assert not list((work.path / "tmp").iterdir())
    assert ".trace" not in work.run("tar", "--zstd", "-tf", "small").stdout
    assert timers(work.json("report", "small"))["work"]["calls"] == 30


def test_a_failure_keeps_the_old_archive(work):
    (work.path / "archive").write_text("old")
    work.run("tarry", "merge", "-o", "archive", status=2)
    assert (work.path / "archive").read_text() == "old"
    assert "cannot write" in work.run("tarry", "merge", "-o", "/dev/full", STORED / "native", status=2).stderr
    assert "-o FILE" in work.run("tarry", "merge", status=2).stderr


def test_one_rank_of_a_job_script_reports_alone(work):
    write_solvers(work.path, 0, 1)
    script = 'if [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ]; then tarry report --csv; fi; true'
    assert work.mpirun(2, "sh", "-c", script).stdout == work.run("tarry", "report", "--csv").stdout
