"""Names for addresses. The addresses come from nm and objdump, the lines from the source."""
import os
import re
import subprocess

import pytest

from support import PREFIX, PROGRAMS, ROOT

SHAPES = PROGRAMS / "symbols/shapes.cpp"


def line_of(comment):
    return next(number for number, line in enumerate(SHAPES.read_text().splitlines(), 1)
                if line.endswith(f"// {comment}"))


def output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60, **options).stdout


def address_of(path, pattern, *flags):
    return next(int(line.split()[0], 16) for line in output("nm", "--defined-only", *flags, path).splitlines()
                if re.fullmatch(pattern, line.split()[-1]))


def build_id(path):
    return re.search("Build ID: (.*)", output("readelf", "-n", path)).group(1)


@pytest.fixture
def ask(built):
    resolve = built("symbols/resolve.c", f"-I{ROOT}", f"-L{PREFIX / 'lib'}", f"-Wl,-rpath,{PREFIX / 'lib'}",
                    "-ltarry-symbols", linked=False)

    def answers(module, question, *subjects):
        lines = "".join(f"{question} {subject if isinstance(subject, str) else f'{subject:x}'}\n"
                        for subject in subjects)
        rows = [line.split("\t") for line in output(resolve, *module, input=lines).splitlines()]
        return [(function, file, int(line)) for function, file, line in rows]
    return answers


@pytest.fixture
def shapes(built):
    return built(SHAPES, "-O2", "-shared", "-fPIC", compiler="g++", linked=False, output="libshapes.so")


@pytest.mark.parametrize("compiler, flags", [
    ("g++", ("-pie", "-fPIE")), ("g++", ("-no-pie", "-gdwarf-4", "-gz")), ("g++", ("-shared", "-fPIC")),
    ("g++", ("-gsplit-dwarf",)), ("clang++", ())])
def test_functions_and_lines(work, ask, compiler, flags):
    program = work.build(SHAPES, "-O2", *flags, compiler=compiler, linked=False)
    module = (program, build_id(program))
    method, static = address_of(program, "_ZN1n1A1fEi"), address_of(program, "_ZL6hiddenii.*")
    assert ask(module, "function", method, static) == [
        ("n::A::f(int)", str(SHAPES), line_of("method")), ("hidden(int, int)", str(SHAPES), line_of("static"))]
    assert ask(module, "timer", method)[0][0] == f"n::A::f(int) [{{{SHAPES}}} {{{line_of('method')},0}}]"

    def calls_in(function):
        code = output("objdump", f"--disassemble={function}", "--no-show-raw-insn", program)
        return [int(address, 16) for address in re.findall(r"^ *(\w+):\t(?:call|bl)\s", code, re.M)]
    assert ask(module, "at", *calls_in("outer")) == [("inlined", str(SHAPES), line_of("inlined call"))]
    assert ask(module, "at", calls_in("grows")[0]) == [("grows", str(SHAPES), line_of("system header"))]


def test_fortran(work, ask):
    program = work.build("symbols/kinds.f90", "-O0", linked=False)
    addresses = [address_of(program, name) for name in ("__physics_MOD_step", "solve_", "MAIN__", r"inner\..*")]
    assert [(function, line) for function, _, line in ask([program], "function", *addresses)] == [
        ("physics::step", 3), ("solve", 7), ("climate", 10), ("inner", 16)]


def test_stripped_file(work, ask, shapes):
    work.run("strip", "-o", "libbare.so", shapes)
    module = [work.path / "libbare.so"]
    method, static = address_of(shapes, "_ZN1n1A1fEi"), address_of(shapes, "_ZL6hiddenii.*")
    assert ask(module, "at", method + 1, static + 2) == [
        ("n::A::f(int)", "", 0), (f"libbare.so+{static + 2:#x}", "", 0)]
    assert ask(module, "sample", static + 2, static + 4) == [("libbare.so", "", 0)] * 2


def test_separate_debug_file(work, ask, shapes):
    (work.path / ".debug").mkdir()
    work.run("objcopy", "--only-keep-debug", shapes, ".debug/libbare.debug")
    work.run("objcopy", "--strip-all", "--add-gnu-debuglink=.debug/libbare.debug", shapes, "libbare.so")
    assert ask((work.path / "libbare.so", build_id(shapes)), "function", address_of(shapes, "_ZL6hiddenii.*")) == [
        ("hidden(int, int)", str(SHAPES), line_of("static"))]


