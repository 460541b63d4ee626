"""Running `sluice serve`, and calling its API. Every answer is checked against the OpenAPI file."""

import functools
import http.client
import json
import re
import signal
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

import jsonschema
import yaml

from harness.waiting import PATIENCE, wait_until
from localkafka import ROOT

OPENAPI = yaml.safe_load((ROOT / "docs" / "openapi.yaml").read_text())
PERMISSIONS = OPENAPI["components"]["schemas"]["Permission"]["enum"]
PASSWORD = "correct horse battery"
# Each operation, as (METHOD, path): its description.
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in OPENAPI["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}


def resolved(node):
    if "$ref" not in node:
        return node
    return functools.reduce(dict.get, node["$ref"].split("/")[1:], OPENAPI)


def validator(method, path, status, content_type):
    """For what the OpenAPI file says that this answer holds."""
    responses = {"default": {"$ref": "#/components/responses/Problem"}}
    for (its_method, pattern), operation in OPERATIONS.items():
        if its_method == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), path):
            responses = operation["responses"]
    content = resolved(responses.get(str(status)) or responses["default"])["content"]
    assert content_type in content, f"{method} {path} gave {status} as {content_type}"
    schema = content[content_type]["schema"] | {"components": OPENAPI["components"]}
    # A member that the file does not describe is a mistake too.
    return jsonschema.Draft202012Validator(schema | {"unevaluatedProperties": False})


class Answer:
    """An answer whose body is read only when it is asked for, so a stream stalls until then."""

    def __init__(self, connection, method, path):
        self._connection = connection
        self._response = connection.getresponse()
        self.status = self._response.status
        self.headers = self._response.headers
        self._place = (method, path.partition("?")[0], self.status, self.headers.get_content_type())
        self._events = []
        self._last_news = time.monotonic()
        self.output = b""
        if "Content-Length" in self.headers or self.status == 204:
            assert self.raw is not None
        if self._place[-1].endswith(("/json", "+json")) and method != "HEAD":
            validator(*self._place).validate(self.json)

    def __repr__(self):
        return f"<status {self.status}, {vars(self).get('raw', self._events[-2:])!r:.1000}>"

    @cached_property
    def raw(self):
        """The body. One that was cut raises http.client.IncompleteRead."""
        try:
            return self._response.read()
        finally:
            self.close()

    @cached_property
    def json(self):
        return json.loads(self.raw)

    @property
    def ok(self):
        """The JSON of an answer that has to be a success."""
        assert 200 <= self.status < 300, self
        return self.json if self.raw else None

    @property
    def problem(self):
        """(status, code) of an answer that has to be a problem."""
        assert self.status >= 400, self
        return self.status, self.json["code"]

    def next_event(self):
        """None at the end of the stream. The bytes of an `output` event go to `output`."""
        assert self.status == 200, self
        line = b"" if self._response.isclosed() else self._response.readline()
        if not line:
            self.close()
            return None
        event = json.loads(line)
        # Progress keeps the socket busy, so a read that never ends needs a deadline of its own.
        if event["type"] != "progress":
            self._last_news = time.monotonic()
        assert time.monotonic() < self._last_news + 2 * PATIENCE, f"only progress comes: {self}"
        if event["type"] != "record" or len(self._events) < 20:
            validator(*self._place).validate(event)
        if event["type"] == "output":
            self.output += self._response.read(event["bytes"])
        self._events.append(event)
        return event

    def take(self, count, kind="record"):
        """Wait for the next events of a type."""
        taken = []
        while len(taken) < count:
            event = self.next_event()
            assert event, f"{len(taken)} of {count} came: {self}"
            taken += [event] if event["type"] == kind else []
        return taken

    @property
    def events(self):
        """All of them, those that were taken too."""
        while self.next_event():
            pass
        return self._events

    @property
    def records(self):
        return [event for event in self.events if event["type"] == "record"]

    @property
    def values(self):
        return [record["value"] for record in self.records]

    @property
    def end(self):
        assert self.events[-1]["type"] == "end", self
        return self.events[-1]

    def close(self):
        self._response.close()
        self._connection.close()


