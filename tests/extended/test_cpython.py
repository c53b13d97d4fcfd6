"""CPython's own tests of signals, threads and processes end alike with and without Tarry."""
import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import Workspace

PYTHON = "/usr/bin/python3"
SUITES = ["signal", "threading", "thread", "os", "posix", "subprocess", "faulthandler", "multiprocessing_fork",
          "multiprocessing_spawn", "multiprocessing_forkserver"]


def run_suite(folder, suite, *launcher):
    """Its status, and the outcome of each case. With no --use, it leaves the network alone."""
    folder.mkdir()
    with open(folder / "log", "w") as log:
        process = Workspace(folder).start(*launcher, PYTHON, "-m", "test", "-v", "--tempdir", folder, "--junit-xml",
                                          folder / "cases.xml", suite, stdout=log, stderr=log, start_new_session=True)
    try:
        status = process.wait(timeout=1200)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert (folder / "cases.xml").exists(), f"status {status}; see {folder / 'log'}"
    outcomes = {case.get("name"): sorted({part.tag for part in case} & {"skipped", "failure", "error"}) or ["passed"]
                for case in ElementTree.parse(folder / "cases.xml").iter("testcase")}
    return status, outcomes


@pytest.mark.skipif(not any(Path("/usr/lib").glob("python3*/test/test_signal.py")),
                    reason="Python's own tests (libpython3.11-testsuite) are not installed")
@pytest.mark.parametrize("suite", [f"test_{name}" for name in SUITES])
def test_each_case_ends_alike(work, suite):
    with ThreadPoolExecutor() as pool:  # they mostly sleep
        runs = [pool.submit(run_suite, work.path / "bare", suite),
                pool.submit(run_suite, work.path / "measured", suite, "tarry", "run")]
    (bare_status, bare), (status, measured) = (run.result() for run in runs)
    assert ["passed"] in bare.values()
    assert measured == bare and status == bare_status, f"see {work.path}/*/log"
    assert work.json("report", "measured")["run"]["ranks"] == 1
