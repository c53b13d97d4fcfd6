"""Counters through real PAPI: its software-defined events, which are exact, and hardware where there is any."""
import re

import pytest

APPLES, PEARS = "sde:::ORCHARD::APPLES", "sde:::ORCHARD::PEARS"
INSTRUCTIONS = {"COUNTER1": "TIME", "COUNTER2": "PAPI_TOT_INS"}


@pytest.fixture
def counters(built):
    return built("runtime/counters.c", "-lsde")


def values(work, metric, name):
    rows = work.profile(f"MULTI__{metric.replace(':', '_')}/{name}").rows
    return [(rows[timer].incl, rows[timer].excl) for timer in ("outer", "inner")]


@pytest.mark.parametrize("separator, prefix", [(",", ""), (":", ""), (":", "PAPI_NATIVE_")])
def test_counters_are_inclusive_and_exclusive_per_thread(work, counters, separator, prefix):
    metrics = ["TIME", prefix + APPLES, prefix + PEARS, "CPU_TIME"]
    assert work.run(counters, "orchard", env={"TAU_METRICS": separator.join(metrics)}).stderr == ""
    assert len(list(work.path.glob("MULTI__*"))) == 4
    for thread in (0, 1):
        assert values(work, prefix + APPLES, f"profile.0.0.{thread}") == [(121, 100), (21, 21)]
        assert values(work, prefix + PEARS, f"profile.0.0.{thread}") == [(1003, 1000), (3, 3)]
    assert values(work, prefix + APPLES, "dump.0.0.1") == [(121, 100), (21, 21)]


def test_a_missing_counter_costs_one_line(work, counters):
    result = work.run(counters, "orchard", env={"TAU_METRICS": f"PAPI_NO_SUCH,{APPLES}"})
    assert len(result.stderr.splitlines()) == 1 and "PAPI_NO_SUCH" in result.stderr
    assert work.profile().rows["outer"].incl == 121


@pytest.fixture
def has_hardware(work):
    """PAPI lists the presets of the processor's model, even where the kernel has no PMU to give."""
    return (work.run(work.build("runtime/can_count.c", linked=False), status=None).returncode == 0 and
            re.search(r"PAPI_TOT_INS +\S+ +Yes", work.run("papi_avail").stdout))


def test_a_hardware_preset_counts(work, counters, has_hardware):
    if not has_hardware:
        pytest.skip("there are no hardware counters")
    assert work.run(counters, "million_additions", env=INSTRUCTIONS).stderr == ""
    assert 3e6 <= work.profile("MULTI__PAPI_TOT_INS/profile.0.0.0").rows["additions"].incl <= 10e6


def test_a_preset_without_hardware_is_reported(work, counters, has_hardware):
    if has_hardware:
        pytest.skip("there are hardware counters")
    assert "PAPI_TOT_INS is not available" in work.run(counters, "million_additions", env=INSTRUCTIONS).stderr
    assert work.profile().rows["additions"].calls == 1


def test_counters_may_be_registered_after_the_first_timer(work, counters):
    work.run(counters, "orchard", "late", env={"TAU_METRICS": APPLES})
    assert work.profile().rows["outer"].incl == 121