@dataclass(frozen=True)
class Api:
    """One caller. Paths are below /api/v1, and a body that is not bytes is sent as JSON."""

    server: "Server"
    headers: dict
    token: str | None = None

    def call(self, method, path, body=None, headers=None, root="/api/v1"):
        sent = self.headers | ({} if body is None else {"Content-Type": "application/json"})
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = self.server.connect()
        connection.request(method, root + path, data, sent | (headers or {}))
        self.server.answers.append(Answer(connection, method, path))
        return self.server.answers[-1]

    get = functools.partialmethod(call, "GET")
    post = functools.partialmethod(call, "POST")
    put = functools.partialmethod(call, "PUT")
    patch = functools.partialmethod(call, "PATCH")
    delete = functools.partialmethod(call, "DELETE")

    def read(self, *topics, route="reads", cluster="main", **members):
        body = {"topics": [str(topic) for topic in topics]} | members
        return self.post(f"/clusters/{cluster}/{route}", body)

    def start(self, command, *args, env=None, **options):
        """`sluice COMMAND --server URL ...` as this caller."""
        env = ({"SLUICE_TOKEN": self.token} if self.token else {}) | (env or {})
        flags = ["--server", self.server.url]
        return self.server.sluice.start(command, *flags, *args, env=env, **options)

    def run(self, *args, **options):
        return self.start(*args, **options).finish()


class Server:
    """`sluice serve` on a free loopback port. Each permission is also a role that has just that."""

    def __init__(self, sluice, folder, brokers, cluster=None, **sections):
        self.sluice = sluice
        self.file = folder / "sluice.yaml"
        self.data_dir = folder / "data"
        self.config = {"clusters": {"main": {"bootstrap": brokers} | (cluster or {})}} | sections
        roles = {name: [{"allow": [name]}] for name in PERMISSIONS}
        self.config["roles"] = roles | sections.get("roles", {})
        usual = {"listen": "127.0.0.1:0", "data_dir": str(self.data_dir)}
        self.config["server"] = usual | sections.get("server", {})
        self.tls_context = None
        self.answers = []
        self.anonymous = Api(self, {})
        self._users = 0
        folder.mkdir(exist_ok=True)
        self.save()

    def save(self):
        self.file.write_text(yaml.safe_dump(self.config, sort_keys=False))

    def start(self, **options):
        self.running = self.sluice.start("serve", "--config", self.file, **options)

        def listening():
            assert self.running.process.poll() is None, self.log
            return re.search(r"listening on (\S+)\n", self.log)

        self.url = wait_until(listening, "the server")[1]
        return self

    @property
    def log(self):
        return self.running.stderr

    def connect(self):
        address = urlsplit(self.url).netloc
        if self.url.startswith("https"):
            return http.client.HTTPSConnection(address, timeout=PATIENCE, context=self.tls_context)
        return http.client.HTTPConnection(address, timeout=PATIENCE)

    def reload(self, save=True):
        """Send SIGHUP, and wait. Return whether the file was taken."""
        before = len(self.log)
        if save:
            self.save()
        self.running.process.send_signal(signal.SIGHUP)
        said = r"(reloaded|kept the old) "
        return wait_until(lambda: re.search(said, self.log[before:]), "a reload")[1] == "reloaded"

    def command(self, *args, stdin=""):
        """`sluice ARGS --config FILE`."""
        running = self.sluice.start(*args, "--config", self.file, stdin=subprocess.PIPE)
        running.process.stdin.write(stdin.encode())
        return running.finish()

    def user(self, *roles, name=None, password=None):
        """Add a user, and return an Api that has a token of theirs. A password is slow to hash."""
        self._users += 1
        name = name or f"user{self._users}"
        flags = [flag for role in roles for flag in ("--role", role)]
        flags += [] if password else ["--no-password"]
        added = self.command("user", "add", name, *flags, stdin=f"{password}\n" if password else "")
        assert added.status == 0, added
        (token,) = self.command("token", "create", name).lines
        return Api(self, {"Authorization": f"Bearer {token}"}, token)

    def sign_in(self, name, password=PASSWORD):
        """An Api with a session cookie and its CSRF token."""
        answer = self.anonymous.post("/session", {"name": name, "password": password})
        csrf = answer.ok["csrf"]
        return Api(
            self, {"Cookie": answer.headers["Set-Cookie"].split(";")[0], "X-CSRF-Token": csrf}
        )

    def audit(self, **wanted):
        """The trail's entries that have these members, oldest first."""
        result = self.command("audit")
        assert result.status == 0, result
        return [entry for entry in result.records if wanted.items() <= entry.items()]

    def page(self, path):
        """The text at a path outside the API, such as /metrics."""
        connection = self.connect()
        connection.request("GET", path)
        with connection.getresponse() as response:
            assert response.status == 200
            text = response.read().decode()
        connection.close()
        return text

    def metric(self, name, **labels):
        """The sum of a metric's series that have these labels."""
        series = re.findall(rf"^{name}({{.*}})? (\S+)$", self.page("/metrics"), re.MULTILINE)
        pairs = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for its, value in series if all(pair in its for pair in pairs))

    def close(self):
        for answer in self.answers:
            answer.close()
