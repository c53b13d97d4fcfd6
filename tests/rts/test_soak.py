"""Seeded mixes of threads, processes, signals, libraries, exceptions and coroutines run as without Tarry.
tests/extended/test_long_soak.py tries many more seeds."""
import soak


def test_some_seeds(tmp_path, built):
    soak.check_seeds(tmp_path, soak.build(built), range(32))
