"""Brokers and the proxy come and go under a live producer and reader."""

import contextlib
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka import Consumer, ElectionType, Producer, TopicPartition

from harness import Record, unique, wait_until
from harness.kafka import send
from harness.proxy import lasting_address
from harness.waiting import PATIENCE
from harness.wire import Wire

MOST_UNACKNOWLEDGED = 3000
PROGRESS = 100


class Traffic:
    """An idempotent producer that numbers each partition's records, and a committed reader."""

    def __init__(self, address, topic):
        self.partitions = range(topic.partitions)
        self.sent = 0  # To each partition.
        self.acknowledged = [[] for _ in self.partitions]  # Offsets and values.
        self.read = [[] for _ in self.partitions]
        self.errors = []
        self.addresses = set()  # Of the brokers, as the two clients were told.
        self._topic = topic.name
        self._settings = {
            "bootstrap.servers": address,
            "reconnect.backoff.max.ms": 500,
            "logger": logging.getLogger("librdkafka"),
        }
        self._stop_writing, self._stop_reading = threading.Event(), threading.Event()
        self._threads = ThreadPoolExecutor(2)
        self._writing = self._threads.submit(self._write)
        self._reading = self._threads.submit(self._read)

    def wait_for_progress(self):
        """Until records that are sent from now on have been read from every partition."""
        goal = self.sent + PROGRESS
        wait_until(lambda: self.errors or min(map(len, self.read)) >= goal, "new records")
        assert not self.errors

    def finish(self):
        self._stop_writing.set()
        self._writing.result()
        wait_until(lambda: min(map(len, self.read)) >= self.sent, "the last records")
        self.close()
        self._reading.result()

    def close(self):
        self._stop_writing.set()
        self._stop_reading.set()
        self._threads.shutdown()

    def _note(self, records, error, message):
        if error:
            self.errors.append(error)
        else:
            records[message.partition()].append((message.offset(), message.value()))

    def _note_brokers(self, client):
        brokers = client.list_topics(self._topic, PATIENCE).brokers.values()
        self.addresses |= {f"{broker.host}:{broker.port}" for broker in brokers}

    def _write(self):
        producer = Producer(self._settings | {"enable.idempotence": True, "linger.ms": 0})
        while not self._stop_writing.wait(0.002):
            producer.poll(0)
            if len(producer) >= MOST_UNACKNOWLEDGED:
                continue
            for partition in self.partitions:
                producer.produce(
                    self._topic,
                    str(self.sent),
                    partition=partition,
                    on_delivery=lambda *report: self._note(self.acknowledged, *report),
                )
            self.sent += 1
        assert producer.flush(PATIENCE) == 0
        self._note_brokers(producer)

    def _read(self):
        own = {
            "group.id": unique("g"),
            "enable.auto.commit": False,
            "isolation.level": "read_committed",
            "auto.offset.reset": "error",
        }
        with contextlib.closing(Consumer(self._settings | own)) as consumer:
            consumer.assign([TopicPartition(self._topic, n, 0) for n in self.partitions])
            while not self._stop_reading.is_set():
                for message in consumer.consume(1000, 0.05):
                    self._note(self.read, message.error(), message)
            self._note_brokers(consumer)


@pytest.fixture
def cluster(three_nodes):
    """With every node up, whatever the last test did."""
    three_nodes.cluster.start()
    return three_nodes


@pytest.mark.alone
def test_every_acknowledged_record_is_there_once_and_in_order(proxy, cluster):
    replicas = [[1, 2, 3], [2, 3, 1], [3, 1, 2]]
    topic = cluster.topic(replicas=replicas, config={"min.insync.replicas": "2"})
    topic.transact(*(Record("aborted", partition=n) for n in range(3)), commit=False)
    front = proxy(cluster.address, listener={"listen": lasting_address()})
    with contextlib.closing(Traffic(front.address, topic)) as traffic:
        traffic.wait_for_progress()

        cluster.nodes[1].kill()
        traffic.wait_for_progress()
        assert topic.leaders() == [2, 2, 3]

        cluster.nodes[1].start()
        wait_until(lambda: len(topic.layout()[0].isrs) == 3, "the node to catch up")
        # This time the old leader stays up, and answers that it leads no more.
        cluster.admin.elect_leaders(
            ElectionType.PREFERRED, [TopicPartition(topic.name, 0)]
        ).result()
        wait_until(lambda: topic.leaders() == [1, 2, 3], "the preferred leader")
        traffic.wait_for_progress()

        for _ in range(3):
            front.kill()
            assert "Sanitizer" not in front.log
            front.start()
            traffic.wait_for_progress()
        traffic.finish()

    assert not traffic.errors
    assert traffic.addresses == {f"127.0.0.1:{front.node_port(node)}" for node in cluster.nodes}
    assert traffic.read == traffic.acknowledged
    numbers = [str(number).encode() for number in range(traffic.sent)]
    assert [[value for _, value in records] for records in traffic.read] == [numbers] * 3
    # No copy lies beyond where the reader stopped.
    assert topic.end_offsets() == [records[-1][0] + 1 for records in traffic.read]


def wait_for_members(cluster, nodes):
    """Until each of these nodes says that they are the brokers. A client may ask any of them."""

    def named_by(node):
        with Wire(cluster.nodes[node].address()) as direct:
            return {each["node_id"] for each in direct.call("Metadata", 12, topics=[])["brokers"]}

    wait_until(lambda: all(named_by(node) == nodes for node in nodes), f"the brokers {nodes}")


def test_a_broker_that_joins_later_is_picked_up(proxy, cluster):
    cluster.nodes[3].stop()
    wait_for_members(cluster, {1, 2})
    front = proxy(",".join(cluster.nodes[node].address() for node in (1, 2)))
    producer = Producer(cluster.client_settings() | {"bootstrap.servers": front.address})

    def ports():
        return {n: each.port for n, each in producer.list_topics(timeout=PATIENCE).brokers.items()}

    assert ports() == {node: front.node_port(node) for node in (1, 2)}

    cluster.nodes[3].start()
    wait_for_members(cluster, {1, 2, 3})
    wait_until(lambda: 3 in ports(), "the new broker")
    assert ports() == {node: front.node_port(node) for node in (1, 2, 3)}
    topic = cluster.topic(replicas=[[3]])
    send(producer, topic.name, ["through the new port"])
    assert topic.end_offsets() == [1]
