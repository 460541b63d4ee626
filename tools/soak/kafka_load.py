"""Producers and consumers, each a thread's work."""

import random
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from itertools import count

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition

from soak.checks import PARTITIONS, SoakError, partition_of
from soak.crew import PATIENCE_SECONDS, Crew, Tail
from soak.topics import Topic, number_in

# A producer sends this many records, and then rests.
BURST = 30
REST_SECONDS = 0.25


def _settings(address: str) -> dict[str, str | int]:
    # Lost connections are the point, so they are not logged.
    return {"bootstrap.servers": address, "log_level": 0, "reconnect.backoff.max.ms": 1000}


def _send(producer: Producer, topic: Topic, number: int, report: Callable[..., None]) -> None:
    producer.produce(
        topic.name,
        topic.encode(number),
        partition=partition_of(number),
        timestamp=topic.timestamp(number),
        on_delivery=report,
    )


def produce_idempotently(crew: Crew, address: str, topic: Topic) -> None:
    def report(number: int, error: KafkaError | None, _: Message) -> None:
        if error:
            raise SoakError(f"record {number} was refused: {error}")
        topic.settle(number, kept=True)
        crew.count("Idempotent records acknowledged")

    producer = Producer(
        _settings(address) | {"enable.idempotence": True, "compression.type": "lz4"}
    )
    while crew.goes_on(REST_SECONDS):
        for _ in range(BURST):
            number = topic.take_number()
            _send(producer, topic, number, partial(report, number))
        producer.poll(0)
    producer.flush()


def _insist(step: Callable[[float], None]) -> bool:
    """Take a step of a transaction. False if that has to be aborted."""
    while True:
        try:
            step(PATIENCE_SECONDS)
            return True
        except KafkaException as raised:
            if raised.args[0].txn_requires_abort():
                return False
            if not raised.args[0].retriable():
                raise


def produce_in_transactions(crew: Crew, address: str, topic: Topic) -> None:
    """Every fourth is aborted, once the broker has its records."""
    own: dict[str, str | int] = {"transactional.id": "soak", "compression.type": "zstd"}
    producer = Producer(_settings(address) | own)
    _insist(producer.init_transactions)
    for turn in count(1):
        if not crew.goes_on(REST_SECONDS):
            return
        numbers = [topic.take_number() for _ in range(BURST)]
        producer.begin_transaction()
        for number in numbers:
            _send(producer, topic, number, lambda *_: None)
        producer.flush()
        kept = turn % 4 != 0 and _insist(producer.commit_transaction)
        for number in numbers:
            topic.settle(number, kept=kept)
        if not kept:
            _insist(producer.abort_transaction)
        crew.count(f"Transactional records {'committed' if kept else 'aborted'}", BURST)


def produce_invalid(crew: Crew, address: str, topics: list[Topic]) -> None:
    """Each from a new client. No reader could decode one that got through."""

    def report(error: KafkaError | None, _: Message) -> None:
        if not error:
            raise SoakError("an invalid record was accepted")
        if error.code() == KafkaError.INVALID_RECORD:
            crew.count("Invalid records rejected")

    while crew.goes_on(2):
        producer = Producer(_settings(address) | {"message.timeout.ms": 3000})
        for topic in topics:
            producer.produce(topic.name, b"{sold out", on_delivery=report)
        producer.flush()


def consume(crew: Crew, address: str, tail: Tail, masked: bool) -> None:
    """Every so often, a new client goes on from the offsets of the last."""
    own: dict[str, str | int] = {
        "group.id": tail.name,
        "enable.auto.commit": False,
        "auto.offset.reset": "error",
        "check.crcs": True,
    }
    offsets = dict.fromkeys(range(PARTITIONS), 0)
    while crew.goes_on():
        with closing(Consumer(_settings(address) | own)) as consumer:
            consumer.assign([TopicPartition(tail.topic.name, *at) for at in offsets.items()])
            for _ in range(random.randrange(20, 200)):
                if not crew.goes_on(REST_SECONDS):
                    return
                for message in consumer.consume(10_000, 0):
                    if error := message.error():
                        raise SoakError(str(error))
                    number = number_in(tail.topic.decode(message.value() or b""), masked=masked)
                    tail.seen.append(number)
                    offsets[partition_of(number)] = (message.offset() or 0) + 1


def abandon_connections(crew: Crew, address: str) -> None:
    """Leave before, in the middle of, or right after an ApiVersions request."""
    request = bytes.fromhex("0000000a 0012 0000 00000001 ffff")
    host, _, port = address.rpartition(":")
    while crew.goes_on(0.5):
        with socket.create_connection((host, int(port))) as link, suppress(ConnectionError):
            link.sendall(request[: random.choice([0, 2, 9, len(request)])])
        crew.count("Proxy connections abandoned")
