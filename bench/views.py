"""The views of a call tree, at one and ten times its size, beside the report, which only reads it."""
from harness import Bench

VIEWS = ["tree", "tree --inverted", "tree --threshold 0", "tree --json", "tree --csv", "tree --inverted --csv",
         "export --format folded"]


def run(bench: Bench) -> None:
    program = bench.build("wide_tree.c", "-lm")
    for paths in (20_000, 200_000):
        bench.clear()
        bench.output(program, paths)
        report = bench.time("tarry", "report", repeats=3).seconds * 1e3
        bench.row(f"tarry report, {paths:,} paths", report, "ms")
        for view in VIEWS:
            seconds = bench.time("tarry", *view.split(), repeats=2).seconds
            bench.row(f"tarry {view}, {paths:,} paths", seconds * 1e3, "ms", ("report", report))
