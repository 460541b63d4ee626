"""Print the orders of a topic that have one status, with confluent-kafka and its deserializer.

Usage: python_consumer.py HOST:PORT TOPIC REGISTRY avro|protobuf STATUS

The deserializers run at their quickest: with no context, they look for no subject and no rules, and
the Protobuf one has a compiled class and needs no registry.
"""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

SETTINGS: dict[str, str | int | bool] = {
    "group.id": "bench",
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "enable.partition.eof": True,
    # By default it pauses for a second whenever its queue is full, and is slow to see an end.
    "fetch.queue.backoff.ms": 10,
    "fetch.wait.max.ms": 10,
}


def values(address: str, topic: str) -> Iterator[bytes | None]:
    consumer = Consumer({"bootstrap.servers": address, **SETTINGS})
    unfinished = set(consumer.list_topics(topic).topics[topic].partitions)
    consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unfinished])
    while unfinished:
        for message in consumer.consume(1000, 0.05):
            if not (error := message.error()):
                yield message.value()
            elif error.code() == KafkaError._PARTITION_EOF:
                unfinished.discard(message.partition())
            else:
                raise KafkaException(error)
    consumer.close()


# Each search imports only its own libraries, as start-up counts.


def search_avro(address: str, topic: str, registry: str, status: str) -> None:
    from confluent_kafka.schema_registry import SchemaRegistryClient
    from confluent_kafka.schema_registry.avro import AvroDeserializer

    deserialize = AvroDeserializer(SchemaRegistryClient({"url": registry}))
    for value in values(address, topic):
        order = deserialize(value)
        if isinstance(order, dict) and order["status"] == status:
            print(json.dumps(order, default=str))


def search_protobuf(address: str, topic: str, status: str) -> None:
    from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer
    from google.protobuf.json_format import MessageToJson

    from order_formats import protobuf_class

    order_class = protobuf_class()
    wanted = order_class(status=status).status
    deserialize: Callable[[bytes | None], Any] = ProtobufDeserializer(order_class)
    for value in values(address, topic):
        order = deserialize(value)
        if order.status == wanted:
            print(MessageToJson(order, indent=None))


def main() -> None:
    address, topic, registry, schema_format, status = sys.argv[1:]
    if schema_format == "avro":
        search_avro(address, topic, registry, status)
    else:
        search_protobuf(address, topic, status)


if __name__ == "__main__":
    main()
