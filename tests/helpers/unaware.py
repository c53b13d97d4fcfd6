"""What the tests of programs/runtime/unaware.c share."""
import contextlib
import subprocess

import pytest

from live_jobs import eventually

SOURCE = "runtime/unaware.c"


def build(built):
    return built(SOURCE, "-Wl,-z,now", linked=False)


def sampled(work, *options):
    """Seconds by function."""
    return {row["name"]: row["mean_seconds"] for row in work.json("report", "--limit=0", *options)["functions"]}


def about(seconds):
    return pytest.approx(seconds, abs=0.045)


def states(work, *options):
    return [run["state"] for run in work.json("runs", *options)["runs"]]


@contextlib.contextmanager
def waiting(work, *command, status=0, last_word="\n", **options):
    """Runs the case `waits` up to its pause, and afterwards to its end."""
    process = work.start(*command, "waits", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                         text=True, **options)
    try:
        assert process.stdout.readline() == "waiting\n"
        yield process
        process.said = process.communicate(last_word, timeout=60)[1]
        assert process.returncode == status
    finally:
        process.kill()


def written(folder):
    """Waits for the keeper's first write, and returns the host's file."""
    return eventually(lambda: [path for path in folder.glob("**/*.tarry") if path.stat().st_size > 1000], bool)[0]


def may(work, *command):
    if work.run(*command, "true", status=None).returncode:
        pytest.skip(f"{command[0]} is not permitted here")
    return command
