"""Bad files are named with their cause and left out; odd but sound ones are read in full."""
import os
import random
import resource

import pytest

from tau_files import (DATA, STORED, Image, copy_stored_run, profile_text, solver_text, table, timers,
                       total_calls, write_solvers)

SOUND = solver_text(10)
MIB = 1 << 20
COMMANDS = [["report"], ["tree"], ["merge", "-o", "archive"], ["export", "--format", "tau-xml"]]


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (400 * MIB, 400 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def assert_left_out(work, name, cause, **options):
    for command in COMMANDS:
        complaints = work.run("tarry", *command, **options).stderr
        assert f"{name} {cause}" in complaints and "incomplete" in complaints
    result = work.run("pprof", "-s", **options)
    assert f"{name} {cause}" in result.stderr and "INCOMPLETE: 1 file" in result.stdout
    return table(result.stdout)


@pytest.mark.parametrize("content, cause", [
    ("", "is empty"),
    ("\x7fELF\0\0", "is not a TAU profile"),
    (SOUND[:SOUND.index("20000 0")], "is cut short"),
    (SOUND[:SOUND.index("0 aggregates")], "is cut short"),
    (SOUND[:SOUND.index('"size"')], "is cut short"),
    (SOUND[:200] + "\0" * 99, "is garbled: it holds binary data"),
    (SOUND.replace("20000 20000", "20000 2oooo"), "is garbled (line 4)"),
    (SOUND.replace("20000 20000", "nan nan"), "has a time that is NaN"),
    (SOUND.replace("20000 20000", "1e999 1e999"), "has a time that is NaN, infinite"),
    (SOUND.replace("20000 20000", "-20000 -20000"), "has a negative inclusive time"),
    (SOUND.replace("TIME", "PAPI_FP_OPS"), "measures another metric"),
    (SOUND.replace('"solve" 10', '"solve" -10'), "has an impossible number of calls"),
    (SOUND.replace("2 templ", "1 templ"), "declares 1 timers, but holds more"),
    (SOUND.replace("2 templ", "9000000 templ"), "declares 9000000 timers, but holds fewer"),
    (SOUND.replace("2 templ", "2000000000 templ"), "declares more timers than the limit"),
    (SOUND.replace("1 userevents", "0 userevents"), "declares 0 events, but holds more"),
], ids=lambda value: value[:30] if value.startswith(("is ", "has ", "declares", "measures")) else "")
def test_bad_text(work, content, cause):
    write_solvers(work.path, 0, 2)
    (work.path / "profile.1.0.0").write_text(content)
    assert assert_left_out(work, "profile.1.0.0", cause, preexec_fn=capped)["solve"][3] == "101"


@pytest.mark.parametrize("make, cause", [
    (os.mkfifo, "is not a regular file"), (os.mkdir, "is not a regular file"),
    (lambda path: path.symlink_to("/dev/zero"), "is not a regular file"),
    (lambda path: path.symlink_to(path), "cannot be read")])
def test_what_is_no_file(work, make, cause):
    write_solvers(work.path, 0, 2)
    make(work.path / "profile.1.0.0")
    assert assert_left_out(work, "profile.1.0.0", cause)["solve"][3] == "101"


@pytest.mark.parametrize("damage, cause", [
    (lambda path: os.truncate(path, 0), "is empty"),
    (lambda path: os.truncate(path, 100), "is cut short"),
    (lambda path: os.truncate(path, 2000), "is cut short"),
    (lambda path: path.write_text(SOUND), "is not a Tarry profile"),
    (lambda path: Image(path).save(path, checksum=12345), "is garbled: its checksum does not match"),
    (lambda path: Image(path).save(path, used=1 << 60), "is cut short"),
    (lambda path: Image(path).save(path, rank=1 << 30), "has a rank past the limit"),
    (lambda path: Image(path).save(path, version=3), "has a newer format version"),
])
def test_bad_native_file(work, damage, cause):
    path = copy_stored_run(work.path)[1]
    damage(path)
    assert assert_left_out(work, path.name, cause, preexec_fn=capped)["work"][3] == "10"


def test_a_run_of_only_bad_files_is_an_error(work):
    for path in copy_stored_run(work.path):
        Image(path).save(path, version=3)
    result = work.run("tarry", "report", status=2)
    assert "upgrade Tarry" in result.stderr and not result.stdout


def test_a_thread_missing_from_one_metric(work):
    for metric, ranks in ("TIME", (0, 1)), ("PAPI_TOT_INS", (0,)):
        (work.path / f"MULTI__{metric}").mkdir()
        for rank in ranks:
            (work.path / f"MULTI__{metric}/profile.{rank}.0.0").write_text(solver_text(1, metric=metric))
    assert "profile.1.0.0 is missing from another metric's folder" in work.run("tarry", "report").stderr


def test_cut_merged_profile_keeps_its_whole_threads(work):
    whole = (DATA / "tau/merged/tauprofile.xml").read_bytes()
    (work.path / "tauprofile.xml").write_bytes(whole[:whole.index(b"225903")])
    assert assert_left_out(work, "tauprofile.xml", "is cut short")["exchange"][3] == "1"


def test_damaged_archives_never_give_a_wrong_total(work):
    whole = (STORED / "archives/native.tar.zst").read_bytes()
    chance = random.Random(1)
    for trial in range(40):
        at = chance.randrange(len(whole))
        (work.path / "run").write_bytes(whole[:at] +
                                        (bytes([whole[at] ^ 4]) + whole[at + 1:] if trial % 2 else b""))
        result = work.run("pprof", "-s", "-f", "run", status=None, preexec_fn=capped)
        assert result.returncode == 1 and "run" in result.stderr or table(result.stdout)["work"][3] == "30"


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", " \n\n"), lambda text: text.rstrip("\n")
], ids=["crlf", "bom", "blank lines", "no last line break"])
def test_files_as_people_save_them(work, change):
    (work.path / "profile.0.0.0").write_text(SOUND)
    clean = work.run("pprof", "-d").stdout
    (work.path / "profile.0.0.0").write_bytes(change(SOUND).encode())
    assert work.run("pprof", "-d").stdout == clean


