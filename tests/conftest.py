import pytest

from support import Workspace


@pytest.fixture
def work(tmp_path):
    """An empty folder in which to build and run programs."""
    return Workspace(tmp_path)
