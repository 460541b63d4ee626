"""Disks that a test can fill. Each makes a Sluice runner's programs see it at `path`."""

import contextlib
import errno
import os
import resource
import shutil
import subprocess
from pathlib import Path

KIB, MIB = 1 << 10, 1 << 20
IS_ROOT = os.geteuid() == 0
MOUNT = [
    *("unshare", "--mount", *([] if IS_ROOT else ["--map-root-user"])),
    *("sh", "-c", 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && exec cat'),
]


class SmallDisk:
    """A tmpfs in a mount namespace of its own. The test itself finds it at `outside`."""

    cause = "No space left on device"

    @staticmethod
    def is_permitted():
        quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
        return shutil.which("nsenter") and subprocess.run([*MOUNT, "/tmp"], **quiet).returncode == 0

    def __init__(self, sluice, path):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._holder = subprocess.Popen([*MOUNT, path], **pipes)
        assert self._holder.stdout.readline() == b"mounted\n"
        self.path = path
        self.outside = Path(f"/proc/{self._holder.pid}/root{path}")
        user = [] if IS_ROOT else ["--user", "--preserve-credentials"]
        sluice.launcher = [
            shutil.which("nsenter"),
            f"--target={self._holder.pid}",
            "--mount",
            *user,
        ]

    @contextlib.contextmanager
    def full(self, *_running, room=0):
        ballast = self.outside / "ballast"
        with ballast.open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(MIB))
            except OSError as error:
                assert error.errno == errno.ENOSPC
            file.truncate(file.tell() - room)
        yield
        ballast.unlink()

    def close(self):
        self._holder.communicate()


class SizeLimit:
    """Any folder, with `ulimit -f`. That leaves a little room, as the log is a file too."""

    cause = "File too large"

    def __init__(self, sluice, path):
        self._sluice = sluice
        self.path = self.outside = path

    @contextlib.contextmanager
    def full(self, *running, room=0):
        """For these runs, and those that start meanwhile."""

        def limit(size):
            for each in running:
                if each.process.poll() is None:
                    resource.prlimit(each.process.pid, resource.RLIMIT_FSIZE, (size, hard))

        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        limit(16 * KIB + room)
        self._sluice.launcher = [shutil.which("prlimit"), f"--fsize={16 * KIB + room}:"]
        yield
        self._sluice.launcher = []
        limit(soft)

    def close(self):
        pass


DISKS = [SmallDisk, SizeLimit] if SmallDisk.is_permitted() else [SizeLimit]
