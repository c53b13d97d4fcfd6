"""The MPI tests on Open MPI 5 and MPICH, and programs of one MPI under a Tarry built for another."""
import os
import sys

import pytest

from conda import install
from mpi_support import RING_MATRIX, matrix
from support import PREFIX, ROOT, TESTS, Workspace

PACKAGES = {"openmpi": ["openmpi>=5", "gfortran"], "mpich": ["mpich>=4", "gfortran"]}


def environment_of(prefix):
    """Its Fortran modules need its own compiler; C and C++ do not."""
    compilers = {f"{mpi}_{language}": compiler for mpi in ("OMPI", "MPICH")
                 for language, compiler in {"CC": "cc", "CXX": "c++"}.items()}
    tools = prefix / "only-mpi"
    tools.mkdir(exist_ok=True)
    for path in [*prefix.glob("bin/mpi*"), *prefix.glob("bin/*-gfortran")]:
        script = tools / path.name
        script.write_text(f'#!/bin/sh\nexec "{path}" "$@"\n')
        script.chmod(0o755)
    return {**compilers, "PATH": f"{tools}:{os.environ['PATH']}", "LD_RUN_PATH": str(prefix / "lib")}


@pytest.fixture(scope="module", params=PACKAGES)
def other(request):
    """The MPI's name, its environment, and a Tarry that was built for it."""
    prefix = install(request.param, *PACKAGES[request.param])
    build = prefix / "tarry"
    Workspace(ROOT).run("make", "-s", f"-j{os.cpu_count()}", f"BUILD={build}", f"MPICC={prefix}/bin/mpicc",
                        timeout=1800)
    return request.param, environment_of(prefix), build


def test_the_mpi_tests_pass(other):
    _, environment, build = other
    Workspace(ROOT).run(sys.executable, "-B", "-m", "pytest", "-c", TESTS / "pytest.ini",
                        *TESTS.glob("*/test_mpi_*.py"),
                        env={**environment, "TARRY_PREFIX": str(build)}, timeout=3600)


def assert_runs_on(work, name, tarry, program):
    result = work.mpirun(2, tarry, "run", program)
    assert result.stdout == "3\n"
    if name == "mpich":
        assert "tarry: MPI calls are not measured" in result.stderr
    else:
        assert "only the MPI functions that both have" in result.stderr and matrix(work) == RING_MATRIX


@pytest.mark.parametrize("source", [["mpi/ring.c"], ["mpi/ring.F90", "-DF08"]], ids=["C", "Fortran"])
def test_its_program_under_the_systems_tarry(work, other, source):
    name, environment, _ = other
    work.env.update(environment, PATH=f"{PREFIX / 'bin'}:{environment['PATH']}")
    assert_runs_on(work, name, "tarry", work.build(*source, mpi=True, linked=False))


@pytest.mark.parametrize("source", [["mpi/ring.c"], ["mpi/ring.F90", "-DF08"]], ids=["C", "Fortran"])
def test_the_systems_program_under_its_tarry(work, other, source):
    name, _, build = other
    assert_runs_on(work, name, build / "bin/tarry", work.build(*source, mpi=True, linked=False))


def test_the_rest_builds_without_mpi(work):
    result = Workspace(ROOT).run("make", "-s", f"-j{os.cpu_count()}", f"BUILD={work.path}/build", "MPICC=no-mpicc",
                                 timeout=1800)
    assert "Leaving out the MPI wrappers" in result.stdout
    work.run("build/bin/tarry", "run", work.build("mpi/prober.c", linked=False))
    assert work.run("build/bin/tarry", "mpi").stdout == "This run has no MPI calls.\n"
