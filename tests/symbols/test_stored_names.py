"""A run's names are those of the code that ran, whatever has become of its files."""
import os
import re
import shutil
import signal
import struct

import pytest

from host_files import edit_images
from records import call_paths, change_record
from support import PROGRAMS, TESTS

SOURCE = PROGRAMS / "symbols/changing.c"
NAMES, MODULE = 0x900, 6
IDS = pytest.mark.parametrize("link", ["-Wl,--build-id", "-Wl,--build-id=none"])


def build(work, *flags, output="app"):
    work.run("cc", "-g", "-O1", SOURCE, *flags, "-o", output)


def run(work, *command, **options):
    work.run("tarry", "run", "--unwind", "--sample-period=1000", *command, **options)


def functions(work, *folder):
    return {row["name"] for row in work.json("report", "--limit=0", *folder)["functions"]}


def records(image, wanted):
    position, used = struct.unpack_from("<IQ", image, 12)
    while position < used:
        size, kind = struct.unpack_from("<II", image, position)
        if kind == wanted:
            yield position
        position += size


def as_without_keeper(work, with_stamps=True):
    def change(image):
        for position in records(image, NAMES):
            struct.pack_into("<I", image, position + 4, 0x7fff)
        for position in () if with_stamps else records(image, MODULE):
            struct.pack_into("<I", image, position + 36, 0)
    for path in (work.path / "tarry-data").glob("*.tarry"):
        edit_images(path, change)


@IDS
@pytest.mark.parametrize("ending, status", [("true", 0), ("kill -KILL $PPID", -signal.SIGKILL)])
def test_names_outlive_a_rebuild_and_a_removal(work, link, ending, status):
    build(work, link)
    run(work, "./app", ending, status=status)
    paths = call_paths(work)
    line = SOURCE.read_text().splitlines().index("BURNER(WORK);") + 1
    assert any(path.endswith(f"old_work/changing.c:{line}") for path in paths)
    build(work, link, "-DWORK=new_work")
    assert call_paths(work) == paths
    (work.path / "app").unlink()
    assert call_paths(work) == paths
    work.run("tarry", "merge", "-o", "archive")
    assert call_paths(work, "archive") == paths


@IDS
def test_rebuild_while_the_program_runs(work, link):
    build(work, link)
    build(work, link, "-DWORK=new_work", output="new")
    run(work, "./app", "tarry report >/dev/null; sleep 1.2; mv new app")
    assert "old_work" in functions(work) and "new_work" not in functions(work)


@pytest.mark.parametrize("with_stamps", [True, False])
def test_without_stored_names_a_rebuilt_file_gives_none(work, with_stamps):
    build(work, "-Wl,--build-id=none")
    run(work, "./app", "true")
    as_without_keeper(work, with_stamps)
    assert "old_work" in functions(work)
    build(work, "-Wl,--build-id=none", "-DWORK=new_work")
    assert "app" in functions(work) and not functions(work) & {"old_work", "new_work"}


def test_call_sites_of_all_ranks_reach_the_leader_of_a_team(work):
    program = shutil.copy(work.build("reader/ring.c", mpi=True), work.path / "copy")
    work.mpirun(2, program, env={"PROFILEDIR": "run"})
    before = work.run("tarry", "mpi", "--json", "run").stdout
    os.unlink(program)
    assert "ring.c" in before and work.run("tarry", "mpi", "--json", "run").stdout == before
    alone = work.run("tarry", "report", "--json", "--rank=1", "run").stdout
    assert work.mpirun(2, "tarry", "report", "--json", "--rank=1", "run").stdout == alone


@pytest.mark.parametrize("offset, value", [(16, 1 << 31), (20, 0)])
def test_garbled_names_are_reported(work, offset, value):
    build(work)
    run(work, "./app", "true")
    change_record(work, NAMES, offset, "<I", value)
    assert re.search("garbled record of names", work.run("tarry", "report", status=2).stderr)


def test_names_that_an_earlier_build_stored(work):
    shutil.copytree(TESTS / "data/names", work.path / "tarry-data")
    assert "main/advance/solve/sweep/kernel/stacks.c:10" in call_paths(work)
