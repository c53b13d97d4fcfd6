"""Kokkos and PerfStubs, which look for a tool when they start."""
from pathlib import Path

import pytest

from records import call_paths

KOKKOS = Path("/usr/include/trilinos")


@pytest.mark.skipif(not (KOKKOS / "Kokkos_Core.hpp").exists(), reason="Debian's Kokkos is not installed")
def test_kokkos(work):
    program = work.build("tools/kokkos.cpp", "-O0", "-g0", "-w", f"-I{KOKKOS}", "-ltrilinos_kokkoscore",
                         compiler="mpicxx", linked=False)
    result = work.run("tarry", "run", "--no-sample", program)
    assert (result.stdout, result.stderr) == ("499500\n", "")
    calls = {path: row["calls"] for path, row in call_paths(work).items()}
    expected = {"step": 1, "step/Kokkos::parallel_for fill": 3, "step/Kokkos::parallel_for physics::Smooth": 1,
                "step/Kokkos::parallel_for physics::Smooth/physics::Heat": 1, "step/copied": 1,
                "step/Kokkos::deep_copy Host to Host": 1, "step/overlapping": 1,
                "Kokkos::parallel_reduce sum": 1, "Kokkos::parallel_scan prefix": 1}
    assert {path: calls.get(path) for path in expected} == expected
    events = work.exported().events
    assert events["Kokkos bytes copied from Host to Host"][:2] == (1, 8000)
    assert events["Kokkos bytes allocated in Host"].count >= 2

    work.run("tarry", "run", program, "--kokkos-tools-library=libm.so.6")
    assert "step" not in work.exported().rows


def test_perfstubs(work):
    result = work.run("tarry", "run", "--no-sample", work.build("tools/perfstubs.c", linked=False))
    assert (result.stdout, result.stderr) == (
        "3 Calls Inclusive_TIME Exclusive_TIME\nresidual 3 6 1 3 14\nfine\n", "")
    profile = work.exported()
    assert [profile.rows[name][:2] for name in ("handle", "named", "step[7]")] == [(3, 6), (6, 0), (1, 0)]
    assert (profile.rows["handle"].group, profile.rows["named"].group) == ("TAU_USER", "TAU_PERFSTUBS")
    assert "paused" not in profile.rows and profile.rows["handle  [ <n> = <4> ]"].calls == 3
    assert work.profile("dump.0.0.0").events["residual"] == (3, 3, 1, 2, 14)