def test_an_event_that_is_no_number_costs_only_itself(work):
    (work.path / "profile.0.0.0").write_text(SOUND.replace("3 1 2 10", "NAN NAN NAN NAN"))
    result = work.run("pprof")
    assert "solve" in result.stdout and "NAN" not in result.stdout and "event that is NaN" in result.stderr


def test_control_characters_do_not_reach_the_terminal(work):
    folder = work.path / "\x1b[2J"
    folder.mkdir()
    (folder / "profile.0.0.0").write_text(
        profile_text([("a\x1b]0;x\x07\u009bb", 1, 0, 1, 1, "\x1bG")], [("e\x1b", 1, 1, 1, 1, 1)],
                     metric="TIME\x1b"), "utf-8")
    (folder / "profile.1.0.0").touch()
    for command in ["pprof", "-f"], ["pprof", "-df"], ["pprof", "-lf"], ["tarry",
                                                                         "report"], ["tarry", "runs"]:
        result = work.run(*command, folder)
        assert not set(result.stdout + result.stderr) & set("\x1b\x07\u009b")


def test_names_up_to_the_limit(work):
    name = "n" * (5 * MIB)
    (work.path / "profile.0.0.0").write_text(profile_text([(name, 3, 0, 1, 1)], metadata={"long": "v" * MIB}))
    assert total_calls(work, name, preexec_fn=capped) == 3
    (work.path / "profile.1.0.0").write_text(profile_text([("n" * (16 * MIB + 1), 1, 0, 1, 1)]))
    assert "name past the limit of 16 MiB" in work.run("pprof", "-l", preexec_fn=capped).stderr


@pytest.mark.parametrize("size, cause", [(2 << 30, "needs more memory"),
                                         (1 << 40, "is past the limit of 16 GiB")])
def test_huge_files_are_refused_quickly(work, size, cause):
    write_solvers(work.path, 0)
    with open(work.path / "profile.1.0.0", "w") as file:
        file.write(profile_text([("f", 1, 0, 1, 1)] * 1000))
        file.truncate(size)
    assert f"profile.1.0.0 {cause}" in work.run("pprof", "-s", preexec_fn=capped).stderr


def test_ranks_up_to_the_limit(work):
    for rank in 0, 2 ** 24 - 1, 2 ** 24:
        (work.path / f"profile.{rank}.0.0").write_text(SOUND)
    complaints = work.run("tarry", "report", preexec_fn=capped).stderr
    assert "ranks 1-16777214 have no profile" in complaints
    assert "profile.16777216.0.0 has a rank past the limit" in complaints


def test_paths_past_the_depth_limit_keep_their_totals(work):
    rows = [(f"f{depth}", 1, 1, 1, 9000 - depth) for depth in range(6000)]
    rows += [(f"f{depth - 1} => f{depth}", 1, 1, 1, 9000 - depth) for depth in range(1, 6000)]
    (work.path / "profile.0.0.0").write_text(profile_text(rows))
    assert timers(work.json("report", "--name", "f5999", preexec_fn=capped))["f5999"]["calls"] == 1
    assert "f5000" not in work.run("tarry", "tree", "--csv", preexec_fn=capped).stdout


def test_running_out_of_memory_is_no_crash(work):
    (work.path / "profile.0.0.0").write_text(profile_text([(f"t{i}", 1, 0, 1, 1) for i in range(300000)]))
    result = work.run("tarry", "report", status=2,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (150 * MIB, 150 * MIB)))
    assert "memory" in result.stderr


def test_many_bad_files_are_counted(work):
    write_solvers(work.path, 0)
    for rank in range(1, 31):
        (work.path / f"profile.{rank}.0.0").touch()
    lines = work.run("pprof").stderr.splitlines()
    assert len(lines) == 12 and "and 20 more" in lines[10]
