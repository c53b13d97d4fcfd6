"""Runs the benchmark modules that are named, or all of them."""
import importlib
import sys
import tempfile
from pathlib import Path

from harness import BENCH, Bench


def main(names: list[str]) -> int:
    known = sorted(path.stem for path in BENCH.glob("*.py") if "\ndef run(bench" in path.read_text())
    if unknown := [name for name in names if name not in known]:
        print(f"no benchmark {unknown[0]}; there are: {' '.join(known)}", file=sys.stderr)
        return 2
    missed = []
    for name in names or known:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(prefix="tarry-bench-") as folder:
            bench = Bench(Path(folder))
            importlib.import_module(name).run(bench)
            missed += bench.missed
    print(f"Goals missed: {'; '.join(missed)}" if missed else "All goals are met.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
