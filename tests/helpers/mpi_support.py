"""What the tests of MPI share. They run on whichever MPI is first on the PATH."""
import shutil
import subprocess
from collections import Counter

import pytest

from support import PREFIX

WRAPPERS = PREFIX / "lib" / "libtarry-mpi.so"
needs_mpi = pytest.mark.skipif(not WRAPPERS.exists(), reason="Tarry was built without MPI")

RING_CALLS = {"MPI_Init()": 2, "MPI_Comm_rank()": 2, "MPI_Irecv()": 8, "MPI_Isend()": 8, "MPI_Waitall()": 8,
              "MPI_Allgatherv()": 2, "MPI_Comm_get_attr()": 2, "MPI_Finalize()": 2}
RING_MATRIX = {(0, 1): (4, 48), (1, 0): (4, 64)}


def open_mpi_version():
    """Its major number, or 0 for another MPI."""
    words = subprocess.run(["mpirun", "--version"], capture_output=True, text=True).stdout.split() \
        if shutil.which("mpirun") else []
    return int(words[3].split(".")[0]) if words[1:2] in (["(Open"], ) else 4 if "(OpenRTE)" in words else 0


def built_once(source):
    """A fixture: the program, built without Tarry."""
    @pytest.fixture(scope="module")
    def program(built):
        return built(source, mpi=True, linked=False)
    return program


def measure(work, ranks, *command, **options):
    result = work.mpirun(ranks, "tarry", "run", "--format=profile", *command, **options)
    if "older MPI" in result.stdout:
        pytest.skip("this MPI lacks the calls")
    assert "tarry:" not in result.stderr, result.stderr
    return result


def matrix(work, *arguments):
    """{(from, to): (messages, bytes)}"""
    heading, *lines = work.run("tarry", "mpi", "--matrix", "--csv", *arguments).stdout.splitlines()
    assert heading == "from,to,messages,bytes"
    rows = [tuple(map(int, line.split(","))) for line in lines]
    assert rows == sorted(rows)
    return {row[:2]: row[2:] for row in rows}


def calls(summary):
    return {row["name"]: row["calls"] for row in summary["functions"]}


def bytes_by_function(summary):
    return {row["name"][len("MPI_"):-len("()")]: row["bytes"] for row in summary["functions"] if row["bytes"]}


def assert_all_arrived(summary, pairs):
    """Each rank has received just what `pairs` says was sent to it."""
    messages, sizes = Counter(), Counter()
    for (_, to), (count, size) in pairs.items():
        messages[to] += count
        sizes[to] += size
    for row in summary["ranks"]:
        assert (row["messages_received"], row["bytes_received"]) == (messages[row["rank"]], sizes[row["rank"]])
