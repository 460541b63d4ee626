"""A server's process. Its state is in files, so another process can take over."""

import contextlib
import os
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path

from localkafka.java import KafkaError

PATIENCE_SECONDS = 180


class Server(ABC):
    """A process in a folder of its own. `mark` is an argument that no other process has."""

    def __init__(self, name: str, folder: Path, mark: str, detach: bool) -> None:
        self.folder = folder
        self.log = folder / "server.log"
        self._name = name
        self._mark = os.fsencode(mark)
        self._pid_file = folder / "pid"
        self._detach = detach
        self._child: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def _command(self) -> list[str]: ...

    @abstractmethod
    def _is_ready(self) -> bool: ...

    def pid(self) -> int | None:
        """The recorded process id, as long as that process is still this server."""
        if self._child and self._child.poll() is None:
            return self._child.pid
        try:
            pid = int(self._pid_file.read_text())
            arguments = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        except (OSError, ValueError):
            return None
        return pid if self._mark in arguments else None

    def launch(self) -> None:
        """Start the process, unless it runs already, without waiting for it."""
        if self.pid():
            return
        with self.log.open("wb") as log:
            self._child = subprocess.Popen(
                self._command(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=self._detach,
            )
        self._pid_file.write_text(str(self._child.pid))

    def start(self) -> None:
        """Start the process, unless it runs already, and wait until it serves clients."""
        self.launch()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_ready():
            if not self.pid() or time.monotonic() > deadline:
                ending = self.log.read_bytes()[-3000:].decode(errors="replace")
                raise KafkaError(f"{self._name} did not start. {self.log} ends:\n{ending}")
            time.sleep(0.05)

    def stop(self) -> None:
        """Shut down in good order. A broker hands its leadership over first."""
        self._end(signal.SIGTERM)

    def kill(self) -> None:
        """End at once, as a crash does."""
        self._end(signal.SIGKILL)

    def _end(self, how: signal.Signals) -> None:
        if pid := self.pid():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.pid():
            if time.monotonic() > deadline:
                raise KafkaError(f"{self._name} did not stop. See {self.log}")
            time.sleep(0.05)
        self._pid_file.unlink(missing_ok=True)
