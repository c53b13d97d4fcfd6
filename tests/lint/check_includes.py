"""Fails if an #include runs against the table of folders in docs/architecture.md.

    check_includes.py FILE...        in the top folder of the source
"""
import os
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

PAGE = Path("docs/architecture.md")

Rules = dict[str, set[str]]


def folders_in(cell: str) -> list[str]:
    return re.findall(r"`([^`]+/)`", cell)


def read_rules() -> Rules:
    """What each folder in the first column names in the column "May use". A folder's own row wins over a `*`."""
    rules: Rules = {}
    for table in re.findall(r"^\|.*\| May use \|\n((?:\|.*\n)+)", PAGE.read_text(), re.MULTILINE):
        for row in table.splitlines():
            first, *_, last = row.strip("|").split("|")
            for name in folders_in(first) + folders_in(last):
                if not any(Path().glob(name)):
                    sys.exit(f"{PAGE}: there is no folder {name}")
            for name in folders_in(first):
                for folder in Path().glob(name):
                    if f"{folder}/" not in rules or "*" not in name:
                        rules[f"{folder}/"] = set(folders_in(last))
    return rules


def owner(rules: Rules, file: str) -> str | None:
    around = [folder for folder in rules if file.startswith(folder)]
    return max(around, key=len) if around else None


def usable(rules: Rules, folder: str) -> set[str]:
    """Itself, the folders that its row names or that lie within those, and whatever they may use."""
    found, pending = {folder}, [folder]
    while pending:
        for name in rules[pending.pop()]:
            more = {other for other in rules if fnmatchcase(other, name + "*")} - found
            found |= more
            pending += more
    return found


def included(file: str) -> Iterator[tuple[int, str]]:
    """The line and path of each of the project's own files, found as the compiler would."""
    for number, line in enumerate(Path(file).read_text(errors="replace").splitlines(), 1):
        if match := re.match(r'\s*#\s*include\s*(["<])([^">]+)', line):
            folders = [os.path.dirname(file)] * (match[1] == '"') + ["", "include"]
            paths = (os.path.relpath(os.path.join(folder, match[2])) for folder in folders)
            if path := next(filter(os.path.isfile, paths), None):
                yield number, path


def faults(rules: Rules, file: str) -> Iterator[str]:
    folder = owner(rules, file)
    if not folder:
        yield f"{file}: its folder has no row in {PAGE}"
        return
    allowed = usable(rules, folder)
    for number, path in included(file):
        if owner(rules, path) not in allowed:
            yield f"{file}:{number}: {PAGE} does not let {folder} use {path}"


def main() -> None:
    rules = read_rules()
    sys.exit("\n".join(fault for file in sys.argv[1:] for fault in faults(rules, os.path.relpath(file))) or None)


if __name__ == "__main__":
    main()
