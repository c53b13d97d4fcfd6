"""PerfStubs as ADIOS2 from conda-forge uses it."""
from conda import install
from records import calls_by_path


def test_timers_of_adios2_appear_with_no_rebuild(work):
    prefix = install("adios2", "libadios2=2.12.*=nompi*")
    program = work.build("tools/adios.c", f"-I{prefix / 'include'}", f"-L{prefix / 'lib'}",
                         f"-Wl,-rpath,{prefix / 'lib'}", "-ladios2_c", linked=False)
    assert work.run("tarry", "run", "--io", program).stderr == ""
    calls = calls_by_path(work)
    assert (calls["IO::Open/BP5Writer::Open"], calls["BP5Writer::EndStep"]) == (1, 5)
    written = {row["path"]: row["bytes_written"] for row in work.json("report", "--limit=0")["files"]}
    assert written[str((work.path / "data.bp/data.0").resolve())] == 5 * 8000
