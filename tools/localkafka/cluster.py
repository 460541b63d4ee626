"""Starting and stopping the nodes. All state is in files, so another process can take over."""

import base64
import fcntl
import json
import uuid
from collections.abc import Sequence
from pathlib import Path

from localkafka.java import QUICK_JVM, ROOT, java_command, run
from localkafka.pki import Pki
from localkafka.server import Server
from localkafka.settings import (
    HOST,
    PASSWORD,
    RELAY,
    USER,
    Listener,
    Ports,
    free_port,
    server_properties,
)

SHARED_FOLDER = ROOT / ".dev" / "kafka"


class Node(Server):
    """One broker and controller, in a folder of its own."""

    def __init__(self, node_id: int, folder: Path, jvm: Sequence[str], detach: bool) -> None:
        self.id = node_id
        self.data = folder / "data"
        self.config = folder / "server.properties"
        self._ports_file = folder / "ports.json"
        self._jvm = jvm
        super().__init__(f"node {node_id}", folder, str(self.config), detach)

    def address(self, listener: str = Listener.PLAINTEXT) -> str:
        return f"{HOST}:{json.loads(self._ports_file.read_text())[listener]}"

    def configure(self, ports: dict[int, Ports], pki: Pki | None, extra: str) -> None:
        self.folder.mkdir(exist_ok=True)
        self._ports_file.write_text(json.dumps(ports[self.id]))
        self.config.write_text(server_properties(self.id, ports, self.data, pki) + extra)

    def _command(self) -> list[str]:
        announce = "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info"
        return java_command("kafka.Kafka", self.config, jvm=[*self._jvm, announce])

    def _is_ready(self) -> bool:
        return b"Kafka Server started" in self.log.read_bytes()


class Cluster:
    """A KRaft cluster in a folder, which keeps its topics from one start to the next.

    Nodes are numbered from 1. A detached cluster is out of reach of the terminal's signals. A
    secure one that is `relayed` has Listener.RELAYED, for which the caller runs a relay at
    `address(RELAY)`. `properties` are further lines for each node's file.
    """

    def __init__(
        self,
        folder: Path,
        *,
        nodes: int = 1,
        secure: bool = False,
        relayed: bool = False,
        detach: bool = False,
        jvm: Sequence[str] = QUICK_JVM,
        properties: Sequence[str] = (),
    ) -> None:
        self.folder = folder.resolve()
        self._properties = "".join(f"{line}\n" for line in properties)
        self.nodes = {
            n: Node(n, self.folder / f"node{n}", jvm, detach) for n in range(1, nodes + 1)
        }
        self.pki = Pki(self.folder / "pki") if secure else None
        listeners = list(Listener) if secure else [Listener.CONTROLLER, Listener.PLAINTEXT]
        self.listeners = [each for each in listeners if relayed or each is not Listener.RELAYED]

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
        names = [*self.listeners, *([RELAY] if Listener.RELAYED in self.listeners else [])]
        ports = {n: {name: free_port() for name in names} for n in self.nodes}
        for node in self.nodes.values():
            node.configure(ports, self.pki, self._properties)
        if self.pki and not self.pki.is_complete():
            self.pki.generate()
        formatted = self.folder / "formatted"
        if not formatted.exists():
            self._format()
            formatted.touch()

    def _format(self) -> None:
        name = uuid.uuid5(uuid.NAMESPACE_URL, self.folder.as_uri())
        cluster_id = base64.urlsafe_b64encode(name.bytes).decode().rstrip("=")
        options = ["format", "--ignore-formatted", f"--cluster-id={cluster_id}"]
        if self.pki:
            for bits in (256, 512):
                options += ["--add-scram", f"SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]"]
        for node in self.nodes.values():
            command = java_command("kafka.tools.StorageTool", *options, "--config", node.config)
            run(command, node.folder)


def shared_cluster(*, nodes: int = 1, secure: bool = False) -> Cluster:
    """The cluster that `./dev kafka up` starts with these options."""
    name = f"{'secure' if secure else 'plain'}-{nodes}"
    return Cluster(SHARED_FOLDER / name, nodes=nodes, secure=secure, detach=True)
