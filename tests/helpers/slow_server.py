"""Mounts tests/programs/keeper/slow_server.c."""
import contextlib
import fcntl
import os
import shutil
import subprocess

CANNOT_MOUNT = 4  # fuse_main's status


class Unavailable(Exception):
    pass


class Server:
    def __init__(self, folder):
        self.disk, self.mount, self.gate, self.log = (folder / name for name in ("disk", "mount", "gate", "log"))
        self.disk.mkdir(parents=True)
        self.mount.mkdir()
        self.gate.touch()
        self.log.touch()

    @contextlib.contextmanager
    def holding(self):
        """Answers no call meanwhile. Gives a function that says whose calls are held."""
        with open(self.gate) as gate:
            start = self.log.stat().st_size
            fcntl.flock(gate, fcntl.LOCK_EX)
            yield lambda: {line.partition(" ")[2] for line in self.log.read_text()[start:].splitlines()}


@contextlib.contextmanager
def mounted(work, delay_ms):
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        raise Unavailable("/dev/fuse cannot be opened")
    if not shutil.which("fusermount3") or work.run("pkg-config", "fuse3", status=None).returncode:
        raise Unavailable("fuse3 or libfuse3-dev is not installed")
    server = Server(work.path / "server")
    program = work.build("keeper/slow_server.c", "-lfuse3", linked=False)
    with work.start(program, server.disk, server.mount, server.gate, server.log, delay_ms, text=True,
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            if process.stdout.readline() != "mounted\n":
                said = process.communicate(timeout=60)[1]
                assert process.returncode == CANNOT_MOUNT, said
                raise Unavailable(f"FUSE cannot be mounted: {said.strip()}")
            yield server
        finally:
            process.terminate()
