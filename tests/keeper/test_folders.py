"""Whatever happens to PROFILEDIR, the program goes on and the run is kept."""
import os
import shutil
import signal

import pytest

import unaware
from mpi_support import needs_mpi
from support import PREFIX
from unaware import about, may, sampled, states, waiting, written


@pytest.fixture
def program(built):
    return unaware.build(built)


def remove(folder):
    shutil.rmtree(folder)


def truncate(folder):
    for path in folder.rglob("*.tarry"):
        os.truncate(path, 0)


def fill_with_garbage(folder):
    for path in folder.rglob("*.tarry"):
        path.write_bytes(b"garbage" * 10000)


def move_away(folder):
    folder.rename(folder.with_name("old"))


@pytest.mark.parametrize("mishap", [remove, truncate, fill_with_garbage, move_away])
def test_programs_that_have_ended_and_that_crash_later_are_kept(work, program, mishap):
    with waiting(work, "tarry", "run", "-o", "out", "sh", "-c", '"$0" assists; exec "$0" "$1"', program,
                 last_word="a", status=-signal.SIGABRT):
        written(work.path / "out")
        mishap(work.path / "out")
    functions = sampled(work, "out")
    assert (functions["assist"], functions["solve"]) == (about(0.1), about(0.1))
    assert len(list(work.path.glob("out/tarry-data/*"))) == 1


def test_a_trace_comes_back_too(work, program):
    with waiting(work, "tarry", "run", "--trace", "-o", "out", program):
        written(work.path / "out")
        remove(work.path / "out")
    assert work.run("tarry", "export", "--format", "perfetto", "out").stderr == ""
    assert sorted(path.suffix for path in work.path.glob("out/tarry-data/*")) == [".tarry", ".trace"]


@pytest.mark.skipif(not shutil.which("rsync"), reason="rsync is not installed")
def test_rsync_gets_the_final_file(work, program):
    with waiting(work, "tarry", "run", "-o", "out", program, status=-signal.SIGTERM) as process:
        path = written(work.path / "out")
        work.run("rsync", "-a", "out/", "copy")
        process.terminate()
    work.run("rsync", "-a", "out/", "copy")
    assert (work.path / "copy/tarry-data" / path.name).read_bytes() == path.read_bytes()
    assert states(work, "copy") == ["signal"]


def test_nothing_is_written_through_a_link(work, program):
    (work.path / "elsewhere").mkdir()
    (work.path / "out").mkdir()
    (work.path / "out/tarry-data").symlink_to("../elsewhere")
    with waiting(work, "tarry", "run", "--trace", "-o", "out", program):
        path = written(work.path / "out")
        path.unlink()
        path.symlink_to("../elsewhere/victim")
    assert not any((work.path / "elsewhere").iterdir())
    assert sampled(work, "out")["assist"] == about(0.1)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
def test_a_second_user_of_a_shared_folder_keeps_a_crashed_run(work, program):
    share = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /mnt && "$@"', "sh"]
    script = """cp -a "$1/bin" "$1/lib" "$1/libexec" "$0" /mnt && cd /mnt && mkdir -m 1777 out
        setpriv --reuid=1001 --regid=100 --clear-groups bin/tarry run -o out ./unaware works
        echo a | setpriv --reuid=1002 --regid=100 --clear-groups bin/tarry run -o out ./unaware waits
        cp -r out "$2" """
    work.run(*may(work, *share), "sh", "-c", script, program, PREFIX, work.path, umask=0o022)
    assert states(work, "out") == ["finished", "signal"]


def test_a_run_that_fills_its_disk_is_whole(work, program):
    disk = may(work, "unshare", "--map-root-user", "--mount", "sh", "-c",
               'mkdir -p disk && mount -t tmpfs -o size=2m none disk && "$@"', "sh")
    script = """mkfifo pipe; tarry run -o disk "$0" waits < pipe & exec 3> pipe
        until [ -s disk/tarry-data/*.tarry ] && [ -n "$(find disk -size +1k -name '*.tarry')" ]; do sleep 0.1; done
        cat /dev/zero > disk/filler 2> /dev/null; echo >&3; wait; cp -r disk/tarry-data ."""
    assert work.run(*disk, "sh", "-c", script, program).stderr == ""
    assert states(work) == ["finished"] and sampled(work)["assist"] == about(0.1)


def test_a_longer_run_leaves_no_larger_file(work, program):
    sizes = []
    for folder, writes in ("short", 0), ("long", 100):
        with waiting(work, "tarry", "run", "--no-sample", "-o", folder, program):
            path = written(work.path / folder)
            for _ in range(writes):
                work.run(PREFIX / "libexec/tarry/tarry-keeper", "--flush", folder)
        sizes.append(path.stat().st_size)
    assert sizes[1] < 1.2 * sizes[0] + 1024


@needs_mpi
def test_a_traced_job_leaves_one_profile_and_one_trace(work, built):
    work.mpirun(4, "tarry", "run", "--trace", built("tau/barrier.c", mpi=True, linked=False))
    assert sorted(path.suffix for path in work.path.rglob("*") if path.is_file()) == [".tarry", ".trace"]
    assert [run["ranks"] for run in work.json("runs")["runs"]] == [4]
