"""Filling a topic once, for the demo and the benchmark."""

import sys
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from confluent_kafka import KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import NewTopic

from localkafka import KafkaError

PATIENCE_SECONDS = 60


class Message(NamedTuple):
    value: bytes | None
    key: bytes | None = None
    headers: dict[str, str | bytes | None] | None = None
    timestamp: int = 0  # In milliseconds. With 0, it is the time of sending.


def client_settings(address: str) -> dict[str, str | int]:
    return {
        "bootstrap.servers": address,
        "allow.auto.create.topics": False,
        # Retries against a broker that has just started are no news. Real failures raise.
        "log_level": 2,
    }


def send(producer: Producer, topic: str, partition: int, message: Message) -> None:
    value, key, headers, timestamp = message
    while True:
        try:
            producer.produce(
                topic, value, key, partition, timestamp=timestamp, headers=headers or {}
            )
            return
        except BufferError:
            producer.poll(0.05)


def count_records(admin: AdminClient, topic: str, partitions: int) -> int:
    """The sum of the end offsets, once every partition has a leader."""
    latest = {TopicPartition(topic, n): OffsetSpec.latest() for n in range(partitions)}
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            # Otherwise the client would go on believing that a new topic does not exist.
            admin.list_topics(topic, timeout=PATIENCE_SECONDS)
            return sum(end.result().offset for end in admin.list_offsets(latest).values())
        except KafkaException:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def prepare_topic(
    address: str, topic: str, *, count: int, partitions: int, afresh: bool = False
) -> bool:
    """Make an empty topic and return True, unless it has its `count` records already.

    A topic with fewer is left from a load that was cut short, and is made again. So is any topic
    when `afresh` is set.
    """
    admin = AdminClient({**client_settings(address)})
    if topic in admin.list_topics(timeout=PATIENCE_SECONDS).topics:
        if not afresh and count_records(admin, topic, partitions) >= count:
            return False
        admin.delete_topics([topic])[topic].result()
    print(f"Loading {count:,} records into {topic}", file=sys.stderr)
    admin.create_topics([NewTopic(topic, partitions, 1)])[topic].result()
    count_records(admin, topic, partitions)
    return True


def check_loaded(address: str, topic: str, *, count: int, partitions: int) -> None:
    admin = AdminClient({**client_settings(address)})
    if (loaded := count_records(admin, topic, partitions)) != count:
        raise KafkaError(f"{topic} got {loaded:,} of {count:,} records")


def load_topic(
    address: str,
    topic: str,
    messages: Iterable[Message],
    *,
    count: int,
    partitions: int,
    settings: Mapping[str, str | int],
    afresh: bool = False,
) -> None:
    """Deal the `count` messages out to the partitions in turn, if `prepare_topic` asks for them."""
    if not prepare_topic(address, topic, count=count, partitions=partitions, afresh=afresh):
        return
    # The long linger fills every batch, however busy the machine is.
    usual = {**client_settings(address), "enable.idempotence": True, "linger.ms": 5000}
    producer = Producer({**usual, **settings})
    for number, message in enumerate(messages):
        send(producer, topic, number % partitions, message)
    producer.flush()
    check_loaded(address, topic, count=count, partitions=partitions)
