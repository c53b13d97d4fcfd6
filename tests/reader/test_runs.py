"""Runs never mix. Jobs that no launcher here could give are made by editing a stored rank's header."""
import itertools
import shutil

import pytest

from tau_files import STORED, Image, copy_stored_run, solver_text, timers, total_calls, write_solvers

RANK_SET, CHILD = 1, 2
EPOCH = 1_800_000_000
serial_numbers = itertools.count(1)


def add_process(work, rank, at, world_size=0, job=0, lasts=1, mpi=True, family=None, **fields):
    """Times are in seconds. Each process calls `work` ten times."""
    def ns(seconds):
        return EPOCH * 10 ** 9 + int(seconds * 1e9)

    image = min(map(Image, (STORED / "native/tarry-data").iterdir()), key=lambda image: image.get("rank"))
    number = next(serial_numbers)
    image.save(
        work.path / "tarry-data" / f"{number * 7919 % 10007}.tarry", **{
            "rank": rank,
            "world_size": world_size,
            "job": job,
            "family": family or 1000 + number,
            "flags": RANK_SET,
            "start": ns(at),
            "mpi_init": ns(at) + 1000 if world_size and mpi else 0,
            "beat": ns(at + lasts),
            "other_beat": ns(at + lasts),
            **fields
        })


def add_job(work, size, at, ranks=None, skew=0, **options):
    for rank in range(size) if ranks is None else ranks:
        add_process(work, rank, at + rank * 1e-4 + rank % 2 * skew, size, **options)


def runs(work):
    return [(run["ranks"], run["files"]) for run in work.json("runs")["runs"]]


def complaints(work, *arguments):
    return work.run("tarry", "report", *arguments).stderr


def test_real_jobs_in_one_folder(work):
    program = work.build("reader/ring.c", mpi=True)
    work.mpirun(3, program)
    together = [work.start("mpirun", "-np", 2, program, env={"TMPDIR": str(work.path / name)})
                for name in "ab" if not (work.path / name).mkdir()]
    assert [job.wait(timeout=120) for job in together] == [0, 0]
    assert runs(work) == [(3, 1), (2, 1), (2, 1)]
    assert [total_calls(work, "work", "--run", number) for number in (1, 2, 3)] == [60, 30, 30]
    assert complaints(
        work
    ) == "tarry report: this is the newest of 3 runs; `tarry runs` lists them, and --run N picks one\n"

    work.mpirun(2, program, "kill", status=None)  # leaves the text files of the run before
    assert [run["state"] == "finished" for run in work.json("runs")["runs"]] == [True, True, True, False]
    assert work.json("report")["run"]["ending"] != "finished"


def test_job_ids_and_sizes_part_simultaneous_jobs(work):
    add_job(work, 4, 0, job=1)
    add_job(work, 4, 1e-5, job=2)
    add_job(work, 3, 2e-5, job=2)
    assert runs(work) == [(4, 4), (4, 4), (3, 3)]
    assert "mixed" not in complaints(work)


@pytest.mark.parametrize("job", [0, 7])
def test_a_repeated_rank_starts_a_new_run(work, job):
    add_job(work, 4, 0, job=job, ranks=[0, 1])
    for rank in 2, 3, 0, 1:
        add_process(work, rank, 2 + (rank + 2) % 4 * 1e-3, 4, job=job)
    assert runs(work) == [(2, 2), (4, 4)]
    assert "ranks 2-3 of 4 have no profile" in complaints(work, "--run", 1)
    assert "incomplete" not in complaints(work)


def test_skewed_clocks_do_not_split_a_job(work):
    add_job(work, 4, 0, skew=50)
    add_job(work, 4, 10000, skew=3600, job=5)
    assert runs(work) == [(4, 4), (4, 4)]


def test_leftovers_do_not_fill_the_gaps_of_a_later_run(work):
    add_job(work, 4, 0, ranks=[2, 3])
    add_job(work, 4, 600, ranks=[0, 1])
    assert runs(work) == [(2, 2), (2, 2)]


def test_what_stays_ambiguous_is_said(work):
    add_job(work, 4, 0, skew=5)
    add_job(work, 4, 2, skew=5)
    assert runs(work) == [(4, 4), (4, 4)]
    assert "their ranks may be mixed up" in complaints(work)


def test_a_rank_that_died_before_mpi_init_stays_with_its_job(work):
    add_job(work, 3, 0, ranks=[0, 1], job=1)
    add_process(work, 2, -0.5, 3, job=1, mpi=False)
    assert runs(work) == [(3, 3)]


def test_processes_without_mpi(work):
    add_process(work, 0, 0, lasts=10)
    add_process(work, 5, 3, lasts=10)
    add_process(work, 1, 100)  # overlaps none
    add_process(work, 0, 100.5, flags=0)  # set no rank
    assert runs(work) == [(2, 2), (1, 1), (1, 1)]
    assert not complaints(work, "--run", 1)


def test_children_join_the_run_of_their_parent(work):
    add_process(work, 0, 0, 2, job=1, family=11)
    add_process(work, 1, 0, 2, job=1, family=12)
    add_process(work, 1, 900, 2, job=1, family=12, mpi=False, context=1, flags=RANK_SET | CHILD)
    add_process(work, 0, -1, 2, job=1, family=11, mpi=False)  # a wrapper, with the same context
    add_job(work, 2, 500, job=2)
    assert runs(work) == [(2, 4), (2, 2)]
    work.run("tarry", "export", "--format", "tau", "--run", 1, "-o", "out")
    assert total_calls(work, "work", "-f", "out/MULTI__TIME") == 40


def test_a_copied_file_counts_once(work):
    shutil.copy(copy_stored_run(work.path)[0], work.path / "tarry-data/copy.tarry")
    assert timers(work.json("report"))["work"]["calls"] == 30


def test_text_files_carry_their_run(work):
    add_job(work, 3, 0, job=1)
    add_job(work, 2, 10, job=2)
    for number in 1, 2:
        work.run("tarry", "export", "--format", "tau", "--run", number, "-o", "out")
    assert [total_calls(work, "work", "-f", "out/MULTI__TIME", "--run", number)
            for number in (1, 2)] == [10, 20]


def test_a_later_run_of_tau_itself_is_the_newest(work):
    add_job(work, 2, 0)
    (work.path / "profile.0.0.0").write_text(
        solver_text(7, metadata={"Starting Timestamp": (EPOCH + 9) * 10**6}))
    assert [run["format"] for run in work.json("runs")["runs"]] == ["native", "tau"]
    assert total_calls(work, "solve") == 7


def test_leftovers_of_tau_itself_are_pointed_out(work):
    for rank, start in enumerate((7200, 0)):
        (work.path / f"profile.{rank}.0.0").write_text(
            solver_text(
                1, metadata={
                    "Starting Timestamp": (EPOCH + start) * 10**6,
                    "Ending Timestamp": (EPOCH + start + 1) * 10**6
                }))
    assert "may be of different runs" in work.run("pprof", "-s").stderr


def test_missing_ranks_are_named(work):
    write_solvers(work.path, 1, 2, 5)
    result = work.run("pprof", "-s")
    assert "ranks 0, 3-4 have no profile" in result.stderr and "incomplete" in result.stderr
    assert total_calls(work, "solve") == 100110
    assert not work.json("report")["run"]["complete"]


def test_nothing_to_read(work):
    assert "there is no profile in the current folder" in work.run("tarry", "runs", status=2).stderr
    assert "absent cannot be read: No such file" in work.run("tarry", "runs", "absent", status=2).stderr
