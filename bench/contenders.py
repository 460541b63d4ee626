"""Each tool's command for a search."""

import subprocess
import sys
from functools import cache

import measure
from localkafka import java_command
from measure import Pipeline
from workload import Search, Topic

SLUICE = "build/bin/sluice"
TOOLS = ["sluice", "sluice-librdkafka", "kcat", "console-consumer"]

# By default kcat pauses for a second whenever its queue is full, and takes half a second to see
# the end of a partition. Either a deep queue or a short pause cures the first.
QUICK_END = ["fetch.wait.max.ms=10"]
DEEP_QUEUE = ["queued.min.messages=10000000", "queued.max.messages.kbytes=2097151"]
SHORT_PAUSE = ["fetch.queue.backoff.ms=1"]
FETCH_SIZES = [256 << 10, 1 << 20, 4 << 20]


def floor(topic: Topic) -> Pipeline:
    return [["build/bin/sluice_floor", topic.address, topic.name]]


def pipeline(tool: str, search: Search, topic: Topic) -> Pipeline:
    """A command that prints each matching value on a line."""
    read = [SLUICE, "read", topic.name, "-b", topic.address, *search.flags, "--output", "value"]
    match tool:
        case "sluice":
            return [read]
        case "sluice-librdkafka":
            return [[*read, "--fetcher", "librdkafka"]]
        case "kcat":
            return [tuned_kcat(topic.address, topic.name), search.baseline]
        case _:
            return [console_consumer(topic), search.baseline]


def takes_part(tool: str, search: Search) -> bool:
    return tool != "console-consumer" or search.baseline[0] == "grep"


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

    candidates = [
        command([*QUICK_END, *queue, f"fetch.message.max.bytes={size}"])
        for queue in queues
        for size in FETCH_SIZES
    ]
    return min(
        candidates,
        key=lambda kcat: min(measure.run([kcat, ["wc", "-c"]])[0].wall for _ in range(2)),
    )


def versions(tools: list[str]) -> list[str]:
    def printed(*command: str) -> list[str]:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split(
            "\n"
        )

    found = [printed("jq", "--version")[0], printed("grep", "--version")[0]]
    if "kcat" in tools:
        line = next(line for line in printed("kcat", "-V") if line.startswith("Version"))
        found.append(line.replace("Version", "kcat").partition(" builtin")[0] + ")")
    return found
