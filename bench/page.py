"""tarry html, diff and top on small and large runs, and how fast the page opens."""
import shutil
from pathlib import Path

from harness import Bench
from browser import open_browser, open_page
from reading import beside_cat, build_cloner, cat_time, generate


def measure(bench: Bench, title: str, folder: Path, traced: bool = False) -> None:
    data, page = folder / "tarry-data", bench.folder / "page.html"
    cat = bench.time("cat", *data.glob("*.trace")).seconds if traced else cat_time(bench, data, 2)
    beside_cat(bench, f"tarry html, {title}", cat, "tarry", "html", "-o", page, folder, repeats=2)
    bench.row("  the page's size", page.stat().st_size / 1e6, "MB", goal=10)
    if bench.has("chromedriver"):
        with open_browser() as browser:
            bench.row("  opening it in Chromium", min(open_page(browser, page) for _ in range(2)), "s", goal=2)
    if not traced:
        beside_cat(bench, f"tarry diff, {title}", 2 * cat, "tarry", "diff", folder, folder, repeats=2)
        beside_cat(bench, f"tarry top, {title}", cat, "tarry", "top", "--once", folder, repeats=2)
    shutil.rmtree(folder)


def run(bench: Bench) -> None:
    bench.build("many_timers.c")
    build_cloner(bench)
    for ranks in 4, 10_000:
        measure(bench, f"{ranks:,} ranks x 200 timers", generate(bench, str(ranks), ranks, 200))
    bench.output("./many_timers", 100_000, env={"PROFILEDIR": "timers"})
    measure(bench, "100,000 timers", bench.folder / "timers")
    if bench.has("mpirun"):
        bench.output("mpirun", "-np", 2, bench.build("traced_mpi.c", mpi=True), "solver", 200_000,
                     env={"TAU_TRACE": "1", "PROFILEDIR": "traced"})
        measure(bench, "a trace of 9 M calls", bench.folder / "traced", traced=True)
