"""What each benchmark module uses: building, running, timing and reporting.

A module has `def run(bench: Bench) -> None`. Small programs time themselves with programs/measure.h,
which prints one line for each cost beside the floor of the same run.
"""
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Mapping, NamedTuple, Optional, Union

BENCH = Path(__file__).resolve().parent
PROGRAMS = BENCH / "programs"
sys.path.append(str(BENCH.parent / "tests/helpers"))
from support import PREFIX, Workspace  # noqa: E402

__all__ = ["BENCH", "PREFIX", "PROGRAMS", "Bench", "Cost", "Timing", "Word"]

Word = Union[str, int, Path]
Environment = Optional[Mapping[str, str]]


class Cost(NamedTuple):
    nanoseconds: float
    floor: float


class Timing(NamedTuple):
    seconds: float
    peak_mib: float


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = Workspace(folder)
        self.missed: list[str] = []

    def build(self, source: str, *flags: Word, compiler: Optional[str] = None, mpi: bool = False,
              linked: bool = True, output: Optional[str] = None) -> Path:
        """Compiles a file of bench/programs with -O2, linked as users link it."""
        return Path(self.work.build(PROGRAMS / source, "-O2", f"-I{PROGRAMS}", *flags, compiler=compiler,
                                    mpi=mpi, linked=linked, output=output))

    def output(self, *command: Word, env: Environment = None) -> str:
        return str(self.work.run(*command, env=env, timeout=900).stdout)

    def costs(self, *command: Word, env: Environment = None) -> dict[str, Cost]:
        """The lines that measure.h printed, by name; of several ranks or threads, the slowest."""
        found: dict[str, Cost] = {}
        for line in self.output(*command, env=env).splitlines():
            if line.startswith("cost\t"):
                _, name, nanoseconds, floor = line.split("\t")
                cost = Cost(float(nanoseconds), float(floor))
                found[name] = max(cost, found.get(name, cost))
        return found

    def time(self, *command: Word, env: Environment = None, repeats: int = 5,
             before: Optional[Callable[[], None]] = None) -> Timing:
        """The best wall time of a whole command, whose output is thrown away, and its peak memory."""
        timings = []
        for _ in range(repeats):
            if before:
                before()
            start = time.perf_counter()
            process = self.work.start(*command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            timings.append(Timing(time.perf_counter() - start, usage.ru_maxrss / 1024))
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise RuntimeError(f"{command[0]} ended with status {process.returncode}")
        return min(timings)

    def has(self, program: str) -> bool:
        """Whether a peer or application is installed; says so if it is not."""
        if not shutil.which(program):
            print(f"  ({program} is not installed)")
        return bool(shutil.which(program))

    def row(self, name: str, value: float, unit: str, beside: Optional[tuple[str, float]] = None,
            goal: Optional[float] = None, at_least: bool = False) -> None:
        """Prints a figure. With `beside`, a yardstick in the same unit, the goal is for their ratio."""
        judged = value / beside[1] if beside else value
        line = f"  {name:<60} {value:>9.{2 if abs(value) < 100 else 0}f} {unit:<6}"
        line += f" {judged:6.2f} x {beside[0]:<12}" if beside else " " * 22
        if goal is not None:
            met = judged >= goal if at_least else judged <= goal
            line += f" goal {'>=' if at_least else '<='} {goal:g}{'' if met else '  MISSED'}"
            self.missed += [] if met else [name]
        print(line.rstrip(), flush=True)

    def cost_row(self, name: str, cost: Cost, goal: Optional[float] = None) -> None:
        self.row(name, cost.nanoseconds, "ns", ("floor", cost.floor), goal)

    def clear(self) -> None:
        """Removes the profiles and traces of earlier runs."""
        for path in self.folder.glob("profile.*"):
            path.unlink()
        for path in [*self.folder.glob("tarry-data"), *self.folder.glob("MULTI__*")]:
            shutil.rmtree(path)
