"""TAU's timers by name, scoped and from Fortran; and start-up through each launcher."""
from typing import Optional

from harness import PREFIX, PROGRAMS, Bench, Word

GOALS = {"by name": 1.5, "scoped": 1.15, "disabled group": 0.05}


def goal_of(name: str) -> Optional[float]:
    return GOALS.get(name.split(",")[0])


def timers(bench: Bench) -> None:
    bench.output("cc", "-O2", "-c", PROGRAMS / "tau_fortran_main.c")
    programs = {"C++": bench.build("tau_api.cpp"), "Fortran": bench.build("tau_fortran.f90", "tau_fortran_main.o")}
    for language, program in programs.items():
        for name, cost in bench.costs(program).items():
            bench.cost_row(f"{name} ({language})", cost, goal_of(name))


def start_up(bench: Bench) -> None:
    source = bench.folder / "empty.c"
    source.write_text('#include <TAU.h>\nint main(void) { TAU_START("a"); TAU_STOP("a"); }\n')
    bench.output("cc", "-O2", f"-I{PREFIX / 'include'}", source, "-o", "bare")
    bench.output("tau_cc.sh", "-O2", "-optLinkOnly", source, "-o", "link_only")
    bench.output("tau_cc.sh", "-O2", source, "-o", "instrumented")
    commands: dict[str, list[Word]] = {
        "tarry run": ["tarry", "run", "./bare"],
        "tarry run --no-sample": ["tarry", "run", "--no-sample", "./bare"],
        "tau_exec": ["tau_exec", "./bare"],
        "built by tau_cc.sh -optLinkOnly": ["./link_only"],
        "built by tau_cc.sh": ["./instrumented"],
    }
    bare = bench.time("./bare", repeats=100).seconds
    for name, command in commands.items():
        added = bench.time(*command, repeats=100, before=bench.clear).seconds - bare
        bench.row(f"start and exit, {name}", added * 1e3, "ms", goal=2.4)


def run(bench: Bench) -> None:
    timers(bench)
    start_up(bench)
