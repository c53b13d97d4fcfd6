"""Regions, flow graphs, pipelines and the ITT collector: each call, and `tarry graph` and `tarry frames`."""
import os
import shutil

from harness import BENCH, PREFIX, Bench, Word

COLLECTOR = {"INTEL_LIBITTNOTIFY64": str(PREFIX / "lib/libtarry-itt.so"), "TAU_PROFILE_FORMAT": "none"}
# A region is a timer, and has its goals.
GOALS = dict.fromkeys(("region", "next region", "wrapped call"), 1.15)
TRACED = ("region", "marker", "argument", "span", "frame in a stage")


def command_row(bench: Bench, name: str, floor: float, *arguments: Word) -> None:
    timing = bench.time("tarry", *arguments, repeats=2)
    bench.row(f"{name} ({timing.peak_mib:.0f} MiB)", 1e3 * timing.seconds, "ms", ("cat", 1e3 * floor))


def compare(bench: Bench, mebibytes: int) -> None:
    with open(bench.folder / "output", "wb") as file:
        file.writelines([os.urandom(1 << 20)] * mebibytes)
    shutil.copy(bench.folder / "output", bench.folder / "reference")
    floor = bench.time("cat", "output", "reference").seconds
    command_row(bench, f"frames --compare, {mebibytes} MiB", floor, "frames", "--compare", "output", "reference",
                "--frame-size", 65536)


def run(bench: Bench) -> None:
    program = bench.build("regions.c", f"-I{BENCH.parent}")
    for name, cost in bench.costs(program, env=COLLECTOR).items():
        bench.cost_row(name, cost, GOALS.get(name))
    traced = bench.costs(program, env={**COLLECTOR, "TAU_TRACE": "1"})
    for name in TRACED:
        bench.cost_row(f"{name}, traced", traced[name], 2)

    for size in (10, 10000, 100000):
        for command, unit, sizes, options in (("graph", "nodes", (size, 1), ("--dot", "--json")),
                                              ("frames", "frames of 3 stages", (1, size), ("--csv",))):
            bench.clear()
            bench.output(program, *sizes, env=COLLECTOR)
            floor = bench.time("cat", *bench.folder.glob("tarry-data/*.tarry")).seconds
            command_row(bench, f"{command}, {size:,} {unit}", floor, command)
            for option in options:
                command_row(bench, f"{command} {option}, {size:,} {unit}", floor, command, option)
    for mebibytes in (1, 128):
        compare(bench, mebibytes)
