"""make install, uninstall and dist, and the files through which other tools find Tarry."""
import re
import shutil

import pytest

from installing import install_and_run_the_main_job
from mpi_support import needs_mpi
from support import PREFIX, PROGRAMS, ROOT, Workspace

pytestmark = needs_mpi

SOURCES = PROGRAMS / "tau"


def make(work, *arguments, **options):
    """Takes the built tree as it is: other tests are using it."""
    return work.run("make", "--assume-old=all", f"BUILD={PREFIX}", *arguments, cwd=ROOT, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    staging = Workspace(tmp_path_factory.mktemp("staging"))
    make(staging, "install", f"DESTDIR={staging.path}", "PREFIX=/opt/tarry", umask=0o077)
    return (staging.path / "opt/tarry").rename(staging.path / "moved")


def test_install_from_the_archive(work):
    archive = work.run("make", "-s", "dist", f"BUILD={work.path}", cwd=ROOT).stdout.split()[-1]
    work.run("tar", "xf", archive)
    sources, = (path for path in work.path.glob("tarry-*") if path.is_dir())
    install_and_run_the_main_job(work, sources)


def test_installed_names_sonames_and_permissions(work, prefix):
    for name in ("bin/tarry bin/pprof bin/tau_exec bin/tau_cc.sh bin/tau_cxx.sh bin/tau_f90.sh include/tarry.h "
                 "include/TAU.h include/Profile/Profiler.h lib/libtarry.a lib/libtarry-mpi.a").split():
        assert (prefix / name).is_file()
    for name in "libtarry.so", "libtarry-mpi.so":
        assert re.search(rf"SONAME +{name}\.0\n", work.run("objdump", "-p", prefix / "lib" / name).stdout)
    assert [path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004] == []


def test_uninstall_removes_all_that_was_installed_and_nothing_else(work):
    tree = work.path / "my tree"
    (tree / "lib/pkgconfig").mkdir(parents=True)
    (tree / "lib/pkgconfig/other.pc").touch()
    make(work, "install", f"PREFIX={tree}")
    make(work, "uninstall", f"PREFIX={tree}")
    assert [path.name for path in tree.glob("*/**/*")] == ["pkgconfig", "other.pc"]
    assert "is not installed" in make(work, "uninstall", f"PREFIX={tree}", status=2).stderr


def test_pkg_config(work, prefix):
    def flags(package):
        return work.run("pkg-config", "--cflags", "--libs", package,
                        env={"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}).stdout.split()
    work.run("cc", "-DPROFILING_ON", SOURCES / "api.c", *flags("tarry"))
    work.run("./a.out", "each")
    assert work.profile().rows["outer"].calls == 1
    work.run("mpif90", SOURCES / "barrier.f90", *flags("tarry-mpi"))
    work.mpirun(1, "./a.out")
    assert work.profile().rows["MPI_Barrier()"].calls == 1


def test_cmake_package(work, prefix):
    (work.path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.13)
        project(app C Fortran)
        find_package(Tarry 99 QUIET)
        if(Tarry_FOUND)
          message(FATAL_ERROR "any version will do")
        endif()
        find_package(Tarry 0.1 REQUIRED COMPONENTS mpi)
        foreach(kind "" _static)
          add_executable(api${{kind}} {SOURCES / 'api.c'})
          target_link_libraries(api${{kind}} Tarry::tarry${{kind}} Tarry::tau)
          add_executable(barrier${{kind}} {SOURCES / 'barrier.f90'})
          target_link_libraries(barrier${{kind}} Tarry::mpi${{kind}})
        endforeach()""")
    work.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", env={"FC": "mpif90"})
    work.run("cmake", "--build", "build")
    for kind in "", "_static":
        work.run(f"build/api{kind}", "each")
        assert work.profile().rows["outer"].calls == 1
        work.mpirun(1, f"build/barrier{kind}")
        assert work.profile().rows["MPI_Barrier()"].calls == 1


def test_each_program_has_a_manual_page_that_formats_cleanly(work, prefix):
    pages = prefix / "share/man/man1"
    assert {f"{path.name}.1" for path in (prefix / "bin").iterdir()} < {path.name for path in pages.iterdir()}
    assert work.run("groff", "-k", "-man", "-Tutf8", "-ww", "-z", *pages.iterdir()).stderr == ""
    assert "--callpath-depth=N" in work.run("groff", "-man", "-Tascii", "-P-cbu", pages / "tarry-run.1").stdout


@pytest.mark.parametrize("line, offered", [
    ("tarry rep", "report"), ("tarry run --trace-r", "--trace-ring"), ("tarry report --br", "--brief"),
    ("tarry export --format ot", "otf2"), ("tau_exec -ebs_u", "-ebs_unwind"), ("pprof --r", "--run"),
    ("tarry run --trace tau_exe", "tau_exec")])
def test_bash_completion(work, prefix, line, offered):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tarry; printf "%s\\n" "${COMPREPLY[@]}"'
    result = work.run("bash", "-c", script, prefix / "share/bash-completion/completions/tarry", *line.split())
    assert set(result.stdout.split()) == {offered}


@pytest.mark.skipif(not shutil.which("modulecmd"), reason="environment-modules is not installed")
def test_module_file(work, prefix):
    script = 'eval "$(modulecmd sh load tarry)"; command -v tarry; echo "$TAU_MAKEFILE"'
    result = work.run("sh", "-c", script, env={"MODULEPATH": str(prefix / "share/modulefiles")})
    assert result.stdout.split() == [str(prefix / "bin/tarry"), str(prefix / "lib/Makefile.tau")]
