"""LAMMPS and HPCC under Tarry, against themselves without it and against Open MPI's own counts."""
import shutil

import pytest

import mpi_applications as applications
from mpi_support import assert_all_arrived, matrix, measure, needs_mpi, open_mpi_version
from tau_files import table

pytestmark = needs_mpi
MONITORING = {"OMPI_MCA_pml": "ob1,monitoring", "OMPI_MCA_pml_monitoring_enable": "2",
              "OMPI_MCA_pml_monitoring_enable_output": "3", "OMPI_MCA_pml_monitoring_filename": "monitor",
              # The monitor takes the messages of the linear all-to-all for the user's.
              "OMPI_MCA_coll_tuned_use_dynamic_rules": "1", "OMPI_MCA_coll_tuned_alltoall_algorithm": "2"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def monitored_matrix(folder):
    pairs = {}
    for path in folder.glob("monitor.*.prof"):
        for line in path.read_text().splitlines():
            if line.startswith("E\t"):
                _, sender, receiver, size, _, count = line.split()[:6]
                pairs[int(sender), int(receiver)] = (int(count), int(size))
    return pairs


@pytest.mark.parametrize("make_command, size, read_results, example, functions", [
    (applications.lammps_command, 50, applications.lammps_results, applications.MELT, "Send Irecv Wait Allreduce"),
    (applications.hpcc_command, 100, applications.hpcc_results, applications.HPCC_INPUT, "Sendrecv Testany Alltoall"),
], ids=["LAMMPS", "HPCC"])
def test_results_are_unchanged_and_the_matrix_is_open_mpis(work, make_command, size, read_results, example, functions):
    if not example.exists() or open_mpi_version() != 4:
        pytest.skip("needs Debian's build of the program, and the Open MPI that it uses")
    command = make_command(work.path, size)
    assert shutil.which(command[0])
    bare = read_results(work.path, work.mpirun(4, *command, env=ONE_THREAD).stdout)
    assert read_results(work.path, measure(work, 4, *command, env={**ONE_THREAD, **MONITORING}).stdout) == bare

    pairs = matrix(work)
    assert len(pairs) >= 8 and pairs == monitored_matrix(work.path)
    assert_all_arrived(work.json("mpi"), pairs)
    shown = {name.strip() for name in table(work.run("pprof", "-s").stdout)}
    assert {f"MPI_{name}()" for name in functions.split()} <= shown
