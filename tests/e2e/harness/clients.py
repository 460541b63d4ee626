"""Six Kafka clients behind one interface. tests/clients/README.md describes their programs."""

import base64
import contextlib
import itertools
import json
import os
import queue
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field

from harness.kafka import Record, unique
from harness.kcat import Kcat
from harness.relay import spawn
from harness.waiting import PATIENCE
from localkafka import ROOT
from localkafka.java import JARS, QUICK_JVM

BUILT = ROOT / ".dev" / "clients"
PROGRAMS = {
    "java": ["java", *QUICK_JVM, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
    + ["-cp", f"{BUILT}/java:{JARS}/*", "Client"],
    "librdkafka": [sys.executable, ROOT / "tests" / "clients" / "librdkafka.py"],
    "franz-go": [BUILT / "go-client", "franz-go"],
    "sarama": [BUILT / "go-client", "sarama"],
    "kafkajs": ["node", BUILT / "kafkajs" / "client.js"],
}
CLIENTS = [*PROGRAMS, "kcat"]

# Every client has gzip, idempotence, committed transactions and classic groups. These have more.
ABLE = {
    "snappy, lz4 and zstd": ["java", "librdkafka", "franz-go", "sarama", "kcat"],
    "timestamps": list(PROGRAMS),
    "null headers": ["java", "librdkafka", "franz-go", "sarama", "kcat"],
    "abort": list(PROGRAMS),
    "offsets in a transaction": list(PROGRAMS),
    "rounds": ["java", "librdkafka"],
    "consumer protocol": ["java", "librdkafka", "franz-go"],
    "share protocol": ["java", "franz-go"],
    # Its position passes a marker at the end of a partition, so `until` can stop it there.
    "passing markers": ["java", "librdkafka", "franz-go", "kafkajs", "kcat"],
    "admin": ["java", "librdkafka", "franz-go", "kafkajs"],
    "describe_quorum": ["java", "franz-go"],
}


@dataclass(frozen=True)
class Consumed:
    """An offset to commit within a transaction, in a topic with one partition."""

    group: str
    topic: str
    offset: int


@dataclass
class Outcome:
    """What an application saw of one command."""

    records: list = field(default_factory=list)  # Records in bytes, as they came.
    places: list = field(default_factory=list)  # The partition and offset of each.
    results: list = field(default_factory=list)  # Of each produced record: that, or error text.
    offsets: dict = field(default_factory=dict)  # Committed by the group, or else the positions.
    errors: list = field(default_factory=list)
    timed_out: bool = False
    answer: object = None

    @property
    def values(self):
        return [record.value for record in self.records]

    def ok(self):
        """Itself, if nothing went wrong."""
        refusals = [result for result in self.results if isinstance(result, str)]
        assert not (self.errors or refusals or self.timed_out), self
        return self

    def add(self, kind, content):
        if kind == "record":
            headers = [(each["name"], decoded(each["value"])) for each in content["headers"]]
            value, key = decoded(content["value"]), decoded(content["key"])
            partition = content["partition"]
            self.records.append(Record(value, key, partition, content["timestamp"], headers))
            self.places.append((partition, content["offset"]))
        elif kind == "result":
            self.results.append(content.get("error") or (content["partition"], content["offset"]))
        elif kind == "offsets":
            self.offsets = {int(partition): offset for partition, offset in content.items()}
        elif kind == "error":
            self.errors.append(content)
        else:
            setattr(self, kind, content)


def encoded(data):
    plain = data.encode() if isinstance(data, str) else data
    return None if plain is None else base64.b64encode(plain).decode()


def decoded(text):
    return None if text is None else base64.b64decode(text)


def described(item):
    record = item if isinstance(item, Record) else Record(item)
    headers = [{"name": name, "value": encoded(value)} for name, value in record.headers or []]
    parts = {"key": encoded(record.key), "value": encoded(record.value), "headers": headers}
    return asdict(record) | parts


class Program:
    """A process that takes one command after another."""

    def __init__(self, command, log):
        self._log = log
        self._lines = queue.SimpleQueue()
        with log.open("ab") as errors:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            self._process = subprocess.Popen(command, process_group=0, **pipes)
        spawn(self._read)

    def run(self, command):
        """Yields the kind and the content of each line of the answer."""
        self._process.stdin.write(json.dumps(command).encode() + b"\n")
        self._process.stdin.flush()
        while True:
            try:
                line = self._lines.get(timeout=command.get("seconds", 0) + 2 * PATIENCE)
            except queue.Empty:
                line = None
            assert line, f"no answer to {command['op']}: {self._log.read_text()[-3000:]}"
            ((kind, content),) = json.loads(line).items()
            if kind == "done":
                return
            yield kind, content

    def close(self):
        with contextlib.suppress(ProcessLookupError, BrokenPipeError), self._process:
            os.killpg(self._process.pid, signal.SIGKILL)

    def _read(self):
        with contextlib.suppress(ValueError):
            for line in self._process.stdout:
                self._lines.put(line)
        self._lines.put(None)


class Client:
    """One of CLIENTS. Its program starts on first use, and runs one command at a time.

    A `traced` one runs under strace, which notes every attempt to connect before it is made.
    """

    def __init__(self, name, folder, traced=False):
        self.name = name
        self.outcome = Outcome()  # Of the latest command, so far.
        self._log = folder / f"{name}.log"
        self._trace = folder / f"{name}.trace"
        self._trace_read = 0
        strace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect", "--signal=none"]
        strace += ["--quiet=all", "--output-append-mode", f"--output={self._trace}"]
        self._prefix = strace if traced else []
        self._program = None
        self._background = ThreadPoolExecutor(1)

    def produce(
        self, brokers, topic, records, *, codec="none", idempotent=True, end=None, consumed=None
    ):
        """Write Records or bare values. With `end`, "commit" or "abort", in one transaction."""
        transaction = end and {
            "id": unique("txn"),
            "commit": {"commit": True, "abort": False}[end],
            "consumed": consumed and asdict(consumed),
        }
        options = {"codec": codec, "idempotent": idempotent, "transaction": transaction}
        records = [described(record) for record in records]
        return self.run("produce", brokers, topic=str(topic), records=records, **options)

    def produce_rounds(self, brokers, topic, rounds, *, batch_bytes, transactional):
        """Write lists of records with one idempotent producer, which carries on after errors."""
        return self.run(
            "produce_rounds",
            brokers,
            topic=str(topic),
            rounds=[[described(record) for record in records] for records in rounds],
            batch_bytes=batch_bytes,
            transactional_id=unique("txn") if transactional else None,
        )

    def consume(
        self,
        brokers,
        topic,
        *,
        count=None,
        until=None,
        start=None,
        group=None,
        protocol="classic",
        isolation="read_committed",
        fetch_bytes=1 << 20,
        seconds=PATIENCE,
    ):
        """Read `count` records of a Topic, or `until` a list of end offsets. An error ends it.

        With no group, `start` is {partition: offset}, and by default all of the topic.
        """
        assert (count is None) != (until is None)
        return self.run(
            "consume",
            brokers,
            topic=str(topic),
            count=count,
            until=until and dict(enumerate(until)),
            start=start or dict.fromkeys(range(topic.partitions), 0),
            group=group,
            protocol=protocol,
            isolation=isolation,
            fetch_bytes=fetch_bytes,
            seconds=seconds,
        )

    def start_consuming(self, *args, **options):
        """A future of `consume`. Meanwhile `outcome` grows."""
        self.outcome = Outcome()
        return self._background.submit(self.consume, *args, **options)

    def ask(self, op, brokers, **fields):
        """The answer to an admin call, which has to succeed."""
        return self.run(op, brokers, **fields).ok().answer

    def run(self, op, brokers, **fields):
        if not self._program and self.name == "kcat":
            self._program = Kcat(self._prefix, self._log)
        elif not self._program:
            self._program = Program([*self._prefix, *PROGRAMS[self.name]], self._log)
        self.outcome = Outcome()
        try:
            for kind, content in self._program.run({"op": op, "brokers": brokers} | fields):
                self.outcome.add(kind, content)
        except BaseException:
            # The rest of its answer would pass for the next command's.
            self.close()
            raise
        return self.outcome

    def take_connections(self):
        """Each HOST:PORT that a traced client has tried to connect to, since the last call."""
        lines = self._trace.read_text().splitlines() if self._trace.exists() else []
        found = set()
        for line in itertools.islice(lines, self._trace_read, None):
            if "sa_family=AF_INET" in line:
                port, host = re.search(r'htons\((\d+)\).*?"(?:::ffff:)?(.*?)"', line).groups()
                found.add(f"{host}:{port}")
        self._trace_read = len(lines)
        return found

    def close(self):
        """End the program. Another command would start it again."""
        program, self._program = self._program, None
        if program:
            program.close()


@contextlib.contextmanager
def all_clients(folder, traced=False):
    """Each Client by its name."""
    with contextlib.ExitStack() as stack:
        clients = (contextlib.closing(Client(name, folder, traced)) for name in CLIENTS)
        yield {client.name: client for client in map(stack.enter_context, clients)}
