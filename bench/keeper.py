"""What the keeper costs: its CPU time beside the program's, and its memory."""
import contextlib
import ctypes
import os
import re
import statistics
from typing import Iterator

from harness import Bench, Cost, Environment, Word

RANKS = 16


class Keepers:
    seconds = 0.0


@contextlib.contextmanager
def adopted_keepers() -> Iterator[Keepers]:
    """Keepers are orphans. A subreaper inherits them, and so learns what they have used."""
    set_child_subreaper, keepers, prctl = 36, Keepers(), ctypes.CDLL(None).prctl
    prctl(set_child_subreaper, 1, 0, 0, 0)
    yield keepers
    prctl(set_child_subreaper, 0, 0, 0, 0)
    with contextlib.suppress(ChildProcessError):
        while usage := os.wait4(-1, 0)[2]:
            keepers.seconds += usage.ru_utime + usage.ru_stime


def share(bench: Bench, name: str, *command: Word, env: Environment = None) -> None:
    with adopted_keepers() as keepers:
        seconds = bench.time(*command, env=env, repeats=1, before=bench.clear).seconds
    bench.row(f"keeper's CPU time, {name}", 100 * keepers.seconds / seconds, "%", goal=1)


def calls(bench: Bench) -> None:
    program = bench.build("hooks.c", "-finstrument-functions")
    exact = {"TAU_THROTTLE": "0"}
    for name, env, count, goal in (("function timed exactly", exact, 40_000_000, 1.05),
                                   ("hot function", None, 200_000_000, 0.2),
                                   ("traced function", {**exact, "TAU_TRACE": "1"}, 30_000_000, 1.5)):
        costs, shares = [], []
        for _ in range(5):
            bench.clear()
            with adopted_keepers() as keepers:
                cost = bench.costs(program, count, env=env)["hot function"]
            shares.append(keepers.seconds * 1e9 / count)
            costs.append(Cost(cost.nanoseconds + shares[-1], cost.floor))
        bench.cost_row(f"{name}, with the keeper's time", sorted(costs)[2], goal)
        bench.row("  the keeper's part", statistics.median(shares), "ns")


def serial(bench: Bench) -> None:
    program = bench.build("serial.cpp", linked=False)
    runs = [(bench.costs(program), bench.costs("tarry", "run", program)) for _ in range(5)]
    for name in runs[0][0]:
        bare, measured = (min(run[side][name].nanoseconds for run in runs) for side in (0, 1))
        bench.row(f"{name} under tarry run", measured, "ns", ("bare", bare), 1.02)
    share(bench, "for a serial program under tarry run", "tarry", "run", program)


def rank_memory(bench: Bench) -> None:
    """The program prints its own resident size, and that of a keeper if it finds one."""
    program = bench.build("rank_memory.c", mpi=True, linked=False)
    bare = bench.output("mpirun", "-np", RANKS, program)
    measured = bench.output("mpirun", "-np", RANKS, "tarry", "run", program)
    before, after = (statistics.mean(map(int, re.findall(r"rank (\d+)", text))) for text in (bare, measured))
    keeper = max(map(int, re.findall(r"keeper (\d+)", measured)))
    bench.row(f"memory of a keeper of {RANKS} ranks", keeper / 1024, "MiB")
    bench.row("memory added to a rank, with its share of that", (after - before + keeper / RANKS) / 1024, "MiB",
              goal=2.2)


def run(bench: Bench) -> None:
    for part in (calls, serial, rank_memory):
        part(bench)
