"""Starting and stopping the nodes. All state is in files, so another process can take over."""

import base64
import contextlib
import fcntl
import json
import os
import signal
import subprocess
import time
import uuid
from collections.abc import Sequence
from pathlib import Path

from localkafka.java import QUICK_JVM, ROOT, KafkaError, java_command, run
from localkafka.pki import Pki
from localkafka.settings import HOST, PASSWORD, USER, Listener, Ports, free_port, server_properties

SHARED_FOLDER = ROOT / ".dev" / "kafka"
PATIENCE_SECONDS = 180


class Node:
    """One broker and controller, in a folder of its own."""

    def __init__(self, node_id: int, folder: Path, jvm: Sequence[str], detach: bool) -> None:
        self.id = node_id
        self.folder = folder
        self.data = folder / "data"
        self.config = folder / "server.properties"
        self.log = folder / "server.log"
        self._pid_file = folder / "pid"
        self._ports_file = folder / "ports.json"
        self._jvm = jvm
        self._detach = detach
        self._child: subprocess.Popen[bytes] | None = None

    def address(self, listener: str = Listener.PLAINTEXT) -> str:
        return f"{HOST}:{json.loads(self._ports_file.read_text())[listener]}"

    def configure(self, ports: dict[int, Ports], pki: Pki | None) -> None:
        self.folder.mkdir(exist_ok=True)
        self._ports_file.write_text(json.dumps(ports[self.id]))
        self.config.write_text(server_properties(self.id, ports, self.data, pki))

    def pid(self) -> int | None:
        """The recorded process id, as long as that process is still this node."""
        if self._child and self._child.poll() is None:
            return self._child.pid
        try:
            pid = int(self._pid_file.read_text())
            arguments = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        except (OSError, ValueError):
            return None
        return pid if bytes(self.config) in arguments else None

    def launch(self) -> None:
        """Start the process, unless it runs already, without waiting for it."""
        if self.pid():
            return
        announce = "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info"
        with self.log.open("wb") as log:
            self._child = subprocess.Popen(
                java_command("kafka.Kafka", self.config, jvm=[*self._jvm, announce]),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=self._detach,
            )
        self._pid_file.write_text(str(self._child.pid))

    def start(self) -> None:
        """Start the node on the ports that it had, and wait until it serves clients."""
        self.launch()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while b"Kafka Server started" not in (log := self.log.read_bytes()):
            if not self.pid() or time.monotonic() > deadline:
                ending = log[-3000:].decode(errors="replace")
                raise KafkaError(f"node {self.id} did not start. {self.log} ends:\n{ending}")
            time.sleep(0.05)

    def stop(self) -> None:
        """Shut down in good order, handing leadership over first."""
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
                raise KafkaError(f"node {self.id} did not stop. See {self.log}")
            time.sleep(0.05)
        self._pid_file.unlink(missing_ok=True)


class Cluster:
    """A KRaft cluster in a folder, which keeps its topics from one start to the next.

    Nodes are numbered from 1. A detached cluster is out of reach of the terminal's signals.
    """

    def __init__(
        self,
        folder: Path,
        *,
        nodes: int = 1,
        secure: bool = False,
        detach: bool = False,
        jvm: Sequence[str] = QUICK_JVM,
    ) -> None:
        self.folder = folder.resolve()
        self.nodes = {
            n: Node(n, self.folder / f"node{n}", jvm, detach) for n in range(1, nodes + 1)
        }
        self.pki = Pki(self.folder / "pki") if secure else None
        self.listeners = list(Listener) if secure else [Listener.CONTROLLER, Listener.PLAINTEXT]

    def address(self, listener: str = Listener.PLAINTEXT) -> str:
        """HOST:PORT for each node, joined by commas."""
        return ",".join(node.address(listener) for node in self.nodes.values())

    def start(self) -> None:
        """Start the nodes that are down. When all are, they get new ports."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not any(node.pid() for node in self.nodes.values()):
                self._prepare()
            try:
                for node in self.nodes.values():
                    node.launch()
                for node in self.nodes.values():
                    node.start()
            except BaseException:
                self.kill()
                raise

    def stop(self) -> None:
        """Shut down in good order where that can be done: the last of three has no quorum."""
        for node in self.nodes.values():
            if len(self.nodes) == 1:
                node.stop()
            else:
                node.kill()

    def kill(self) -> None:
        for node in self.nodes.values():
            node.kill()

    def _prepare(self) -> None:
        ports = {n: {listener: free_port() for listener in self.listeners} for n in self.nodes}
        for node in self.nodes.values():
            node.configure(ports, self.pki)
        formatted = self.folder / "formatted"
        if not formatted.exists():
            self._format()
            formatted.touch()

    def _format(self) -> None:
        name = uuid.uuid5(uuid.NAMESPACE_URL, self.folder.as_uri())
        cluster_id = base64.urlsafe_b64encode(name.bytes).decode().rstrip("=")
        options = ["format", "--ignore-formatted", f"--cluster-id={cluster_id}"]
        if self.pki:
            self.pki.generate()
            for bits in (256, 512):
                options += ["--add-scram", f"SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]"]
        for node in self.nodes.values():
            command = java_command("kafka.tools.StorageTool", *options, "--config", node.config)
            run(command, node.folder)


def shared_cluster(*, nodes: int = 1, secure: bool = False) -> Cluster:
    """The cluster that `./dev kafka up` starts with these options."""
    name = f"{'secure' if secure else 'plain'}-{nodes}"
    return Cluster(SHARED_FOLDER / name, nodes=nodes, secure=secure, detach=True)
