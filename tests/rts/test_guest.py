"""Under Tarry a program behaves as it does without it."""
import resource
import shlex
import subprocess

import pytest

from support import PREFIX


@pytest.fixture
def guest(built):
    return built("runtime/guest.c", "-lm")


def test_descriptors_may_be_closed_and_the_folder_changed(work, guest):
    work.run(guest, "descriptors", env={"PROFILEDIR": "a/b"})
    assert len(work.profile("a/b/profile.0.0.0").rows) == 5002


def test_a_warning_stays_out_of_the_programs_files_and_is_kept(work, guest):
    work.run(guest, "own_stderr")
    assert (work.path / "data").read_text() == ""
    assert "never started" in work.run("tarry", "report").stdout


def test_a_warning_raises_no_sigpipe(work, guest):
    process = work.start(guest, "broken_stderr", stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stderr.close()
    process.stdin.close()
    assert process.wait() == 0


def test_signal_handlers_look_untouched(work, guest):
    assert work.run(guest, "handlers").stdout == work.run(guest, "handlers", env={"TAU_PROFILE": "0"}).stdout


def test_python_keeps_its_keyboard_interrupt(work):
    script = "import signal\ntry: signal.raise_signal(signal.SIGINT)\nexcept KeyboardInterrupt: print('caught')"
    assert work.run("env", "--default-signal", "tarry", "run", "/usr/bin/python3", "-c", script).stdout == "caught\n"


@pytest.mark.parametrize("env", [{}, {"TAU_TRACE": "1"}, {"TAU_THROTTLE": "1", "TAU_THROTTLE_NUMCALLS": "1"}])
def test_timers_in_signal_handlers_count_exactly(work, guest, env):
    result = work.run(guest, "timers_in_handlers", env=env)
    loops, handled = map(int, result.stdout.split())
    rows = work.profile().rows
    assert (rows["outer"].calls, rows["handler"].calls, rows["loop"].calls) == (loops, handled, loops + handled)
    assert result.stderr == ""


@pytest.mark.parametrize("flags", [(), (PREFIX / "lib/libtarry.a",)], ids=["shared", "static"])
def test_timers_in_exit_handlers_and_destructors(work, built, flags):
    work.run(built("runtime/guest.c", f"-I{PREFIX / 'include'}", *flags, "-lm", linked=not flags), "late_timers")
    assert [work.profile().rows[name].calls for name in ("atexit", "destructor")] == [2, 3]
    assert work.profile("profile.0.0.1").rows["thread destructor"].calls == 4


def test_the_program_ends_with_its_last_thread(work, guest):
    assert work.run(guest, "main_thread_exits", timeout=20).stdout == "buffered\n"
    assert work.profile("profile.0.0.1").rows["after main"].calls == 2


def test_children_join_the_run_as_empty_contexts(work, guest):
    assert work.run(guest, "children").stderr == ""
    counts = {path.name: {name: row.calls for name, row in work.profile(path.name).rows.items() if name[0] != "."}
              for path in work.path.glob("profile.*")}
    assert counts == {"profile.0.0.0": {"open": 1, "parent": 20}, "profile.0.1.0": {"forked": 3},
                      "profile.0.2.0": {"child": 5}, "profile.0.3.0": {"child": 5}}


def test_a_child_may_take_a_node_and_its_parents_totals(work, guest):
    assert work.run(guest, "numbered_children").stderr == ""
    profiles = [work.profile(f"profile.{node}.0.0") for node in range(3)]
    assert [(one.rows["open"].calls, one.rows["parent"].calls) for one in profiles] == [(1, 110), (1, 1), (1, 11)]
    assert [one.events["event"] for one in profiles] == [(1, 2, 2, 2, 4), (1, 4, 4, 4, 16), (2, 4, 2, 3, 20)]


def test_fork_while_another_thread_makes_timers(work, guest):
    work.run(guest, "fork_while_busy")
    assert work.exported("profile.0.20.0").rows["forked"].calls == 1


def test_a_job_scripts_tools_leave_no_profile(work, guest):
    script = f"mkdir made; ls > /dev/null; exec env {shlex.quote(str(guest))} child"
    work.run("tarry", "run", "sh", "-c", script)
    assert len(list(work.path.rglob("*.tarry"))) == 1 and work.profile().rows["child"].calls == 5


def test_floating_point_traps_and_flags_stay_the_programs(work, guest):
    work.run(guest, "floating_point_traps")
    assert work.profile().events["huge"][:3] == (3, 1e300, -1e300)


@pytest.mark.parametrize("storage", ["mapped", "snapshots"])
def test_a_thread_with_a_small_stack(work, guest, storage):
    work.run(guest, "small_stack", env={"TARRY_STORAGE": storage})
    assert len(work.profile("profile.0.0.1").rows) == 2001


def test_a_thread_is_cancelled_only_where_it_would_have_been(work, guest):
    work.run(guest, "cancellation")
    assert work.profile("profile.0.0.1").rows["open"].calls == 1 and work.profile().rows["last"].calls == 1


def test_no_memory_left(work, guest):
    result = work.run(guest, "no_memory")
    assert result.stdout == "done\n" and "memory ran out" in result.stderr
    assert work.exported().rows["before"].calls == 5


@pytest.mark.parametrize("case", ["heap_used_up", "no_descriptors"])
def test_text_is_written_when_the_program_has_left_nothing(work, guest, case):
    assert work.run(guest, case).stderr == ""
    assert work.profile().rows["before"].calls == 3


@pytest.mark.parametrize("storage", ["mapped", "snapshots"])
def test_the_programs_handler_gets_each_fault_once(work, guest, storage):
    work.run(guest, "survived_faults", env={"TARRY_STORAGE": storage})
    assert work.profile().rows["work"].calls == 2 and "SEGV" not in work.run("tarry", "report").stdout


@pytest.mark.parametrize("env", [{}, {"TAU_TRACE": "1"}])
def test_measuring_goes_on_after_a_handler_jumps_out(work, guest, env):
    work.run(guest, "jumps_out_of_handlers", env=env)
    assert [work.profile().rows[name].calls for name in ("attempt", "handler", "after")] == [100, 100, 3]


def assert_unharmed(result, cause):
    assert result.stdout == "done\n"
    assert len(result.stderr.splitlines()) == 1 and cause in result.stderr


def test_a_folder_that_cannot_be_written(work, guest):
    (work.path / "blocked").touch()
    assert_unharmed(work.run(guest, "work", env={"PROFILEDIR": "blocked/out"}, status=7), "blocked/out")


def test_only_one_rank_says_what_all_have_to_say(work, built):
    barrier = built("tau/barrier.c", mpi=True)
    (work.path / "blocked").touch()
    assert work.mpirun(6, barrier, env={"PROFILEDIR": "blocked/out"}).stderr.count("tarry:") == 1
    assert work.mpirun(6, barrier, env={"TAU_CALLPATH": "maybe"}).stderr.count("tarry:") == 1


@pytest.mark.parametrize("limit", [0, 100_000])
def test_a_limit_on_file_size(work, guest, limit):
    result = work.run(guest, "work", status=7,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert_unharmed(result, "File too large")
    assert not list(work.path.rglob("*draft*"))
    if limit:
        assert work.exported().rows["timer 0"].calls == 1
        assert "could not grow" in work.run("tarry", "report").stdout


def test_a_full_disk(work, guest):
    if work.run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("mounting a small file system needs user namespaces")
    script = f"mkdir small && mount -t tmpfs -o size=128k none small && PROFILEDIR=small {guest} work"
    assert_unharmed(work.run("unshare", "-rm", "sh", "-c", script, status=7), "No space left")


def test_user_signals_dump_and_toggle(work, guest):
    work.run(guest, "user_signals")
    assert work.profile("dump.0.0.0").rows["before"].calls == 2
    assert [name in work.profile().rows for name in ("off", "on")] == [False, True]


def test_tarry_as_only_a_librarys_dependency(work):
    library = work.build("runtime/guest.c", "-shared", "-fPIC", "-lm", output="libguest.so")
    work.run("cc", library, f"-Wl,-rpath-link,{PREFIX / 'lib'}", "-o", "program")
    work.run("./program", "late_timers")
    assert work.profile().rows["atexit"].calls == 2
    untouched = work.run("./program", "handlers", env={"TAU_PROFILE": "0"}).stdout
    assert work.run("./program", "handlers").stdout == untouched
