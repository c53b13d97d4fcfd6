"""Recording a trace beside uftrace and EZTrace, and reading one back."""
import json
import shutil
from pathlib import Path

from harness import Bench, Cost, Word
import slow_server  # in tests/helpers, which harness puts on the path

TRACE = {"TAU_TRACE": "1", "TAU_PROFILE_FORMAT": "none"}
MEASURED_BATCHES, CALLS_IN_A_BATCH = 101, 50000


def size_of(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.glob(pattern))


def recording(bench: Bench) -> None:
    timers = bench.build("traced_timers.c")
    costs = bench.costs(timers, env=TRACE)
    bench.cost_row("traced timer, writing included", costs["one"], 2)
    bench.cost_row("  1,000 timers in random order", costs["many"], 2)
    bench.cost_row("  on all cores at once", costs["threads"], 2)
    bench.cost_row("traced user event", costs["event"])
    bench.clear()
    costs = bench.costs(timers, env={**TRACE, "TARRY_TRACE_RING": "4"})
    bench.cost_row("traced timer, in a ring of 4 MiB", costs["one"], 2)
    bench.clear()

    events = 2 * MEASURED_BATCHES * CALLS_IN_A_BATCH
    hooked = bench.build("hooks.c", "-finstrument-functions", output="hooked")
    costs = bench.costs(hooked, env={**TRACE, "TAU_THROTTLE": "0"})
    bench.cost_row("traced function, by compiler hooks", costs["hot function"], 2)
    bench.row("  bytes an event", size_of(bench.folder, "tarry-data/*.trace") / events, "B", goal=6)
    bench.clear()
    if bench.has("uftrace"):
        bare = bench.build("hooks.c", "-finstrument-functions", linked=False, output="bare")
        bench.cost_row("  uftrace, whose writer runs on another core",
                       bench.costs("uftrace", "record", "--no-libcall", "--no-sched", bare)["hot function"])
        bench.row("  uftrace, bytes an event", size_of(bench.folder, "uftrace.data/*.dat") / events, "B")
        shutil.rmtree(bench.folder / "uftrace.data")


def recording_to_server(bench: Bench) -> None:
    """Whole runs, since a median of batches would hide the waits."""
    timers = bench.build("traced_timers.c")
    local = bench.time(timers, env=TRACE, repeats=3, before=bench.clear)
    bench.clear()
    try:
        with slow_server.mounted(bench.work, delay_ms=5) as server:
            served = bench.time(timers, env={**TRACE, "PROFILEDIR": str(server.mount)}, repeats=3)
    except slow_server.Unavailable as reason:
        print(f"  ({reason})")
        return
    shutil.rmtree(server.disk)
    bench.row("traced run, on a server with 5 ms to open, close or rename", served.seconds, "s",
              ("local folder", local.seconds))


def recording_mpi(bench: Bench) -> None:
    program = bench.build("traced_mpi.c", mpi=True, linked=False, output="bare_mpi")

    def pair(*tool: Word) -> Cost:
        return bench.costs("mpirun", "-np", 1, *tool, program, "self", 2000)["pair"]

    def report(name: str, cost: Cost, size: int) -> None:
        bench.cost_row(name, Cost((cost.nanoseconds - bare.nanoseconds) / 2, cost.floor))
        bench.row("  bytes an event", size / (MEASURED_BATCHES * 2000 * 6), "B", goal=None if "EZ" in name else 6)

    bare = pair()
    report("traced MPI call", pair("tarry", "run", "--trace"), size_of(bench.folder, "tarry-data/*.trace"))
    bench.clear()
    if bench.has("eztrace"):
        report("  EZTrace", pair("eztrace", "-t", "openmpi"), size_of(bench.folder, "*_trace/*/*.evt"))


def reading(bench: Bench, program: Path, kind: str, steps: int, ranks: int = 4, exports: bool = False) -> float:
    """Returns the peak memory of tarry waits."""
    bench.clear()
    bench.output("mpirun", "-np", ranks, program, kind, steps, env=TRACE)
    events = json.loads(bench.output("tarry", "waits", "--json"))["event_count"]
    timing = bench.time("tarry", "waits", repeats=3)
    bench.row(f"tarry waits: {kind}, {ranks} ranks, {events / 1e6:.1f} M events", events / 1e6 / timing.seconds, "M/s",
              goal=20, at_least=True)
    commands: dict[str, list[Word]] = {
        **{name: ["tarry", "export", "--format", name] for name in ("csv", "perfetto")},
        **{name: ["tarry", "export", "--format", name, "-o", "out"] for name in ("otf2", "tau-trace")},
        "tau_treemerge.pl": ["tau_treemerge.pl", "-m", "out/tau.trc"]}
    for name, command in commands.items() if exports else []:
        export = bench.time(*command, repeats=2)
        bench.row(f"  {name}, in {export.peak_mib:.0f} MiB", events / 1e6 / export.seconds, "M/s")
    shutil.rmtree(bench.folder / "out", ignore_errors=True)
    return timing.peak_mib


def run(bench: Bench) -> None:
    recording(bench)
    recording_to_server(bench)
    recording_mpi(bench)
    program = bench.build("traced_mpi.c", mpi=True)
    short = reading(bench, program, "solver", 10000)
    long = reading(bench, program, "solver", 100000, exports=True)
    bench.row("  memory of tarry waits at ten times the length", long, "MiB", ("the shorter", short), goal=1.1)
    reading(bench, program, "messages", 400000)
    reading(bench, program, "messages", 20000, ranks=32)
