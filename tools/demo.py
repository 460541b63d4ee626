"""`./dev run`: start Kafka, load the sample topics and show some searches."""

import json
import random
import shlex
import subprocess
import sys
from collections.abc import Iterator

from loading import Message, load_topic
from localkafka import ROOT, shared_cluster

SLUICE = "build/bin/sluice"
ORDERS = 100_000
LOG_LINES = 20_000
STOCK_LEVELS = 2_000

SEARCHES = [
    ["topics"],
    ["read", "orders", "--contains", "needle-7731"],
    ["read", "orders", "--jsonpath", '$[?(@.status=="FAILED")]', "--newest", "--limit", "3"],
    ["read", "logs", "--regex", r"status=5\d\d", "--where", "header:trace-id missing", "--count"],
]


def orders() -> Iterator[Message]:
    command = [sys.executable, str(ROOT / "bench" / "orders.py"), str(ORDERS)]
    for line in subprocess.run(command, capture_output=True, check=True).stdout.splitlines():
        yield Message(line, json.loads(line)["orderId"].encode())


def logs() -> Iterator[Message]:
    """Plain text. One line in ten has no trace id."""
    rng = random.Random(1)
    for _ in range(LOG_LINES):
        path = rng.choice(["/cart", "/checkout", "/search", "/account"])
        status = rng.choice([200] * 46 + [302, 404, 500, 503])
        line = f"GET {path} status={status} took={rng.randrange(2, 900)}ms"
        traced = rng.random() < 0.9
        yield Message(line.encode(), None, {"trace-id": rng.randbytes(8).hex()} if traced else None)


def stock() -> Iterator[Message]:
    """Keyed JSON, with a tombstone for each item that ran out."""
    rng = random.Random(1)
    for number in range(STOCK_LEVELS):
        left = rng.randrange(20)
        value = json.dumps({"left": left}).encode() if left else None
        yield Message(value, f"SKU-{number:05d}".encode())


def main() -> None:
    cluster = shared_cluster()
    cluster.start()
    address = cluster.address()
    for topic, messages, count, partitions, codec in (
        ("orders", orders(), ORDERS, 4, "zstd"),
        ("logs", logs(), LOG_LINES, 2, "lz4"),
        ("stock", stock(), STOCK_LEVELS, 1, "none"),
    ):
        settings = {"compression.type": codec}
        load_topic(address, topic, messages, count=count, partitions=partitions, settings=settings)
    for search in SEARCHES:
        command = [SLUICE, *search, "-b", address]
        print(f"\n$ {shlex.join(command)}", flush=True)
        subprocess.run(command, cwd=ROOT, check=True)
    print(f"\nKafka stays up at {address} for your own searches. Stop it with ./dev kafka down")


if __name__ == "__main__":
    main()
