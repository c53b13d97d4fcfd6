"""Real MPI programs with and without `tarry run`, beside the difference between runs without it."""
import os
import statistics

from harness import Bench, Word
import mpi_applications as applications

ROUNDS = 5
RANKS = min(len(os.sched_getaffinity(0)), 4)
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OMPI_MCA_mpi_yield_when_idle": "0"}


def compare(bench: Bench, name: str, command: list[Word]) -> None:
    launchers: list[list[Word]] = [[], ["tarry", "run"]]
    rounds = [[bench.time("mpirun", "-np", RANKS, *launcher, *command, env=ENVIRONMENT, repeats=1,
                          before=bench.clear).seconds for launcher in launchers] for _ in range(ROUNDS)]
    bare, measured = zip(*rounds)
    usual = statistics.median(bare)
    bench.row(f"{name}, slowest less fastest bare run", max(bare) - min(bare), "s", ("bare", usual))
    bench.row(f"{name}, under tarry run", statistics.median(measured), "s", ("bare", usual),
              goal=round(1 + (max(bare) - min(bare)) / usual, 3))


def run(bench: Bench) -> None:
    if not bench.has("mpirun"):
        return
    if bench.has("lmp") and applications.MELT.exists():
        compare(bench, "LAMMPS melt", applications.lammps_command(bench.folder, 2000))
    if bench.has("hpcc"):
        compare(bench, "HPCC", applications.hpcc_command(bench.folder, 1000, 1, RANKS))
    if applications.PETSC_EXAMPLES:
        flags = bench.output("pkg-config", "--cflags", "--libs", "PETSc").split()
        program = bench.build(str(applications.PETSC_EXAMPLES[-1]), *flags, mpi=True, linked=False)
        compare(bench, "PETSc ex2", [program, "-m", 250, "-n", 250])
    else:
        print("  (PETSc's examples are not installed)")
