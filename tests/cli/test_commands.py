"""What all commands of tarry share: help, options, errors, and output that is safe."""
import csv
import io
import os
import pty
import re

import pytest
from made_profiles import ROOT, write_run

LONG = "std::vector<double> app::solver::Grid<double, 3>::exchange_halos(int, std::pair<int, int> const&) const"


@pytest.fixture
def run(work):
    write_run(work.path, {LONG: (1, 50), "move": 2, "MPI_Send()": (3, 7)}, {LONG: 4, "move": 2})
    return work


def names(work, *options):
    return [timer["name"] for timer in work.json("report", *options)["timers"] if timer["name"] != ROOT]


def test_every_command_has_help(work):
    listing = work.run("tarry", "--help").stdout
    commands = re.findall(r"^  (\w+) ", listing.split("Commands:")[1].split("Options:")[0], re.M)
    assert {"run", "report", "tree", "export"} <= set(commands)
    for command in commands:
        assert f"tarry {command}" in work.run("tarry", command, "--help").stdout
    assert work.run("tarry", "help", "tree").stdout == work.run("tarry", "tree", "-h").stdout
    assert re.fullmatch(r"tarry \d+\.\d+\.\d+\n", work.run("tarry", "--version").stdout)
    assert "Usage" in work.run("tarry", status=2).stderr


@pytest.mark.parametrize("arguments, cause", [
    ("repot", "repot"), ("--frob", "--frob"), ("report --frob", "--frob"), ("report nowhere", "nowhere"),
    ("report . extra", "extra"), ("report --rank 3-x", "3-x"), ("report --rank 9", "rank"), ("report --run 2", "run"),
    ("report --run 0", "--run"), ("report --sort size", "size"), ("report -n -1", "--limit"),
    ("report --json --csv", "--csv"), ("report --brief --json", "--brief"), ("report --table nope", "nope"),
    ("tree --threshold 101", "101"), ("tree --threshold nan", "nan"), ("tree --depth x", "--depth"),
    ("export", "--format"), ("export --format svg", "svg"), ("export --format tau", "-o"),
    ("export --format folded -o no/such/file", "no/such/file"), ("export --format folded -o /dev/full", "space")])
def test_errors_name_their_cause(run, arguments, cause):
    result = run.run("tarry", *arguments.split(), status=2)
    assert cause in result.stderr and result.stderr.startswith("tarry") and not result.stdout


def test_the_folder_defaults_to_profiledir(run):
    write_run(run.path / "other", {"elsewhere": 1})
    assert run.json("report", env={"PROFILEDIR": "other"})["timers"][0]["name"] == "elsewhere"
    assert run.json("report", ".", env={"PROFILEDIR": "other"})["run"]["ranks"] == 2


def test_filters_and_order(run):
    assert names(run) == [LONG, "move", "MPI_Send()"]
    assert names(run, "--rank", 0) == ["MPI_Send()", "move", LONG]
    assert names(run, "--group", "mpi") == ["MPI_Send()"]
    assert names(run, "--name", "mov", "--name", "MPI_*") == ["move", "MPI_Send()"]
    assert names(run, "--sort", "calls") == [LONG, "MPI_Send()", "move"]
    assert names(run, "--sort", "max", "-n", 2) == [LONG, "MPI_Send()"]
    assert names(run, "--sort", "name", "--reverse") == [LONG, "move", "MPI_Send()"]


@pytest.mark.parametrize("width", [40, 60, 80, 132])
@pytest.mark.parametrize("command", ["report", "tree"])
def test_text_fits_the_width(run, command, width):
    text = run.run("tarry", command, env={"COLUMNS": str(width)}).stdout
    assert max(map(len, text.splitlines())) <= width
    assert width < 80 or "exchange_halos" in text
    assert LONG in run.run("tarry", command, "--full-names", env={"COLUMNS": str(width)}).stdout


