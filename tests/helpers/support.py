"""Builds and runs programs against the built tree, and reads TAU's text files independently."""
import json
import os
import re
import shlex
import subprocess
from collections import namedtuple
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
ROOT = TESTS.parent
PREFIX = Path(os.environ.get("TARRY_PREFIX", ROOT / "build"))
PROGRAMS = TESTS / "programs"

# Many ranks on few cores of one machine, without the network.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}

Row = namedtuple("Row", "calls subrs excl incl group")  # microseconds
Event = namedtuple("Event", "count max min mean sumsqr")
TextProfile = namedtuple("TextProfile", "rows events metadata")


class Workspace:
    def __init__(self, path):
        self.path = path
        self.env = {name: value for name, value in os.environ.items()
                    if not re.match("TAU_|TARRY_|PROFILEDIR|TRACEDIR|MAKEFLAGS|MAKELEVEL", name)}
        self.env.update(MPI_ENVIRONMENT, PATH=f"{PREFIX / 'bin'}:{os.environ['PATH']}")

    def start(self, *command, env=None, **options):
        return subprocess.Popen([str(word) for word in command], env={**self.env, **(env or {})},
                                **{"cwd": self.path, "stdin": subprocess.DEVNULL, **options})

    def run(self, *command, env=None, status=0, timeout=120, **options):
        """Runs a command to its end. `status=None` accepts any; a signal is its negative number."""
        process = self.start(*command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                             encoding="utf-8", errors="replace", **options)
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        finally:
            process.terminate()
        assert status in (None, process.returncode), \
            f"{shlex.join(process.args)}: status {process.returncode}\n{stdout}{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def mpirun(self, ranks, *command, **options):
        return self.run("mpirun", "-np", ranks, *command, **options)

    def json(self, *arguments, **options):
        return json.loads(self.run("tarry", *arguments, "--json", **options).stdout)

    def build(self, source, *flags, compiler=None, mpi=False, linked=True, output=None):
        """Compiles a file of tests/programs, or one given by its absolute path."""
        source = PROGRAMS / source
        serial, parallel = {".c": ("cc", "mpicc"), ".cpp": ("c++", "mpicxx")}.get(
            source.suffix, ("gfortran", "mpif90"))
        program = self.path / (output or source.stem)
        tarry = [f"-I{PREFIX / 'include'}", "-DPROFILING_ON", f"-L{PREFIX / 'lib'}",
                 f"-Wl,-rpath,{PREFIX / 'lib'}", "-Wl,--push-state,--no-as-needed",
                 *(["-ltarry-mpi"] if mpi else []), "-ltarry", "-Wl,--pop-state"]
        self.run(compiler or (parallel if mpi else serial), "-O1", "-g", "-pthread", f"-I{PROGRAMS}", source,
                 *(tarry if linked else []), *flags, "-o", program)
        return program

    def profile(self, name="profile.0.0.0"):
        return read_text_profile(self.path / name)

    def exported(self, name="profile.0.0.0"):
        """The same from the native files."""
        self.run("tarry", "export", "--format", "tau", "-o", "exported")
        return self.profile(f"exported/{name}")


def read_text_profile(path):
    """Names lose their trailing blanks, and rows of one name are added up."""
    lines = iter(path.read_bytes().decode("utf-8", "replace").split("\n"))
    row_count = int(next(lines).split()[0])
    metadata = dict(re.findall("<name>(.*?)</name><value>(.*?)</value>", next(lines)))
    rows, events = {}, {}
    for _ in range(row_count):
        name, numbers, group = re.fullmatch(r'"(.*)" (\S+ \S+ \S+ \S+) 0 GROUP="([^"]*)" ', next(lines)).groups()
        before = rows.get(name.rstrip(" "), (0, 0, 0, 0))
        rows[name.rstrip(" ")] = Row(*(old + float(new) for old, new in zip(before, numbers.split())), group)
    assert next(lines) == "0 aggregates"
    if heading := next(lines):
        next(lines)
        for _ in range(int(heading.split()[0])):
            name, numbers = re.fullmatch(r'"(.*)" (.*)', next(lines)).groups()
            events[name.rstrip(" ")] = Event(*map(float, numbers.split()))
    assert not any(lines)
    return TextProfile(rows, events, metadata)
