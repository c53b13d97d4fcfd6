"""Installs Tarry from a copy of its sources, as a user would, and tries the result."""
import shutil

from support import PREFIX, PROGRAMS


def install_and_run_the_main_job(work, sources):
    """Installs, removes the sources, moves the tree, and measures an MPI program with it."""
    work.env["PATH"] = work.env["PATH"].removeprefix(f"{PREFIX / 'bin'}:")
    work.run("make", "-j2", "CFLAGS=-O0", "install", f"PREFIX={work.path / 'first'}", cwd=sources, timeout=900)
    shutil.rmtree(sources)
    prefix = (work.path / "first").rename(work.path / "moved")
    work.env["PATH"] = f"{prefix / 'bin'}:{work.env['PATH']}"

    work.run("tau_cc.sh", PROGRAMS / "tau/barrier.c", "-o", "linked")
    work.mpirun(2, "./linked")
    summary = work.run("pprof", "-s").stdout
    assert "MPI_Barrier()" in summary and " main" in summary

    work.run("mpicc", PROGRAMS / "tau/barrier.c", "-o", "unchanged")
    assert "2 ranks" in work.run("tarry", "run", "--format=profile", "-o", "second", "mpirun", "-np", 2,
                                 "./unchanged").stderr
    assert work.profile("second/profile.1.0.0").rows["MPI_Barrier()"].calls == 1
