"""Packages from conda-forge, for the extended tests."""
import shutil
import subprocess

import pytest

from support import ROOT


def install(name, *packages):
    prefix = ROOT / "build/conda" / name
    if not (prefix / "include").exists():
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is not installed")
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", *packages], check=True)
    return prefix
