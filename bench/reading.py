"""The commands on large runs, each beside `cat` of the files that it reads."""
import os
import shutil
from pathlib import Path
from typing import Optional

from harness import BENCH, Bench, Word

# BENCH_RANKS=100000 gives the published row. It takes 4.3 GB of disk, and as much page cache.
MOST_RANKS = int(os.environ.get("BENCH_RANKS", 20_000))


def build_cloner(bench: Bench) -> None:
    sources = [BENCH.parent / "format" / name for name in ("image.c", "host_file_read.c", "host_file_write.c")]
    bench.build("clone_run.c", f"-I{BENCH.parent}", "-D_GNU_SOURCE", *sources, linked=False)


def generate(bench: Bench, name: str, ranks: int, timers: int) -> Path:
    seed, folder = bench.folder / f"{name}-seed", bench.folder / name
    bench.output("./many_timers", timers, env={"PROFILEDIR": str(seed)})
    (folder / "tarry-data").mkdir(parents=True)
    bench.output("./clone_run", *seed.glob("tarry-data/*.tarry"), folder / "tarry-data", ranks)
    return folder


def cat_time(bench: Bench, folder: Path, repeats: int) -> float:
    return bench.time("sh", "-c", 'cd "$0" && ls -U | xargs cat', folder, repeats=repeats).seconds


def beside_cat(bench: Bench, title: str, cat: float, *command: Word, repeats: int = 3,
               goal: Optional[tuple[float, float]] = None) -> float:
    timing = bench.time(*command, repeats=repeats)
    bench.row(title, timing.seconds * 1000, "ms", ("cat", cat * 1000), goal[0] if goal else None)
    if goal:
        bench.row(f"{title}: memory", timing.peak_mib, "MiB", goal=goal[1])
    return timing.seconds


def wide_run(bench: Bench) -> None:
    native, text = generate(bench, "wide", 1024, 2000), bench.folder / "text"
    cat = cat_time(bench, native / "tarry-data", 3)
    beside_cat(bench, "pprof -s, 1,024 ranks x 2,000 timers, native", cat, "pprof", "-s", "-f", native)
    for form, output in ("tau", text), ("tau-xml", bench.folder / "xml"):
        beside_cat(bench, f"export --format {form}, the same", cat, "tarry", "export", "--format", form,
                   "-o", output, native, repeats=1)
    cat = cat_time(bench, text, 5)
    beside_cat(bench, "pprof -s, the same as 229 MB of text", cat, "pprof", "-s", "-f", text, repeats=5,
               goal=(2.3, 64))
    beside_cat(bench, "tarry report, the same text", cat, "tarry", "report", text)
    beside_cat(bench, "tarry report, the same as tauprofile.xml", bench.time("cat", "xml").seconds,
               "tarry", "report", "xml")
    shutil.rmtree(native)
    shutil.rmtree(text)


def long_run(bench: Bench, ranks: int, with_others: bool) -> float:
    folder = generate(bench, f"long-{ranks}", ranks, 200)
    cat = cat_time(bench, folder / "tarry-data", 2)
    seconds = beside_cat(bench, f"tarry report, {ranks:,} ranks x 200 timers", cat, "tarry", "report", folder,
                         repeats=2, goal=(3, 256))
    if with_others:
        archive = bench.folder / "archive"
        beside_cat(bench, "tarry runs, the same", cat, "tarry", "runs", folder)
        beside_cat(bench, "tarry merge, the same", cat, "tarry", "merge", "-o", archive, folder, repeats=1)
        beside_cat(bench, "tarry report, that archive", cat, "tarry", "report", archive)
        size = sum(path.stat().st_size for path in folder.glob("tarry-data/*"))
        bench.row("the archive's share of the files' size", 100 * archive.stat().st_size / size, "%")
    shutil.rmtree(folder)
    return seconds


def run(bench: Bench) -> None:
    bench.build("many_timers.c")
    build_cloner(bench)
    wide_run(bench)
    tenth = long_run(bench, MOST_RANKS // 10, with_others=True)
    whole = long_run(bench, MOST_RANKS, with_others=False)
    bench.row("tarry report: time at ten times the ranks", whole / tenth, "x", goal=12)
