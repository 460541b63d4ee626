"""Verbs for arranging a real broker."""

import logging
import uuid
from dataclasses import dataclass

from confluent_kafka import ConsumerGroupTopicPartitions, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
    OffsetSpec,
    ResourcePatternType,
    ResourceType,
)

from harness.waiting import PATIENCE, wait_until
from localkafka import USER, Listener


def unique(prefix):
    """A name for a topic or group that no other test has."""
    return f"{prefix}-{uuid.uuid4().hex[:10]}"


@dataclass(frozen=True)
class Record:
    """A record to produce. Text goes as UTF-8, and a timestamp of None means now."""

    value: str | bytes | None
    key: str | bytes | None = None
    partition: int = 0
    timestamp: int | None = None
    headers: list | None = None


def only(futures):
    """The result of an admin call about one thing."""
    (future,) = futures.values()
    return future.result(PATIENCE)


class Kafka:
    """A running cluster. It is shared between tests, so each makes topics of its own."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.nodes = cluster.nodes
        self.pki = cluster.pki
        self.address = cluster.address()
        self.admin = AdminClient(self.client_settings())
        self._producers = {}

    def listener(self, name):
        """HOST:PORT of one of a secure cluster's listeners."""
        return self.cluster.address(Listener(name))

    def client_settings(self):
        """For a confluent_kafka client that no ACL restricts."""
        return {
            "bootstrap.servers": self.address,
            "allow.auto.create.topics": False,
            "reconnect.backoff.max.ms": 500,
            "retry.backoff.ms": 20,
            "logger": logging.getLogger("librdkafka"),
        }

    def topic(self, *records, partitions=1, name=None, replicas=None, config=None):
        """Create a topic and produce the records. `replicas` lists each partition's nodes."""
        topic = Topic(self, name or unique("t"))
        topic.create(partitions, replicas, config)
        topic.produce(*records)
        return topic

    def topic_names(self):
        return set(self.admin.list_topics(timeout=PATIENCE).topics)

    def group_names(self):
        return {group.group_id for group in self.admin.list_consumer_groups().result().valid}

    def group_members(self, group):
        """Each member's number of partitions."""
        try:
            members = only(self.admin.describe_consumer_groups([group])).members
        except KafkaException:
            return []
        return [len(member.assignment.topic_partitions) for member in members]

    def share_group(self):
        """The name of a new share group, which starts at the beginning of its topics."""
        group, how = unique("g"), AlterConfigOpType.SET
        earliest = ConfigEntry("share.auto.offset.reset", "earliest", incremental_operation=how)
        resource = ConfigResource("group", group, incremental_configs=[earliest])
        only(self.admin.incremental_alter_configs([resource]))
        return group

    def producer(self, **settings):
        """A producer with these librdkafka settings, written with _ in place of the dots."""
        key = tuple(sorted(settings.items()))
        if key not in self._producers:
            own = {name.replace("_", "."): value for name, value in settings.items()}
            # With a long linger, what is produced between two flushes makes one batch.
            usual = {"linger.ms": 1000, "message.max.bytes": 10**9, "max.in.flight": 1}
            self._producers[key] = Producer(self.client_settings() | usual | own)
        return self._producers[key]

    def forget_producers(self):
        """Drop the producers, and with them what they know about topics."""
        self._producers.clear()

    def deny(self, name, resource=ResourceType.TOPIC):
        """On a secure cluster, refuse the ordinary user everything on a topic or a group."""
        binding = AclBinding(
            resource,
            str(name),
            ResourcePatternType.LITERAL,
            f"User:{USER}",
            "*",
            AclOperation.ALL,
            AclPermissionType.DENY,
        )
        only(self.admin.create_acls([binding]))
        # The broker applies metadata in order, so it knows the ACL once it serves a later topic.
        self.topic()


def send(producer, topic, records):
    """Produce records, or bare values, and wait until the broker has them all."""
    errors = []

    def note(error, _message):
        if error:
            errors.append(error)

    for item in records:
        record = item if isinstance(item, Record) else Record(item)
        while True:
            try:
                producer.produce(
                    topic,
                    record.value,
                    record.key,
                    partition=record.partition,
                    timestamp=record.timestamp or 0,
                    headers=record.headers or [],
                    on_delivery=note,
                )
                break
            except BufferError:
                producer.flush(PATIENCE)
    assert producer.flush(PATIENCE) == 0
    assert not errors, errors[0]


