"""Running the binary and taking its output apart."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from harness.waiting import PATIENCE
from localkafka import ROOT

FETCHERS = ["direct", "librdkafka"]
HASTE = 4
BINARY = Path(os.environ.get("SLUICE_BINARY") or ROOT / "build" / "bin" / "sluice")


@dataclass(frozen=True, repr=False)
class Result:
    """A finished run."""

    status: int
    raw: bytes
    stderr: str

    def __repr__(self):
        return f"<status {self.status}, stdout {self.raw[:200]!r}, stderr {self.stderr[:1000]!r}>"

    @cached_property
    def stdout(self):
        return self.raw.decode()

    @cached_property
    def lines(self):
        return self.stdout.split("\n")[:-1]

    @cached_property
    def records(self):
        """Standard output as JSON lines."""
        return [json.loads(line) for line in self.lines]

    @property
    def values(self):
        return [record["value"] for record in self.records]

    @property
    def offsets(self):
        return [record["offset"] for record in self.records]

    @property
    def by_partition(self):
        """{partition: its offsets, in the order printed}."""
        found = {}
        for record in self.records:
            found.setdefault(record["partition"], []).append(record["offset"])
        return found

    @property
    def groups(self):
        """A summary's lines as (by, count, the values of the stats), with exact numbers."""
        lines = (json.loads(line, parse_float=Decimal) for line in self.lines)
        return [(each["by"], each["count"], [*each["stats"].values()]) for each in lines]

    @cached_property
    def stats(self):
        """The closing line of --stats."""
        last = self.stderr.rstrip("\n").rpartition("\n")[2]
        assert last.startswith("{"), self
        return json.loads(last)

    @property
    def error(self):
        """Standard error of a run that has to have failed."""
        assert self.status == 2, self
        return self.stderr

    @property
    def ending(self):
        """The exit status and the reason for stopping."""
        return self.status, self.stats["stop"]


class Running:
    """A run in progress. Nothing reads its output unasked, so it stalls once the pipe is full."""

    def __init__(self, command, env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=None):
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by close)
        self.process = subprocess.Popen(
            command, env=env, bufsize=0, stdin=stdin, stdout=stdout, stderr=stderr or self._errors
        )
        self._output = bytearray()
        self._taken = 0

    @property
    def stderr(self):
        return os.pread(self._errors.fileno(), 1 << 24, 0).decode(errors="replace")

    def take(self, count):
        """Wait for the next JSON lines."""
        records = []
        while len(records) < count:
            end = self._output.find(b"\n", self._taken)
            if end < 0:
                assert self._pull(PATIENCE), f"{len(records)} of {count} lines came: {self.stderr}"
            else:
                records.append(json.loads(self._output[self._taken : end]))
                self._taken = end + 1
        return records

    def count_lines(self, count):
        """Read and drop output until this many lines have come. Return how many did."""
        seen = 0
        while seen < count and self._pull(PATIENCE):
            seen += self._output.count(b"\n")
            self._output.clear()
        return seen

    def has_output(self, seconds):
        """Whether a line that was not taken yet comes within the time."""
        return len(self._output) > self._taken or self._pull(seconds)

    def peak_memory(self):
        """In bytes, so far."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

    @contextlib.contextmanager
    def suspended(self):
        """It finds what is sent meanwhile all at once, however slow the sender."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def interrupt(self):
        """Press Ctrl-C and wait for the end."""
        self.process.send_signal(signal.SIGINT)
        return self.finish()

    def hang_up(self):
        """Close the pipe, as `head` does, and wait for the end."""
        self.process.stdout.close()
        return Result(self.process.wait(PATIENCE), bytes(self._output), self.stderr)

    def finish(self, timeout=PATIENCE):
        """Wait for the end. The result holds the lines that were taken too."""
        try:
            rest, _ = self.process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"still running after {timeout} s: {self.stderr}") from None
        return Result(self.process.returncode, bytes(self._output) + (rest or b""), self.stderr)

    def close(self):
        with self.process, self._errors:
            self.process.kill()

    def _pull(self, seconds):
        ready, _, _ = select.select([self.process.stdout], [], [], seconds)
        data = self.process.stdout.read(1 << 16) if ready else b""
        self._output += data
        return bool(data)


class Sluice:
    """Runs the binary in a bare environment. Arguments may be anything that str() suits."""

    def __init__(self, home, brokers):
        # SLUICE_BROKERS keeps a command that names no broker away from a real localhost:9092.
        self._env = {"HOME": str(home), "TZ": "UTC", "TERM": "xterm", "SLUICE_BROKERS": brokers}
        self._started = []
        # A command, such as prlimit, that becomes the binary.
        self.launcher = []

    def hurry(self):
        """From here on, the binary's fixed limits on time are HASTE times shorter."""
        self._env["SLUICE_TEST_HASTE"] = str(HASTE)

    def start(self, *args, env=None, **streams):
        words = (arg if isinstance(arg, bytes) else str(arg) for arg in args)
        command = [*self.launcher, BINARY, *words]
        self._started.append(Running(command, self._env | (env or {}), **streams))
        return self._started[-1]

    def run(self, *args, timeout=PATIENCE, **options):
        return self.start(*args, **options).finish(timeout)

    def close(self):
        for running in self._started:
            running.close()


class Reader:
    """`sluice read` with --fetcher unless that is None, and with --stats unless stats=False."""

    def __init__(self, sluice, fetcher, brokers):
        self._sluice = sluice
        self._fetcher = fetcher
        self._brokers = brokers

    def __call__(self, *args, timeout=PATIENCE, **options):
        return self.start(*args, **options).finish(timeout)

    def start(self, *args, stats=True, **options):
        flags = ["-b", self._brokers]
        flags += ["--fetcher", self._fetcher] if self._fetcher else []
        flags += ["--stats"] if stats else []
        return self._sluice.start("read", *flags, *args, **options)

    def at(self, brokers):
        """The same reader with other brokers."""
        return Reader(self._sluice, self._fetcher, brokers)
