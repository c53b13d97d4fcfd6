import functools
import signal

import pytest

from support import Workspace

# Under nohup or in the background, programs would inherit these as ignored.
for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def work(tmp_path):
    """An empty folder in which to build and run programs."""
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Workspace.build for programs that many tests run: each is built once."""
    @functools.cache
    def build(source, *flags, **options):
        return Workspace(tmp_path_factory.mktemp("built")).build(source, *flags, **options)
    return build
