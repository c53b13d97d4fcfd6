"""Writes TAU's text profiles, edits native ones, and reads pprof's summaries, with no code of Tarry's."""
import shutil
import struct

from support import TESTS

DATA = TESTS / "data"
STORED = DATA / "stored"


def profile_text(rows, events=(), metric="TIME", metadata=None):
    """Rows are (name, calls, subrs, excl, incl[, group]); events (name, count, max, min, mean, sumsqr)."""
    pairs = "".join(f"<attribute><name>{key}</name><value>{value}</value></attribute>"
                    for key, value in {"Metric Name": metric, **(metadata or {})}.items())
    lines = [f"{len(rows)} templated_functions_MULTI_{metric}",
             f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{pairs}</metadata>"]
    for name, *numbers in rows:
        group = numbers[4] if len(numbers) > 4 else "TAU_CALLPATH" if " => " in name else "TAU_USER"
        lines.append(f'"{name}" {" ".join(map(str, numbers[:4]))} 0 GROUP="{group}" ')
    lines.append("0 aggregates")
    if events:
        lines += [f"{len(events)} userevents", "# eventname numevents max min mean sumsqr"]
        lines += [f'"{name}" {" ".join(map(str, numbers))}' for name, *numbers in events]
    return "\n".join(lines) + "\n"


def solver_text(calls, **options):
    return profile_text([("main", 1, calls, 5000, 5000 + 2000 * calls),
                         ("solve", calls, 0, 2000 * calls, 2000 * calls)], [("size", 2, 3, 1, 2, 10)],
                        **options)


def write_solvers(folder, *ranks):
    """Rank r calls solve 10**r times, so the digits of a total show which ranks were counted."""
    for rank in ranks:
        (folder / f"profile.{rank}.0.0").write_text(solver_text(10 ** rank))


def table(output, title="FUNCTION SUMMARY (total):"):
    """The words of each row of a pprof table, by name: percent, excl, incl, calls, subrs, per call."""
    rows = output.split(title)[1].split("\n\n")[0].split("\n")[5:]
    return {words[6]: words[:6] for row in rows if len(words := row.split(None, 6)) == 7}


def total_calls(work, name, *arguments, **options):
    return int(table(work.run("pprof", "-s", *arguments, **options).stdout)[name][3])


def timers(report):
    return {timer["name"]: timer for timer in report["timers"]}


def copy_stored_run(folder):
    """Two ranks of tests/programs/reader/ring.c, of which rank 1 was killed. Returns their files, by rank."""
    shutil.copytree(STORED / "native", folder, dirs_exist_ok=True)
    return sorted((folder / "tarry-data").iterdir(), key=lambda path: Image(path).get("rank"))


class Image:
    """A native file whose header can be changed; format/image.h has the layout."""
    FIELDS = {
        "version": (8, "I"),
        "used": (16, "Q"),
        "checksum": (24, "Q"),
        "job": (32, "Q"),
        "family": (40, "Q"),
        "mpi_init": (48, "q"),
        "world_size": (56, "I"),
        "rank": (60, "I"),
        "context": (64, "I"),
        "pid": (68, "I"),
        "flags": (72, "I"),
        "pid_namespace": (76, "I"),
        "host": (80, "72s"),
        "start": (168, "q"),
        "moment": (184, "q"),
        "beat": (192, "q"),
        "other_moment": (208, "q"),
        "other_beat": (216, "q"),
        "interval": (232, "I"),
        "ending": (236, "I")
    }

    def __init__(self, path):
        self.bytes = bytearray(path.read_bytes())

    def get(self, field):
        offset, code = self.FIELDS[field]
        return struct.unpack_from("<" + code, self.bytes, offset)[0]

    def set(self, **values):
        for field, value in {"checksum": 0, **values}.items():
            offset, code = self.FIELDS[field]
            struct.pack_into("<" + code, self.bytes, offset, value)
        return self.bytes

    def save(self, path, **values):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.set(**values))
