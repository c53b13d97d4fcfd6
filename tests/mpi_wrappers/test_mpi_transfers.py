"""Bytes of collectives, one-sided calls and MPI-IO, against sums from tests/programs/mpi/transfers.c."""
import pytest

from mpi_support import built_once, bytes_by_function, calls, matrix, measure, needs_mpi, open_mpi_version

pytestmark = needs_mpi
transfers = built_once("mpi/transfers.c")


def with_forms(prefix, sizes):
    return {**sizes, **{prefix + name.lower(): size for name, size in sizes.items()}}


# Over three ranks: what each gives, or what it gets if it gives nothing.
BYTES = {
    "collectives": with_forms("I", {
        "Bcast": 3 * 20, "Reduce": 3 * 24, "Allreduce": 3 * 28, "Scan": 3 * 32, "Exscan": 3 * 36,
        "Reduce_scatter": 3 * 24, "Reduce_scatter_block": 3 * 48, "Gather": 3 * 8, "Gatherv": 4 + 8 + 12,
        "Scatter": 36 + 2 * 12, "Scatterv": 24 + 4 + 12, "Allgather": 3 * 16, "Allgatherv": 4 + 8 + 12,
        "Alltoall": 3 * 60, "Alltoallv": 3 * 24, "Alltoallw": 3 * (1 + 2 * 2 + 3 * 8)}),
    "in_place": {"Allreduce": 3 * 28, "Allgather": 3 * 16, "Allgatherv": 24, "Alltoall": 3 * 60,
                 "Alltoallv": 4 * (3 + 6 + 9), "Alltoallw": 4 * (3 + 6 + 9), "Gather": 3 * 8, "Gatherv": 24,
                 "Scatter": 36 + 2 * 12, "Scatterv": 24 + 4 + 12},
    "two_groups": {"Bcast": 2 * 20, "Reduce": 2 * 24, "Gather": 2 * 8, "Scatter": 2 * 12, "Alltoall": 20 + 40 + 20},
    "neighbors": with_forms("I", {
        "Neighbor_allgather": 3 * 12, "Neighbor_allgatherv": 3 * 8, "Neighbor_alltoall": 20 + 40 + 20,
        "Neighbor_alltoallv": 4 + 8, "Neighbor_alltoallw": 3 * 32}),
    "one_sided": {**with_forms("R", {"Put": 3 * 8, "Get": 3 * 12, "Accumulate": 3 * 16, "Get_accumulate": 3 * 40}),
                  "Fetch_and_op": 3 * 4, "Compare_and_swap": 3 * 12},
    "persistent_collectives": {"Start": 3 * 4 * 28},
}


@pytest.mark.parametrize("case", BYTES)
def test_bytes_of_each_call(work, transfers, case):
    measure(work, 3, transfers, case)
    assert bytes_by_function(work.json("mpi")) == BYTES[case]
    assert matrix(work) == {}


def test_collectives_have_taus_events(work, transfers):
    measure(work, 3, transfers, "collectives")
    on_root = {"broadcast": 20, "reduce": 24, "all-reduce": 28, "scan": 32, "exscan": 36, "reduce-scatter": 8 + 16,
               "gather": 8, "gatherv": 24, "scatter": 12, "scatterv": 24, "all-gather": 16 + 24,
               "all-to-all": (20 + 20) + (24 + 24) + (29 + 12)}
    events = {name[len("Message size for "):]: round(event.count * event.mean)
              for name, event in work.profile("profile.1.0.0").events.items()}
    assert events == with_forms("i", on_root)
    assert "Message size for gather" not in work.profile().events


@pytest.mark.parametrize("romio", [False, True])
def test_file_accesses_count_and_mpis_own_calls_do_not(work, transfers, romio):
    component = {4: "romio321", 5: "romio341"}.get(open_mpi_version())
    if romio and not component:
        pytest.skip("this MPI has only one kind of MPI-IO")
    measure(work, 2, transfers, "files", env={"OMPI_MCA_io": component} if romio else {})
    summary = work.json("mpi")
    assert bytes_by_function(summary) == {name: 2 * size for name, size in {
        "File_write_at": 4, "File_write_at_all": 400, "File_write_at_all_end": 16, "File_write_ordered": 20,
        "File_read": 24, "File_read_all": 28, "File_read_at": 40, "Wait": 12 + 32}.items()}
    assert {name: count for name, count in calls(summary).items() if "File" not in name} == {
        "MPI_Init_thread()": 2, "MPI_Comm_rank()": 2, "MPI_Comm_size()": 2, "MPI_Wait()": 4, "MPI_Barrier()": 2,
        "MPI_Finalize()": 2}
    events = work.profile().events
    assert events["MPI-IO Bytes Written"][:3] == (5, 400, 4)
    assert events["MPI-IO Bytes Read"][:3] == (4, 40, 24)
    assert events["MPI-IO Read Bandwidth (MB/s)"].count == 4
    assert events["MPI-IO Write Bandwidth (MB/s)"].min > 0
