"""What a measured program starts, or becomes, is part of its run."""
import pytest

import unaware
from unaware import about, may, sampled, states


@pytest.fixture
def program(built):
    return unaware.build(built)


def files(work):
    return [path.suffix for path in work.path.rglob("*") if path.is_file()]


def test_forked_workers_are_sampled_and_idle_children_leave_nothing(work, program):
    work.run("tarry", "run", program, "forks_workers")
    assert sampled(work)["assist"] == about(0.2) and files(work) == [".tarry"]
    work.exported()
    assert 3 <= len(list(work.path.glob("exported/profile.0.*.0"))) < 20


@pytest.mark.parametrize("env", [{}, {"PROFILEDIR": "out"}])
def test_a_solver_in_another_folder_writes_to_the_runs(work, program, env):
    work.run("tarry", "run", program, "drives_a_solver", env=env)
    assert sampled(work, env.get("PROFILEDIR", "."))["solve"] == about(0.1)


def test_a_scripts_programs_are_one_run_in_one_file(work, program):
    work.run("tarry", "run", "sh", "-c", '"$0" works; ls; cd /; "$0" assists', program)
    functions = sampled(work)
    assert (functions["solve"], functions["assist"]) == (about(0.1), about(0.1))
    assert states(work) == ["finished"] and files(work) == [".tarry"]


def test_a_program_of_the_systems_is_measured_once_it_works(work):
    work.run("tarry", "run", "sh", "-c", "awk 'BEGIN { for (i = 0; i < 5000000; i++) x += i }'; true")
    assert "awk" in work.exported().metadata["Executable"]


def test_a_users_program_may_have_a_shells_name(work, program):
    (work.path / "fish").write_bytes(program.read_bytes())
    (work.path / "fish").chmod(0o755)
    work.run("tarry", "run", "./fish", "works")
    assert sampled(work)["solve"] == about(0.1)


def test_work_before_an_exec_is_kept(work, program):
    work.run("tarry", "run", program, "becomes_another", "assists")
    functions = sampled(work)
    assert (functions["solve"], functions["assist"]) == (about(0.1), about(0.1))
    assert states(work) == ["finished"]


def test_a_mere_starter_leaves_its_place_to_the_program(work, program):
    work.run("tau_exec", "stdbuf", "-o0", "chrt", "--other", "0", program, "works")
    assert [path.name for path in work.path.glob("profile.*")] == ["profile.0.0.0"]
    assert work.exported().metadata["Executable"] == str(program)


def test_a_starter_that_had_children_leaves_its_place_too(work, program):
    work.run("tau_exec", program, "prepares_and_becomes_another", "works")
    assert work.exported().metadata["Command Line"].split()[-1] == "works"
    assert sorted(path.name for path in work.path.glob("profile.*")) == ["profile.0.0.0", "profile.0.1.0"]


def test_a_child_that_outlives_the_program_does_not_give_the_ending(work, program):
    work.run("tarry", "run", program, "leaves_a_child_behind")  # which waits for the child's pipes too
    assert sampled(work)["solve"] == about(0.1) and states(work) == ["finished"]


@pytest.mark.parametrize("contained", [False, True])
def test_the_ending_of_a_bare_exit_group_is_true(work, program, contained):
    between = may(work, "unshare", "--user", "--map-current-user", "--pid", "--fork") if contained else []
    work.run("tarry", "run", *between, program, "leaves_by_the_bare_call", status=6)
    [ending] = work.json("report")["endings"]
    # Before Linux 6.15 the parent may collect the status before the keeper has seen it.
    assert (ending["kind"], ending["status"]) in [("exited", 6), ("vanished", 0)]
    assert sampled(work)["solve"] == about(0.1)
