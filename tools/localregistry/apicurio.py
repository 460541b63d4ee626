"""Apicurio's in-memory registry, through its Confluent-compatible API."""

import fcntl
import http.client
import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

from localkafka.java import QUICK_JVM, ROOT, KafkaError
from localkafka.server import PATIENCE_SECONDS, Server
from localkafka.settings import HOST, free_port
from localregistry.store import MEDIA_TYPE, Reference, Schema

INSTALLED = ROOT / ".dev" / "apicurio"
API = "/apis/ccompat/v6"


class Apicurio(Server):
    """A real registry, on a new port and empty at each start.

    It has no GUIDs, and it knows a JSON Schema only by its `$schema`.
    """

    def __init__(self, folder: Path, *, detach: bool = False) -> None:
        folder = folder.resolve()
        self._port_file = folder / "port"
        self._label = f"-Dlocalregistry.folder={folder}"
        super().__init__("the registry", folder, self._label, detach)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self._port_file.read_text()}{API}"

    def start(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.pid():
                self._port_file.write_text(str(free_port()))
            try:
                super().start()
            except BaseException:
                self.kill()
                raise

    def register(
        self, subject: str, text: str, kind: str = "AVRO", references: Sequence[Reference] = ()
    ) -> int:
        """Make the schema a version of the subject, unless it is one, and return its id."""
        body = json.dumps(Schema(text, kind, tuple(references)).to_json())
        return int(self._ask("POST", f"/subjects/{quote(subject, safe='')}/versions", body)["id"])

    def _ask(self, method: str, path: str, body: str | None = None) -> Any:
        port = int(self._port_file.read_text())
        with closing(http.client.HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS)) as link:
            link.request(method, API + path, body, {"Content-Type": MEDIA_TYPE})
            answer = link.getresponse()
            if answer.status != 200:
                raise KafkaError(f"the registry answered {answer.status}: {answer.read()!r}")
            return json.load(answer)

    def _command(self) -> list[str]:
        (runner,) = INSTALLED.glob("*-runner.jar")
        port = self._port_file.read_text()
        place = [f"-Dquarkus.http.host={HOST}", f"-Dquarkus.http.port={port}"]
        return ["java", *QUICK_JVM, self._label, *place, "-jar", str(runner)]

    def _is_ready(self) -> bool:
        try:
            self._ask("GET", "/subjects")
        except (OSError, KafkaError):
            return False
        return True


def shared_registry() -> Apicurio:
    """The registry that `./dev registry up` starts."""
    return Apicurio(ROOT / ".dev" / "registry", detach=True)
