"""Jobs that are watched while they run."""
import contextlib
import subprocess
import time


@contextlib.contextmanager
def job(work, *command, **options):
    process = work.start(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate()


def eventually(look, holds):
    deadline = time.monotonic() + 50
    while not holds(seen := look()):
        assert time.monotonic() < deadline, seen
        time.sleep(0.2)
    return seen


def snapshot_when(work, holds):
    eventually(lambda: list(work.path.glob("tarry-data/*.tarry")), bool)
    eventually(lambda: work.run("tarry", "top", "--interval", 0, status=None).returncode, lambda code: code == 0)
    return eventually(lambda: work.json("top", "--interval", 0), holds)


def all_blocked(ranks):
    return lambda top: top["hang"] and top["hang"]["blocked"] == ranks and len(top["ranks"]) == 4
