"""Compiler-instrumented functions and economy mode, beside uftrace."""
from harness import Bench

HOOKS = ("-finstrument-functions", "-finstrument-functions-exclude-file-list=/usr/include,/usr/lib")
UFTRACE = ("uftrace", "record", "--no-libcall", "--no-sched", "--no-event", "-d", "uftrace.data")


def hot_function(bench: Bench) -> None:
    program = bench.build("hooks.c", *HOOKS)
    bench.cost_row("hot function", bench.costs(program)["hot function"], 0.4)
    bench.cost_row("hot function, timed exactly", bench.costs(program, env={"TAU_THROTTLE": "0"})["hot function"])
    if bench.has("uftrace"):
        plain = bench.build("hooks.c", *HOOKS, linked=False, output="hooks_plain")
        bench.cost_row("hot function under uftrace", bench.costs(*UFTRACE, plain)["hot function"])


def whole_program(bench: Bench) -> None:
    bare = ("bare", bench.time(bench.build("hydro.cpp", linked=False, output="bare")).seconds)
    program = bench.build("hydro.cpp", *HOOKS)
    seconds = bench.time(program).seconds
    calls = sum(row.calls for row in bench.work.profile().rows.values())
    bench.row(f"C++ hydrodynamics, every function ({calls / 1e6:.0f} M calls)", seconds, "s", bare, 1.4)
    bench.row("  timed exactly", bench.time(program, env={"TAU_THROTTLE": "0"}).seconds, "s", bare)
    plain = bench.build("hydro.cpp", *HOOKS, linked=False, output="plain")
    bench.row("  with libc's empty hooks", bench.time(plain).seconds, "s", bare)
    if bench.has("uftrace"):
        bench.row("  under uftrace", bench.time(*UFTRACE, plain, repeats=1).seconds, "s", bare)


def accuracy(bench: Bench) -> None:
    alone = bench.costs(bench.build("shares.c", linked=False, output="alone"), "alone")
    total = sum(cost.nanoseconds for cost in alone.values())
    program, worst = bench.build("shares.c", *HOOKS), 0.0
    for _ in range(5):
        bench.output(program)
        rows = {name.split()[0]: row for name, row in bench.work.profile().rows.items()}
        worst = max(worst, *(abs(rows[name].incl / rows["main"].incl - cost.nanoseconds / total)
                             for name, cost in alone.items()))
    bench.row("worst error of an estimated share, 3 functions x 5 runs", 100 * worst, "points", goal=3)


def run(bench: Bench) -> None:
    for part in (hot_function, whole_program, accuracy):
        part(bench)
