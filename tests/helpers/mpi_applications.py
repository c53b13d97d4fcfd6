"""Real programs that know nothing of Tarry: their inputs, and the numbers that they compute."""
import re
from pathlib import Path

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
PETSC_EXAMPLES = sorted(Path("/usr/share/petsc").glob("*/share/petsc/examples/src/ksp/ksp/tutorials/ex2.c"))


def lammps_command(folder, steps):
    (folder / "in.melt").write_text(re.sub(r"(?m)^run\s+\d+", f"run {steps}", MELT.read_text()))
    return ["lmp", "-in", "in.melt", "-log", "none"]


def lammps_results(_, stdout):
    return re.search(r"(?s)\n *Step.*?\nLoop time", stdout)[0]


def hpcc_command(folder, order, rows=2, columns=2):
    text = HPCC_INPUT.read_text()
    for name, value in {"Ns": order, "Ps": rows, "Qs": columns}.items():
        text = re.sub(rf"(?m)^\d+ +{name}$", f"{value} {name}", text)
    (folder / "hpccinf.txt").write_text(text)
    return ["hpcc"]


def hpcc_results(folder, _):
    output = folder / "hpccoutf.txt"
    results = re.findall(r"(?m)^(?:Success|HPL_\w*norm\w|PTRANS_residual|MPIFFT_maxErr|MPIRandomAccess_Errors)=.*",
                         output.read_text())
    output.unlink()
    assert "Success=1" in results and len(results) > 5
    return results
