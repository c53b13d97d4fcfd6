"""The check of includes, on a small made tree."""
import sys

import pytest
from support import TESTS

PAGE = """
| Folder | Its job | May use |
|---|---|---|
| `include/` | Not for `top/` alone | |
| `low/` | | `include/`, libc |
| `side/`, `middle/` | | `low/` |
| `top/` | | `middle/`, `plugs/*/` |
| `top/lean/` | | `low/` |
| `plugs/wide/` | | `plugs/one/` |
| `plugs/*/` | | `low/` |

| In `low/` | Its job |
|---|---|
| `low/deep/` | Unlike `top/` |
"""
FOLDERS = "include low low/deep side middle top top/lean plugs/one plugs/two plugs/wide new".split()


def check(work, folder, include, page=PAGE):
    for name in [*FOLDERS, "docs"]:
        (work.path / name).mkdir(parents=True)
        (work.path / name / "a.h").touch()
    (work.path / "docs/architecture.md").write_text(page)
    (work.path / folder / "b.c").write_text(f"#include <stdio.h>\n#  include {include}\n")
    result = work.run(sys.executable, "-B", TESTS / "lint/check_includes.py", f"{folder}/b.c", status=None)
    return result.returncode, result.stderr.strip()


@pytest.mark.parametrize("folder, include", [
    ("top", '"top/a.h"'), ("top", '"middle/a.h"'), ("top", '"low/deep/a.h"'), ("top", "<a.h>"),
    ("top", '"plugs/wide/a.h"'), ("low/deep", '"low/a.h"'), ("plugs/wide", '"plugs/one/a.h"')])
def test_allowed(work, folder, include):
    assert check(work, folder, include) == (0, "")


@pytest.mark.parametrize("folder, include, path", [
    ("low", '"top/a.h"', "top"), ("low", "<top/a.h>", "top"), ("low", '"../top/a.h"', "top"),
    ("include", '"top/a.h"', "top"), ("side", '"middle/a.h"', "middle"), ("top", '"side/a.h"', "side"),
    ("top/lean", '"top/a.h"', "top"), ("plugs/one", '"plugs/two/a.h"', "plugs/two"), ("top", '"new/a.h"', "new")])
def test_refused(work, folder, include, path):
    assert check(work, folder, include) == \
        (1, f"{folder}/b.c:2: docs/architecture.md does not let {folder}/ use {path}/a.h")


def test_a_new_folder_needs_a_row(work):
    assert check(work, "new", "<a.h>") == (1, "new/b.c: its folder has no row in docs/architecture.md")


def test_a_row_needs_a_folder(work):
    assert check(work, "top", "<a.h>", PAGE.replace("`side/`", "`gone/`")) == \
        (1, "docs/architecture.md: there is no folder gone/")
