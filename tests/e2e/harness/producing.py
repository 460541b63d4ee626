"""Running `sluice produce`, and seeing with another client what it wrote."""

import tempfile

from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from harness.kafka import Record, unique
from harness.waiting import PATIENCE


def with_input(sluice, data, *args, **options):
    """Run the binary with these bytes, or this text, as standard input."""
    with tempfile.TemporaryFile() as stdin:
        stdin.write(data.encode() if isinstance(data, str) else data)
        stdin.seek(0)
        return sluice.run(*args, stdin=stdin, **options)


def produce(sluice, topic, *args, data=b""):
    return with_input(sluice, data, "produce", topic, "-b", topic.kafka.address, *args)


def stored(topic):
    """Every Record of a topic, by partition and then by offset, as confluent-kafka reads them."""
    count = sum(topic.end_offsets())
    settings = {"group.id": unique("g"), "enable.auto.commit": False, "fetch.wait.max.ms": 10}
    consumer = Consumer(topic.kafka.client_settings() | settings)
    try:
        places = range(topic.partitions)
        consumer.assign([TopicPartition(topic.name, n, OFFSET_BEGINNING) for n in places])
        messages = []
        # On a large topic, one call can return before it has them all.
        while len(messages) < count and (more := consumer.consume(count - len(messages), PATIENCE)):
            messages += more
    finally:
        consumer.close()
    assert len(messages) == count
    assert not any(message.error() for message in messages)
    messages.sort(key=lambda message: (message.partition(), message.offset()))
    return [
        Record(m.value(), m.key(), m.partition(), m.timestamp()[1], m.headers()) for m in messages
    ]


def values(topic):
    return [record.value for record in stored(topic)]
