"""Leaders that move between three nodes. Restarts are slow, so both sources share each fault."""

import contextlib

import pytest
from confluent_kafka import ElectionType, TopicPartition

from harness import FETCHERS, Reader, Record, Relay, wait_until

SEGMENTS, SIZE = 8, 25
EVERYTHING = {partition: list(range(SEGMENTS * SIZE)) for partition in range(2)}
PATIENT = ["--broker-timeout", "3m"]


@pytest.fixture
def cluster(three_nodes):
    """With every node up, whatever the last test did."""
    three_nodes.cluster.start()
    return three_nodes


@contextlib.contextmanager
def in_mid_read(sluice, topic):
    """Hold a read on each source after its first fetches. Afterwards, each must be complete."""
    with contextlib.ExitStack() as stack:
        relays = [stack.enter_context(contextlib.closing(Relay(topic.kafka))) for _ in FETCHERS]
        runs = []
        for fetcher, relay in zip(FETCHERS, relays, strict=True):
            relay.hold_fetches(after=3)
            runs.append(Reader(sluice, fetcher, relay.address).start(topic, *PATIENT))
            relay.wait_until_holding()

        def release():
            for relay in relays:
                relay.release()

        yield release
        release()
        for running in runs:
            result = running.finish()
            assert (result.by_partition, result.ending) == (EVERYTHING, (0, "end"))
            assert all(record["value"] == str(record["offset"]) for record in result.records)


def in_sync(topic):
    return all(len(each.isrs) == len(each.replicas) for each in topic.layout().values())


def test_a_restart_and_then_a_leader_change(sluice, cluster):
    topic = cluster.topic(replicas=[[1, 2], [1, 3]]).fill_segments(SEGMENTS, SIZE)
    with in_mid_read(sluice, topic):
        cluster.nodes[1].stop()
        wait_until(lambda: topic.leaders() == [2, 3], "the followers to take over")

    cluster.nodes[1].start()
    wait_until(lambda: in_sync(topic), "the node to catch up")
    # This time the old leaders stay up, and answer that they lead no more.
    with in_mid_read(sluice, topic):
        places = [TopicPartition(topic.name, partition) for partition in range(2)]
        cluster.admin.elect_leaders(ElectionType.PREFERRED, places).result()
        wait_until(lambda: topic.leaders() == [1, 1], "the preferred leader")


def test_the_only_replica_restarts(sluice, cluster):
    topic = cluster.topic(replicas=[[2], [3]]).fill_segments(SEGMENTS, SIZE)
    with in_mid_read(sluice, topic) as release:
        cluster.nodes[2].stop()
        release()
        cluster.nodes[2].start()


def test_a_follower_outlives_a_crash_of_the_leader(sluice, cluster):
    topic = cluster.topic("before", replicas=[[3, 1]])
    command = [topic, "--follow", "--offset", 0, *PATIENT]
    runs = [Reader(sluice, fetcher, cluster.address).start(*command) for fetcher in FETCHERS]
    for running in runs:
        running.take(1)
    cluster.nodes[3].kill()
    wait_until(lambda: topic.leaders() == [1], "the follower to take over")
    topic.produce(Record("after"))
    for fetcher, running in zip(FETCHERS, runs, strict=True):
        assert running.has_output(30), f"{fetcher} did not find the new leader"
        assert running.interrupt().values == ["before", "after"]
