"""The ITT collector with Intel's own client and with OpenCV, both from conda-forge."""
from conda import install
from itt_checks import check_emitter
from records import call_paths


def test_intels_client(work):
    prefix = install("ittapi", "ittapi")
    program = work.build("itt/emitter.c", f"-I{prefix / 'include'}", prefix / "lib/libittnotify.a", linked=False)
    check_emitter(work, program)


def test_opencv(work):
    prefix = install("opencv", "libopencv=4.*=headless*")
    program = work.build("itt/opencv.cpp", f"-I{prefix / 'include/opencv4'}", f"-L{prefix / 'lib'}",
                         f"-Wl,-rpath,{prefix / 'lib'}", "-lopencv_imgproc", "-lopencv_core", linked=False)
    assert work.run("tarry", "run", "--itt", "--no-sample", program).stdout == work.run(program).stdout

    rows = call_paths(work)
    top = {path.split("(")[0].split()[-1]: row for path, row in rows.items() if "/" not in path}
    assert [(top[name]["calls"], top[name]["owner"]) for name in ("cv::cvtColor", "cv::GaussianBlur")] == [
        (5, "library"), (7, "library")]
    assert "parallel_for_body" not in top
    bodies = [path for path in rows if path.endswith("/parallel_for_body")]
    assert any("cvtColor" in path for path in bodies) and any("GaussianBlur" in path for path in bodies)
