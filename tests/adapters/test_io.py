"""tarry run --io, on programs that move known numbers of bytes."""
import pytest

from records import call_paths


def files(work, *arguments):
    """Bytes read and written, by path from the folder of the run."""
    return {row["path"].removeprefix(f"{work.path.resolve()}/"): (row["bytes_read"], row["bytes_written"])
            for row in work.json("report", "--limit=0", *arguments)["files"] if row["reads"] or row["writes"]}


@pytest.mark.parametrize("flags", [(), ("-O2", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")])
def test_descriptors_and_streams(work, flags):
    program = work.build("io/posix.c", *flags, linked=False)
    assert work.run("tarry", "run", "--io", "--trace", program).stderr == ""
    assert files(work) == {"plain": (1200 + 100 + 30 + 500, 1000 + 200 + 30 + 30 + 10), "copy": (0, 507),
                           "stream": (10000, 10000), "wide": (0, 12), "never closed": (0, 33)}
    assert (work.path / "never closed").stat().st_size == 33
    profile = work.exported()
    assert (profile.rows["fsync()"].calls, profile.rows["fsync()"].group) == (1, "TAU_IO")
    assert profile.events[f"Bytes Written <file={work.path.resolve()}/copy>"][:3] == (2, 500, 7)


@pytest.mark.parametrize("source", ["io/fstream.cpp", "io/records.f90"])
def test_cxx_and_fortran(work, source):
    work.run("tau_exec", "-io", work.build(source, linked=False))
    size = (work.path / "data").stat().st_size
    read, written = files(work)["data"]
    assert (read, written) == pytest.approx((size, size), abs=8)  # Fortran rewrites and skips a record's lengths


@pytest.mark.parametrize("flags", [(), ("-D_FILE_OFFSET_BITS=64",)])
def test_asynchronous_calls(work, flags):
    work.run("tarry", "run", "--io", work.build("io/asynchronous.c", *flags, linked=False))
    assert files(work) == {"data": (900, 900)}
    rows = work.exported().rows
    assert [rows[name].calls for name in ("write()", "fsync()", "read()", "aio_suspend()")] == [2, 1, 1, 4]


@pytest.mark.parametrize("source, size", [("io/left_open.f90", 13), ("io/left_open.c", 300)])
def test_what_is_written_at_the_exit(work, source, size):
    work.run("tarry", "run", "--io", work.build(source, linked=False))
    assert (work.path / "data").stat().st_size == size and files(work)["data"] == (0, size)


@pytest.mark.parametrize("name, env", [("data", {}), ("./link", {}), ("ufs:data", {"OMPI_MCA_io": "^ompio"})])
def test_mpi_io_is_counted_by_file_and_stays_mpi_time(work, name, env):
    (work.path / "link").symlink_to("data")
    work.mpirun(2, "tarry", "run", "--io", work.build("io/parallel.c", mpi=True, linked=False), name, env=env)
    assert files(work) == {"data": (0, 11064)} and len(work.json("report")["files"]) == 1
    assert not [path for path in call_paths(work) if "MPI_" in path and path.endswith(("/write()", "/read()"))]


def test_a_call_that_a_signal_handler_jumps_out_of_ends_there(work):
    work.run("tarry", "run", "--io", work.build("io/gives_up.c", "-O2", "-D_FORTIFY_SOURCE=2", linked=False))
    assert work.exported().rows["open()"].subrs == 0 and files(work) == {"data": (0, 1)}


def test_tools_of_a_job_script_leave_no_profile(work):
    work.run("tarry", "run", "--io", "sh", "-c", "echo text > one; cat one > two; cat two > three; :")
    assert (work.path / "three").read_text() == "text\n"
    assert [path.name for path in work.path.glob("profile.*")] in ([], ["profile.0.0.0"])
