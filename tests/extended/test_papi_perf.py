"""The kernel's own counters, through conda-forge's PAPI; Debian's has none where there is no PMU."""
import pytest

import conda
from support import ROOT


def test_page_faults_by_thread_and_child(work):
    papi, build = conda.install("papi", "papi"), work.path / "build"
    work.run("make", "-s", "-j2", "-C", ROOT, f"BUILD={build}", f"PAPI_CFLAGS=-isystem {papi}/include",
             f"PAPI_LIBS=-L{papi}/lib -Wl,-rpath,{papi}/lib -lpapi", build / "lib/libtarry.so",
             build / "lib/libtarry-papi.so", timeout=600)
    env = {"TAU_METRICS": "perf::PAGE-FAULTS", "LD_LIBRARY_PATH": str(build / "lib")}
    if "not available" in work.run(work.build("runtime/faults.c"), "everywhere", env=env).stderr:
        pytest.skip("the kernel allows no perf events")
    for place, pages in (("0.0.0", 2000), ("0.0.1", 300), ("0.1.0", 70)):
        assert pages <= work.profile(f"profile.{place}").rows["touch"].incl <= pages + 5
