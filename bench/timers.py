"""Timers and events through TAU's macros, and what grows with their number."""
import os

from harness import PREFIX, Bench

GOALS = {"timer": 1.15, "timer, TARRY_SCOPE": 1.15, "timer, on every core at once": 1.15,
         "1,000 timers in random order": 1.3, "user event": 0.3, "timer in a disabled group": 0.05}


def steady_costs(bench: Bench) -> None:
    static = ["-DPROFILING_ON", f"-I{PREFIX / 'include'}", str(PREFIX / "lib/libtarry.a")]
    programs = {"C": bench.build("timers.c"),
                "C++": bench.build("timers.c", compiler="c++", output="timers_cxx"),
                "C, static": bench.build("timers.c", *static, linked=False, output="timers_static")}
    for way, program in programs.items():
        for name, cost in bench.costs(program).items():
            if way == "C" or name in GOALS:
                bench.cost_row(f"{name} ({way})", cost, GOALS.get(name))


def counters(bench: Bench) -> None:
    """Each of these events that this machine and the PAPI that Tarry was built with have."""
    program = bench.build("counters.c", *os.environ.get("PAPI_FLAGS", "-lpapi").split(), "-lsde")
    for event in ("sde:::BENCH::COUNT", "PAPI_TOT_INS", "perf::TASK-CLOCK"):
        env = {"TAU_METRICS": f"TIME,{event}"}
        if bench.work.run(program, event, env=env, status=None).returncode == 0:
            costs = bench.costs(program, event, env=env)
            bench.row(f"timer with {event}", costs["timer"].nanoseconds, "ns",
                      ("two reads", costs["two reads"].nanoseconds), 1.05)


def growth(bench: Bench) -> None:
    program = bench.build("growth.c")
    for what, label, counts in (("timers", "first call of a new timer", (100_000, 1_000_000)),
                                ("threads", "short thread with 3 timers", (1000, 10_000))):
        for count in counts:
            bench.clear()
            bench.row(f"{label}, of {count:,}", float(bench.output(program, what, count)), "us")
            whole = bench.time(program, what, count, repeats=2, before=bench.clear)
            bench.row("  the whole run, with its dump at exit", whole.seconds * 1e3, "ms")
    bench.row("memory of a thread with 1,000 timers", float(bench.output(program, "thread-memory", 1000)), "KiB",
              goal=88)


def run(bench: Bench) -> None:
    for part in (steady_costs, counters, growth):
        bench.clear()
        part(bench)
