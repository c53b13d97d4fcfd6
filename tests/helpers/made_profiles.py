"""Writes runs with chosen times, so that tests know each answer by arithmetic."""
from tau_files import profile_text

ROOT = ".TAU application"


def write_rank(folder, rank, timers, host="a", metric="TIME", events=(), unit=1e6):
    """`timers` maps each child of the root to its seconds, or to those and its calls.
    Events are (name, count, value)."""
    rows = []
    for name, value in timers.items():
        seconds, calls = value if isinstance(value, tuple) else (value, 1)
        rows.append((name, calls, 0, seconds * unit, seconds * unit, "MPI" if name.startswith("MPI") else "TAU_USER"))
    root = (ROOT, 1, sum(row[1] for row in rows), 0, sum(row[3] for row in rows))
    events = [(name, count, value, value, value, count * value * value) for name, count, value in events]
    text = profile_text([root, *rows], events, metric, {"Hostname": host})
    folder.mkdir(exist_ok=True)
    (folder / f"profile.{rank}.0.0").write_bytes(text.encode("utf-8", "surrogateescape"))


def write_run(folder, *ranks, hosts=None, **options):
    for rank, timers in enumerate(ranks):
        write_rank(folder, rank, timers, host=hosts[rank] if hosts else "a", **options)
