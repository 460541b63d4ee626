"""Each tool's command for a search."""

import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import measure
from localkafka import ROOT, java_command
from localkafka.java import JARS, run
from measure import Pipeline
from order_formats import Format
from workload import FOLDER, Search, Topic

SLUICE = "build/bin/sluice"
SLUICE_TOOLS = {"sluice": [], "sluice-librdkafka": ["--fetcher", "librdkafka"]}
TOOLS = [*SLUICE_TOOLS, "kcat", "console-consumer", "python", "java"]

# By default kcat pauses for a second whenever its queue is full, and takes half a second to see
# the end of a partition. Either a deep queue or a short pause cures the first.
QUICK_END = ["fetch.wait.max.ms=10"]
DEEP_QUEUE = ["queued.min.messages=10000000", "queued.max.messages.kbytes=2097151"]
SHORT_PAUSE = ["fetch.queue.backoff.ms=1"]
FETCH_SIZES = [256 << 10, 1 << 20, 4 << 20]

# The Java client waits for one fetch before it sends the next, so from afar it needs large ones.
JAVA_FETCH_SIZES = [1 << 20, 4 << 20, 16 << 20]
# Every further jar would slow its start.
JAVA_LIBRARIES = ["kafka-clients", "zstd-jni", "slf4j-api", "slf4j-simple", "avro"]
JAVA_LIBRARIES += ["jackson-core", "jackson-databind", "jackson-annotations"]


def floor(topic: Topic) -> Pipeline:
    return [["build/bin/sluice_floor", topic.address, topic.name, *given(topic.properties)]]


def given(value: str | None, *flag: str) -> list[str]:
    return [*flag, value] if value else []


def sluice_command(topic: Topic, command: str, flags: list[str]) -> list[str]:
    place = [
        "-b",
        topic.address,
        *given(topic.properties, "-F"),
        *given(topic.registry, "--registry"),
    ]
    return [SLUICE, command, topic.name, *place, *flags]


def sluice(tool: str, flags: list[str], topic: Topic) -> Pipeline:
    return [sluice_command(topic, "read", [*flags, "--output", "value", *SLUICE_TOOLS[tool]])]


def pipeline(tool: str, search: Search, topic: Topic) -> Pipeline:
    """A command that prints each matching value on a line."""
    if tool in SLUICE_TOOLS:
        return sluice(tool, search.flags, topic)
    reader = tuned_kcat(topic.address, topic.name) if tool == "kcat" else console_consumer(topic)
    return [reader, search.baseline]


def takes_part(tool: str, search: Search) -> bool:
    """In a search of JSON."""
    if tool == "console-consumer":
        return search.baseline[0] == "grep"
    return tool == "kcat" or tool in SLUICE_TOOLS


def console_consumer(topic: Topic) -> list[str]:
    """kafka-console-consumer, with the heap and collector that its script chooses."""
    return java_command(
        "org.apache.kafka.tools.consumer.ConsoleConsumer",
        *("--bootstrap-server", topic.address, "--topic", topic.name, "--from-beginning"),
        *("--max-messages", str(topic.records)),
        jvm=["-Xmx512M", "-XX:+UseG1GC"],
    )


@cache
def tuned_kcat(address: str, topic: str) -> list[str]:
    """kcat with whichever settings read this topic soonest."""
    print("Tuning kcat", file=sys.stderr)
    known = subprocess.run(["kcat", "-X", "list"], capture_output=True, check=True).stdout
    queues = [DEEP_QUEUE, SHORT_PAUSE] if b"fetch.queue.backoff.ms" in known else [DEEP_QUEUE]

    def command(settings: list[str]) -> list[str]:
        flags = [word for setting in settings for word in ("-X", setting)]
        return ["kcat", "-C", "-e", "-q", "-b", address, "-t", topic, *flags]

    return quickest(
        command([*QUICK_END, *queue, f"fetch.message.max.bytes={size}"])
        for queue in queues
        for size in FETCH_SIZES
    )


def quickest(commands: Iterable[list[str]]) -> list[str]:
    return min(
        commands,
        key=lambda command: min(measure.run([command, ["wc", "-c"]])[0].wall for _ in range(2)),
    )


def python_consumer(topic: Topic, form: Format, status: str) -> Pipeline:
    place = [topic.address, topic.name, *given(topic.registry)]
    return [[sys.executable, "bench/python_consumer.py", *place, form.name, status]]


def jar(library: str) -> Path:
    return next(JARS.glob(f"{library}-[0-9]*.jar"))


def jar_version(library: str) -> str:
    return jar(library).stem.removeprefix(f"{library}-")


@cache
def compile_java_consumer() -> str:
    """Returns the class path."""
    classes = FOLDER / "classes"
    path = ":".join(str(each.relative_to(ROOT)) for each in (classes, *map(jar, JAVA_LIBRARIES)))
    run(["javac", "-cp", path, "-d", classes, "bench/AvroConsumer.java"], ROOT)
    return path


def java_consumer(topic: Topic, field: str, value: str) -> Pipeline:
    """With the collector that is made for throughput, and whichever fetch size ends soonest."""
    print("Tuning the Java consumer", file=sys.stderr)
    java = ["java", "-XX:+UseParallelGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
    program = [*java, "-cp", compile_java_consumer(), "AvroConsumer"]
    search = [*program, topic.address, topic.name, *given(topic.registry), field, value]
    return [quickest([*search, str(size), *given(topic.properties)] for size in JAVA_FETCH_SIZES)]


def versions(tools: list[str]) -> list[str]:
    def printed(*command: str) -> list[str]:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split(
            "\n"
        )

    found = [printed("jq", "--version")[0], printed("grep", "--version")[0]]
    if "kcat" in tools:
        line = next(line for line in printed("kcat", "-V") if line.startswith("Version"))
        found.append(line.replace("Version", "kcat").partition(" builtin")[0] + ")")
    if "python" in tools:
        found.append(printed(sys.executable, "--version")[0])
        found += [f"{name} {version(name)}" for name in ("confluent-kafka", "fastavro", "protobuf")]
    if "java" in tools:
        found += [printed("java", "--version")[0], f"Avro {jar_version('avro')}"]
    return found