class Topic:
    """One topic. It turns into its name on a command line."""

    def __init__(self, kafka, name):
        self.kafka = kafka
        self.name = name
        self.partitions = 0

    def __str__(self):
        return self.name

    def create(self, partitions=1, replicas=None, config=None):
        layout = {"replica_assignment": replicas} if replicas else {"replication_factor": 1}
        self.partitions = len(replicas) if replicas else partitions
        new = NewTopic(self.name, self.partitions, config=config or {}, **layout)
        only(self.kafka.admin.create_topics([new], operation_timeout=PATIENCE))
        self._wait_for_leaders()

    def delete(self):
        only(self.kafka.admin.delete_topics([self.name]))
        wait_until(lambda: self.name not in self.kafka.topic_names(), "the topic to go")
        self.kafka.forget_producers()

    def grow(self, partitions):
        """Raise the number of partitions."""
        only(self.kafka.admin.create_partitions([NewPartitions(self.name, partitions)]))
        self.partitions = partitions
        self._wait_for_leaders()
        self.kafka.forget_producers()

    def produce(self, *records, **settings):
        """Write Records, or bare values to partition 0, as one batch a partition if they fit."""
        if records:
            send(self.kafka.producer(**settings), self.name, records)

    def produce_batch(self, *records, **settings):
        """As `produce`, which may split the records that wait for the topic's metadata."""
        self.kafka.producer(**settings).list_topics(self.name, PATIENCE)
        self.produce(*records, **settings)
        return self

    def fill_segments(self, count, size):
        """Give each partition `count` segments of `size` numbered records.

        A fetch returns one segment at most, so a read of these takes many fetches.
        """
        for segment in range(count):
            # A jump in time past segment.ms, which is a week, starts a new segment.
            timestamp = 1_500_000_000_000 + segment * 8 * 24 * 3_600_000
            numbers = range(segment * size, (segment + 1) * size)
            partitions = range(self.partitions)
            self.produce(*(Record(str(n), None, p, timestamp) for n in numbers for p in partitions))
        return self

    def begin(self, *records):
        """Write records in a transaction, and return its producer with the transaction open."""
        producer = Producer(self.kafka.client_settings() | {"transactional.id": unique("txn")})
        producer.init_transactions(PATIENCE)
        producer.begin_transaction()
        send(producer, self.name, records)
        return producer

    def transact(self, *records, commit=True):
        """Write a whole transaction, and wait until its markers are in the log."""
        producer = self.begin(*records)
        before = self.end_offsets()
        (producer.commit_transaction if commit else producer.abort_transaction)(PATIENCE)
        markers = len({item.partition if isinstance(item, Record) else 0 for item in records})
        wait_until(lambda: sum(self.end_offsets()) >= sum(before) + markers, "the markers")

    def start_offsets(self):
        return self._offsets(OffsetSpec.earliest())

    def end_offsets(self):
        """Each partition's high watermark."""
        return self._offsets(OffsetSpec.latest())

    def delete_before(self, offset, partition=0):
        """Move the start of the log, as retention does."""
        only(self.kafka.admin.delete_records([TopicPartition(self.name, partition, offset)]))

    def commit(self, group, offsets):
        """Set a group's positions from {partition: offset}."""
        places = [TopicPartition(self.name, *place) for place in offsets.items()]
        request = ConsumerGroupTopicPartitions(group, places)

        def accepted():
            answer = only(self.kafka.admin.alter_consumer_group_offsets([request]))
            return not any(place.error for place in answer.topic_partitions)

        wait_until(accepted, "the group coordinator")

    def committed(self, group):
        """A group's positions as {partition: offset}."""
        request = ConsumerGroupTopicPartitions(group)
        places = only(self.kafka.admin.list_consumer_group_offsets([request])).topic_partitions
        return {p.partition: p.offset for p in places if p.topic == self.name and p.offset >= 0}

    def layout(self):
        """Each partition's metadata, with `leader`, `replicas` and `isrs`."""
        return self.kafka.admin.list_topics(self.name, PATIENCE).topics[self.name].partitions

    def leaders(self):
        return [partition.leader for _, partition in sorted(self.layout().items())]

    def folder(self, partition=0, node=1):
        """Where a node keeps a partition's segments."""
        return self.kafka.nodes[node].data / f"{self.name}-{partition}"

    def _offsets(self, spec):
        places = [TopicPartition(self.name, n) for n in range(self.partitions)]
        futures = self.kafka.admin.list_offsets(dict.fromkeys(places, spec))
        found = {place.partition: future.result(PATIENCE) for place, future in futures.items()}
        return [found[n].offset for n in range(self.partitions)]

    def _wait_for_leaders(self):
        wait_until(lambda: len(self.layout()) == self.partitions, "the partitions")
        # Each look renews the client's cache, which a broker that lags may have filled.
        wait_until(lambda: self.layout() and succeeds(self.end_offsets), "the leaders")


def succeeds(call):
    try:
        call()
    except KafkaException:
        return False
    return True
