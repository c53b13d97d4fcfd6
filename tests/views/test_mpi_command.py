"""tarry mpi, on native runs and on TAU's files."""
import csv
import re
import signal
import time

import pytest

from mpi_support import RING_MATRIX, built_once, matrix, measure, needs_mpi
from tau_files import profile_text

ring = built_once("mpi/ring.c")


def write_tau_ring(folder, ranks, ranks_on_host, with_matrix=True):
    """Rank r spends r + 1 ms of 1 s in MPI, and sends r + 1 messages of 100 bytes to the next."""
    for rank in range(ranks):
        count = rank + 1
        sizes = (count, 100, 100, 100, count * 100 ** 2)
        to_next = f"Message size sent to node {count % ranks}"
        events = [("Message size sent to all nodes", *sizes), (to_next, *sizes), (to_next + " : MPI_Send()  ", *sizes),
                  ("Message size for broadcast", 2, 8, 8, 8, 128)]
        rows = [(".TAU application", 1, count, 1e6 - 1000 * count, 1e6),
                ("MPI_Send()  ", count, 0, 1000 * count, 1000 * count, "MPI")]
        (folder / f"profile.{rank}.0.0").write_text(profile_text(
            rows, events if with_matrix else [], metadata={"Hostname": f"host{rank // ranks_on_host}"}))


def test_taus_files_give_time_hosts_and_the_matrix(work):
    write_tau_ring(work.path, 4, 2)
    assert matrix(work) == {(0, 1): (1, 100), (1, 2): (2, 200), (2, 3): (3, 300), (3, 0): (4, 400)}
    summary = work.json("mpi")
    assert [row["mpi_seconds"] for row in summary["ranks"]] == pytest.approx([0.001, 0.002, 0.003, 0.004])
    assert summary["mpi_share"] == pytest.approx(0.0025)
    assert {row["kind"]: row["bytes"] for row in summary["traffic"] if row["count"]} == {
        "sent": 1000, "within_hosts": 400, "between_hosts": 600, "collective": 64}
    assert [row["from"] for row in summary["busiest_pairs"]] == [3, 2, 1, 0]
    assert work.run("tarry", "mpi", "--csv").stdout.splitlines()[1].startswith("MPI_Send(),10,")
    assert matrix(work, "--rank", "1-2") == {(1, 2): (2, 200), (2, 3): (3, 300)}
    assert work.json("mpi", "--matrix")["matrix"][0] == {"from": 0, "to": 1, "messages": 1, "bytes": 100}


def test_the_heat_map_shades_by_bytes(work):
    write_tau_ring(work.path, 4, 4)
    text = work.run("tarry", "mpi", "--matrix", env={"LC_ALL": "C"}).stdout
    assert "  0 1 2 3\n0 . **. .\n1 . . ##.\n2 . . . ##\n3 ##. . .\n" in text
    assert "** to 100 B  ## to 400 B" in text


@pytest.mark.parametrize("width", [60, 120])
def test_a_large_run_fits_the_terminal(work, width):
    write_tau_ring(work.path, 300, 100)
    lines = work.run("tarry", "mpi", env={"COLUMNS": str(width), "LC_ALL": "C"}).stdout.splitlines()
    assert max(map(len, lines)) <= width and len(lines) < 100
    assert f"Each row and column stands for {12 if width == 60 else 10} ranks." in lines
    assert lines[lines.index("Time in MPI by rank") + 2].split()[0] == "299"


def test_gaps_in_the_data_are_named(work):
    write_tau_ring(work.path, 4, 4, with_matrix=False)
    assert "TAU_COMM_MATRIX=1" in work.run("tarry", "mpi").stdout
    assert "TAU_COMM_MATRIX=1" in work.run("tarry", "mpi", "--matrix", "--csv").stderr
    write_tau_ring(work.path, 4, 4)
    (work.path / "profile.2.0.0").write_text("garbled")
    result = work.run("tarry", "mpi")
    assert "incomplete" in result.stdout and "profile.2.0.0" in result.stderr
    assert work.json("mpi")["complete"] is work.json("mpi", "--matrix")["complete"] is False


def test_a_run_without_mpi_and_a_folder_without_a_run(work):
    for flags in ([], ["--matrix", "--csv"]):
        assert work.run("tarry", "mpi", *flags, status=2).stdout == ""
    (work.path / "profile.0.0.0").write_text(profile_text([("main", 1, 0, 5, 5)]))
    assert work.run("tarry", "mpi").stdout == "This run has no MPI calls.\n"
    assert work.json("mpi")["functions"] == []


@needs_mpi
def test_a_native_run_in_each_format(work, ring):
    measure(work, 2, ring)
    text = work.run("tarry", "mpi").stdout
    assert re.search(r"MPI_Isend\(\) +ring\.c:13 +main +8 .* 112 B +8 B to 32 B", text)
    assert re.search(r"within hosts +8 +112 B", text)
    sites = csv.DictReader(work.run("tarry", "mpi", "--csv", "--sort", "bytes", "--limit", "2").stdout.splitlines())
    assert {(site["name"], site["bytes"]) for site in sites} == {("MPI_Isend()", "112"), ("MPI_Waitall()", "112")}
    assert [(row["least_bytes"], row["count"], row["bytes"]) for row in work.json("mpi")["sizes"]
            if row["kind"] == "sent"] == [(8, 4, 48), (16, 4, 64)]
    assert matrix(work, "--name", "Isend") == RING_MATRIX and matrix(work, "--name", "Wait") == {}
    work.run("tarry", "merge", "-o", "packed")
    assert matrix(work, "packed") == RING_MATRIX


@needs_mpi
def test_a_hung_run_says_whom_each_rank_waits_for(work):
    program = work.build("mpi/stuck.c", mpi=True, linked=False)
    job = work.start("mpirun", "-np", "4", "tarry", "run", program)
    expected = ["MPI_Ssend", "MPI_Wait", "MPI_Waitall", "MPI_Allreduce"]
    try:
        for _ in range(600):
            time.sleep(0.1)
            result = work.run("tarry", "top", "--once", status=None)
            if all(name + "()" in result.stdout for name in expected):
                break
        sites = {site["name"]: site for site in work.json("mpi")["call_sites"]}
    finally:
        job.send_signal(signal.SIGTERM)
        job.wait()
    text = " ".join(result.stdout.split())
    assert re.search(r"rank 1\b.{0,20}tag 11", text) and re.search(r"rank 2\b.{0,20}tag 22", text)
    assert all(sites[name + "()"]["file"].endswith("stuck.c") for name in expected)
