"""`./dev run`: start Kafka and a Schema Registry, load the sample topics and show some commands."""

import json
import random
import shlex
import subprocess
from collections.abc import Iterator

import msgpack

from loading import Message, load_topic
from localkafka import ROOT, shared_cluster
from localregistry import Apicurio, shared_registry
from order_formats import AVRO, PROTOBUF, Document, Format
from orders import order

SLUICE = "build/bin/sluice"
ORDERS = 100_000
LOG_LINES = 20_000
STOCK_LEVELS = 2_000
READINGS = 5_000
# In each topic that has a schema.
WITH_SCHEMA = 10_000

REFUND = Format(
    "json",
    "JSON",
    json.dumps(
        {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "Refund",
            "type": "object",
            "properties": {
                "orderId": {"type": "string"},
                "amount": {"type": "number", "exclusiveMinimum": 0},
                "reason": {"enum": ["damaged", "late", "unwanted"]},
            },
            "required": ["orderId", "amount", "reason"],
        }
    ),
    lambda refund: json.dumps(refund, separators=(",", ":")).encode(),
)
NEW_REFUND = '{"orderId":"ord-new-${counter}","amount":12.5,"reason":"late"}'

COMMANDS = [
    ["topics"],
    ["read", "orders", "--contains", "needle-7731"],
    ["read", "orders", "--jsonpath", '$[?(@.status=="FAILED")]', "--newest", "--limit", "3"],
    ["read", "orders", "--script", "return value.items.length > 1 && !value.paid", "--count"],
    ["read", "logs", "--regex", r"status=5\d\d", "--where", "header:trace-id missing", "--count"],
    ["read", "readings", "--value-serde", "msgpack", "--where", "$.celsius > 8", "--limit", "3"],
]
REGISTRY_COMMANDS = [
    ["read", "orders-avro", "--where", "$.orderId = ord-000004711"],
    ["read", "orders-protobuf", "--where", "$.status = FAILED", "--newest", "--limit", "2"],
    ["produce", "refunds", "--value-serde", "registry", "--value", NEW_REFUND, "--repeat", "2"],
    ["read", "refunds", "--contains", "ord-new"],
]


def orders(count: int) -> Iterator[Document]:
    rng = random.Random(1)
    return (order(number, rng) for number in range(count))


def refunds(count: int) -> Iterator[Document]:
    rng = random.Random(1)
    for each in orders(count):
        reason = rng.choice(["damaged", "late", "unwanted"])
        yield {"orderId": each["orderId"], "amount": each["items"][0]["price"], "reason": reason}


def json_orders() -> Iterator[Message]:
    for each in orders(ORDERS):
        line = json.dumps(each, ensure_ascii=False, separators=(",", ":"))
        yield Message(line.encode(), each["orderId"].encode())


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


def readings() -> Iterator[Message]:
    """MessagePack, from the thermometers of some cold stores."""
    rng = random.Random(1)
    for _ in range(READINGS):
        sensor = f"fridge-{rng.randrange(40):02d}"
        value = msgpack.packb({"sensor": sensor, "celsius": round(rng.gauss(4, 1.5), 1)})
        yield Message(value, sensor.encode())


def load_plain_topics(address: str) -> None:
    for topic, messages, count, partitions, codec in (
        ("orders", json_orders(), ORDERS, 4, "zstd"),
        ("logs", logs(), LOG_LINES, 2, "lz4"),
        ("stock", stock(), STOCK_LEVELS, 1, "none"),
        ("readings", readings(), READINGS, 1, "snappy"),
    ):
        settings = {"compression.type": codec}
        load_topic(address, topic, messages, count=count, partitions=partitions, settings=settings)


def load_registry_topics(address: str, registry: Apicurio) -> None:
    """They are made afresh, because a registry that has restarted may give a schema another id."""
    for topic, form, documents in (
        ("orders-avro", AVRO, orders(WITH_SCHEMA)),
        ("orders-protobuf", PROTOBUF, orders(WITH_SCHEMA)),
        ("refunds", REFUND, refunds(WITH_SCHEMA)),
    ):
        schema_id = registry.register(f"{topic}-value", form.schema, form.schema_type)
        load_topic(
            address,
            topic,
            (Message(form.value(schema_id, each), each["orderId"].encode()) for each in documents),
            count=WITH_SCHEMA,
            partitions=2,
            settings={"compression.type": "zstd"},
            afresh=True,
        )


def show(*arguments: str) -> None:
    command = [SLUICE, *arguments]
    print(f"\n$ {shlex.join(command)}", flush=True)
    subprocess.run(command, cwd=ROOT, check=True)


def main() -> None:
    cluster, registry = shared_cluster(), shared_registry()
    cluster.start()
    registry.start()
    address = cluster.address()
    load_plain_topics(address)
    load_registry_topics(address, registry)
    for command in COMMANDS:
        show(*command, "-b", address)
    for command in REGISTRY_COMMANDS:
        show(*command, "-b", address, "--registry", registry.url)
    print(
        f"\nFor your own searches, Kafka stays up at {address} and the registry at {registry.url}"
        "\nStop them with ./dev kafka down and ./dev registry down"
    )


if __name__ == "__main__":
    main()
