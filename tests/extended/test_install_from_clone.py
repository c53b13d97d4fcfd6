import pytest

from installing import install_and_run_the_main_job
from support import ROOT


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the sources are not a git repository")
def test_install_from_a_clone(work):
    work.run("git", "-c", "safe.directory=*", "clone", "--quiet", ROOT.as_uri(), "clone")
    install_and_run_the_main_job(work, work.path / "clone")
