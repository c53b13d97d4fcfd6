"""How often `tarry diff` is wrong about real runs.

Each round runs a program three times: twice as it is, and once with 10% more work in one timer. A
comparison draws its runs from the rounds at random. DIFF_ROUNDS=10 makes ten times as many rounds.
"""
import json
import os
import random

from harness import Bench, Word

COMPARISONS = 100
PLANTED = {"old": 0, "same": 0, "slow": 10}


def changes(bench: Bench, name: str, rounds: list[int], new: str) -> set[tuple[str, str]]:
    result = json.loads(bench.output("tarry", "diff", "--json", *[f"{name}/old/{each}" for each in rounds],
                                     "vs", *[f"{name}/{new}/{each}" for each in rounds]))
    rows = [{"name": "run", **result["run"]}, *result["timers"], *result["paths"]]
    return {(row["name"], row["verdict"]) for row in rows if row["verdict"] != "unchanged"}


def measure(bench: Bench, name: str, command: list[Word], rounds: int) -> None:
    draw = random.Random(1)
    for number in range(rounds):
        for side in draw.sample(list(PLANTED), len(PLANTED)):
            bench.output(*command, PLANTED[side],
                         env={"PROFILEDIR": f"{name}/{side}/{number}", "TAU_PROFILE_FORMAT": "none"})
    for runs in (1, 3, 5, 10):
        drawn = [draw.sample(range(rounds), runs) for _ in range(COMPARISONS)]
        alarms = sum(bool(changes(bench, name, each, "same")) for each in drawn)
        found = sum(("force", "slower") in changes(bench, name, each, "slow") for each in drawn)
        bench.row(f"diff, {name}, {runs} a side: false alarms", alarms, "in 100", goal=4 if runs > 3 else None)
        bench.row(f"diff, {name}, {runs} a side: 10% slowdown found", found, "in 100")


def run(bench: Bench) -> None:
    scale = int(os.environ.get("DIFF_ROUNDS", "1"))
    measure(bench, "serial", [bench.build("steps.c")], 100 * scale)
    if bench.has("mpirun"):
        program = bench.build("steps.c", "-DWITH_MPI", mpi=True, output="steps_mpi")
        measure(bench, "2 ranks", ["mpirun", "-np", 2, program], 20 * scale)