def test_files_that_cannot_answer(work, ask, shapes):
    address = address_of(shapes, "_ZN1n1A1fEi")
    os.mkfifo(work.path / "pipe")
    (work.path / "cut").write_bytes(shapes.read_bytes()[:1000])
    (work.path / "empty").touch()
    for module in [(shapes, "00" * 20), *([work.path / name] for name in ("missing", "pipe", "cut", "empty"))]:
        assert ask(module, "at", address) == [(f"{module[0].name}+{address:#x}", "", 0)]
        assert ask(module, "sample", address) == [(module[0].name, "", 0)]
    assert ask((), "at", 0x1234) == [("0x1234", "", 0)]


def test_only_a_compilers_suffixes_are_cut(work, ask):
    cut = ["f.part.0", "f.isra.12", "f.constprop.0.isra.0", "f.cold", "f.cold.3", "f.lto_priv.0", "f._omp_fn.1",
           "f.llvm.8812345", "f.__uniq.123.llvm.4", "f.localalias", "f.7", "f.1.part.0.cold", "f.avx2", "f.avx512f.0",
           "f.arch_haswell", "f.omp_outlined_debug__.2"]
    whole = ["main.solve", "main.part", "main.init.0", "main.solve.func1.2", "main.(*Grid).Step", "runtime.coldstart",
             "example.org/heat.Run", ".omp_outlined..3", "_GLOBAL__sub_I_a.cpp"]
    names = {**dict.fromkeys(cut, "f"), **{name: name for name in whole}, "main.step.cold": "main.step",
             "_Z1gv.unheard_of.1": "g()", "__m_MOD_p.constprop.0": "m::p", "_RNvCs1234_4heat4step.llvm.5": "heat::step",
             "_ZN47_$LT$m..grid..Heat$u20$as$u20$m..grid..Step$GT$4step17h0123456789abcdefE.llvm.9":
             "<m::grid::Heat as m::grid::Step>::step"}
    (work.path / "names.s").write_text("".join(f'.type "{name}", %function\n"{name}": nop\n' for name in names))
    work.run("cc", "-shared", "-nostdlib", "-Wa,-L", "names.s", "-o", "names.so")
    library = work.path / "names.so"
    addresses = [address_of(library, re.escape(name)) for name in names]
    assert [function for function, _, _ in ask([library], "function", *addresses)] == list(names.values())


def test_demangling(ask):
    texts = {"_ZN1n1A1fEi": "n::A::f(int)", "_Z1gv.cold": "g()", "N1n1AE": "n::A", "f": "f", "2d_fft": "2d_fft",
             "Norm": "Norm", "__m_MOD_p": "m::p", "_Z": "_Z"}
    assert [function for function, _, _ in ask((), "demangle", *texts)] == list(texts.values())


@pytest.mark.parametrize("flags", [(), ("-Wl,-z,now",), ("-fcf-protection", "-Wl,-z,ibtplt")])
def test_linkage_stubs(work, ask, flags):
    if "-fcf-protection" in flags and os.uname().machine != "x86_64":
        pytest.skip("these flags are for x86-64")
    program = work.build("symbols/changing.c", *flags, linked=False)
    stubs = dict(re.findall(r"^(\w+) <(\w+@plt)>:", output("objdump", "-d", program), re.M))
    assert {"system@plt", "clock_gettime@plt"} <= set(stubs.values())
    for offset in 0, 4:
        answers = ask([program], "sample", *(int(address, 16) + offset for address in stubs))
        assert [function for function, _, _ in answers] == list(stubs.values())


def test_relative_library_after_a_change_of_folder(work):
    (work.path / "case").mkdir()
    work.run("cc", "-g", "-shared", "-fPIC", PROGRAMS / "symbols/changing.c", "-o", "case/libmodel.so")
    work.run("tarry", "run", "--sample-period=1000", work.build("symbols/visits.c", linked=False), "case",
             "./libmodel.so", "old_work", "100")
    assert work.json("report")["functions"][0]["name"] == "old_work"