def on_a_terminal(work, **env):
    ours, theirs = pty.openpty()
    process = work.start("tarry", "report", "--brief", stdout=theirs, env={"TERM": "xterm", "NO_COLOR": "", **env})
    assert process.wait() == 0
    text = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_only_on_a_terminal(run):
    assert b"\033[" in on_a_terminal(run)
    assert b"\033" not in on_a_terminal(run, NO_COLOR="1") + on_a_terminal(run, TERM="dumb")
    assert "\033" not in run.run("tarry", "report").stdout


def test_names_stay_text(work):
    odd = ["=1+1", "clear\033[2J\a\u009b", "bytes \udcff", "a, b"]
    write_run(work.path, {name: 9 - index for index, name in enumerate(odd)}, {name: 1 for name in odd})
    for arguments in ("report", "report --brief", "report --csv", "report --json", "tree", "export -f folded"):
        assert not re.search("[\033\a\u009b]", work.run("tarry", *arguments.split()).stdout)
    assert names(work) == [name.replace("\udcff", "\ufffd") for name in odd]
    rows = csv.DictReader(io.StringIO(work.run("tarry", "report", "--csv").stdout))
    assert [row["name"] for row in rows][:4] == ["'=1+1", r"clear\x1b[2J\x07\u009b", r"bytes \xff", "a, b"]


def test_another_table_as_csv(run):
    rows = list(csv.DictReader(io.StringIO(run.run("tarry", "report", "--table", "ranks").stdout)))
    assert [(row["rank"], row["useful_seconds"]) for row in rows] == [("0", "3"), ("1", "6")]


@pytest.mark.parametrize("ending, kind", [
    ("return 0", "finished"), ("return 3", "exited"), ("_exit(0)", "finished"), ("raise(SIGTERM)", "signal"),
    ("abort()", "signal"), ('execl("/bin/true", "true", NULL)', "replaced")])
def test_commands_call_an_ending_by_one_name(work, ending, kind):
    work.run(work.build("cli/ending.c", f"-DENDING={ending}"), status=None)
    report = work.json("report")
    assert work.json("runs")["runs"][0]["state"] == report["run"]["ending"] == report["ranks"][0]["ending"] == kind


@pytest.mark.parametrize("ending, status", [
    ('if (getenv("AGAIN")) return 3; setenv("AGAIN", "1", 1); execl("/proc/self/exe", "again", NULL)', 3),
    ('if (getenv("AGAIN")) abort(); setenv("AGAIN", "1", 1); return 4 * !!system(getenv("SELF"))', 4)])
def test_one_process_speaks_for_a_rank_in_all_commands(work, ending, status):
    """The program that an exec starts, and a parent rather than its child."""
    program = work.build("cli/ending.c", f"-DENDING={ending}")
    work.run(program, env={"SELF": f"exec {program}"}, status=status)
    [run], [rank] = work.json("runs")["runs"], work.json("report")["ranks"]
    assert (rank["processes"], run["state"], rank["ending"], rank["status"]) == (2, "exited", "exited", status)
    assert f"exited with status {status}" in work.run("tarry", "top", "--once", "--interval=0").stdout


def test_events_are_in_the_text_report(work):
    write_run(work.path, {"f": 1}, {"f": 1}, events=[(f"size {n}", n, 2.5) for n in range(1, 13)])
    heading, rows = re.search(r"^(.*events.*)\nevent .*\n((?:size.*\n)+)", work.run("tarry", "report").stdout,
                              re.M).groups()
    assert heading.startswith("Top 10 of 12 events")
    assert [[float(cell) for cell in row.split()[1:]] for row in rows.splitlines()] == [
        [n, 2 * n, 2.5, 2.5, 2.5, 0] for n in range(12, 2, -1)]
    assert len(work.json("report")["events"]) == 12
    assert [event["name"] for event in work.json("report", "-n", 2)["events"]] == ["size 12", "size 11"]


def test_a_failed_export_keeps_the_old_file(run):
    run.run("tarry", "export", "--format", "folded", "-o", "stacks")
    before = (run.path / "stacks").read_text()
    run.run("tarry", "export", "--format", "folded", "-o", "stacks", "--rank", 9, status=2)
    assert f"{ROOT};move 4000000\n" in before and (run.path / "stacks").read_text() == before
    assert [path.name for path in run.path.glob("stacks*")] == ["stacks"]
