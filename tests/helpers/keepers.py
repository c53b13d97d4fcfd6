"""Finds the keeper of one's own job, and no other."""
import contextlib
import os
import re
import select
import signal
import struct
import weakref
from pathlib import Path

from live_jobs import eventually

STARTING = 0x3fffffff


class Keeper:
    def __init__(self, measured_pid):
        maps = Path(f"/proc/{measured_pid}/maps").read_text()
        self.spool = Path(re.search(r"(/dev/shm/tarry-\w+)/hub", maps)[1])
        self.pid = eventually(lambda: struct.unpack_from("I", (self.spool / "hub").read_bytes())[0],
                              lambda mark: 0 < mark < STARTING)
        self.pidfd = os.pidfd_open(self.pid)
        weakref.finalize(self, os.close, self.pidfd)

    def send(self, number):
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(self.pidfd, number)

    def kill(self):
        self.send(signal.SIGKILL)
        select.select([self.pidfd], [], [])

    def remains(self):
        """The spool and all that serve it, successors too."""
        found = [self.spool] if self.spool.exists() else []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cmdline").read_bytes().endswith(b"tarry-keeper\0" + bytes(self.spool) + b"\0"):
                    found.append(process)
        return found

    def check_nothing_is_left(self):
        eventually(self.remains, lambda found: not found)
