"""sluice read on __consumer_offsets, as a real broker writes it for real clients."""

import contextlib
import time
from base64 import urlsafe_b64encode

import pytest
from confluent_kafka import Consumer, TopicCollection, TopicPartition

from harness import unique, wait_until
from harness.kafka import only

pytestmark = pytest.mark.any_fetcher

OFFSETS = "__consumer_offsets"


@contextlib.contextmanager
def members(kafka, topic, group, protocol):
    """Two consumers by client id, once each has one of the topic's two partitions."""
    settings = kafka.client_settings() | {
        "group.id": group,
        "group.protocol": protocol,
        "enable.auto.commit": False,
    }
    if protocol == "classic":
        settings |= {"partition.assignment.strategy": "range", "heartbeat.interval.ms": 100}
    consumers = {name: Consumer(settings | {"client.id": name}) for name in ("ash", "elm")}

    def settled():
        for consumer in consumers.values():
            consumer.poll(0.02)
        shares = [len(consumer.assignment()) for consumer in consumers.values()]
        return shares == [1, 1] == kafka.group_members(group)

    try:
        for consumer in consumers.values():
            consumer.subscribe([topic.name])
        wait_until(settled, "the members to share out")
        yield consumers
    finally:
        for consumer in consumers.values():
            consumer.close()


def partition_of(consumer):
    (place,) = consumer.assignment()
    return place.partition


def topic_id(kafka, topic):
    found = only(kafka.admin.describe_topics(TopicCollection([topic.name]))).topic_id
    halves = found.get_most_significant_bits(), found.get_least_significant_bits()
    data = b"".join(half.to_bytes(8, signed=True) for half in halves)
    return urlsafe_b64encode(data).decode().rstrip("=")


def log_of(read, group):
    """A group's records, after a check that the whole topic decodes."""
    result = read(OFFSETS, "--isolation", "uncommitted")
    assert result.ending == (0, "end")
    for record in result.records:
        assert record["keySerde"] == record["valueSerde"] == "consumer-offsets", record
        assert record["notes"] == [], record
    return [record for record in result.records if record["key"]["group"] == group]


def latest(log, kind, **key):
    wanted = {"type": kind} | key
    return [record["value"] for record in log if wanted.items() <= record["key"].items()][-1]


def commit_and_read(read, topic, group, consumers):
    """Have each member commit, and give the group's records after a check of those commits."""
    start = int(time.time() * 1000)
    for name, consumer in consumers.items():
        partition = partition_of(consumer)
        place = TopicPartition(topic.name, partition, 40 + partition, name)
        consumer.commit(offsets=[place], asynchronous=False)
    log = log_of(read, group)
    for name, consumer in consumers.items():
        partition = partition_of(consumer)
        commit = latest(log, "offset_commit", topic=topic.name, partition=partition)
        # The Python client sends the text's closing zero too.
        assert (commit["offset"], commit["metadata"].removesuffix("\0")) == (40 + partition, name)
        assert start <= commit["commit_timestamp"] <= time.time() * 1000
    return log


def test_a_classic_group_shows_its_members_and_their_partitions(read_once, kafka):
    topic, group = kafka.topic(partitions=2), unique("g")
    with members(kafka, topic, group, "classic") as consumers:
        state = latest(commit_and_read(read_once, topic, group, consumers), "group_metadata")
        assert (state["protocol_type"], state["protocol"]) == ("consumer", "range")
        assert state["leader"] in [consumer.memberid() for consumer in consumers.values()]
        assert sorted(member["client_id"] for member in state["members"]) == sorted(consumers)
        for member in state["members"]:
            consumer = consumers[member["client_id"]]
            assert member["member_id"] == consumer.memberid()
            assert member["client_host"] == "/127.0.0.1"
            assert member["subscription"]["topics"] == [topic.name]
            assert member["assignment"]["assigned_partitions"] == [
                {"topic": topic.name, "partitions": [partition_of(consumer)]}
            ]


def test_a_new_protocol_group_shows_its_members_and_their_partitions(read_once, kafka):
    topic, group = kafka.topic(partitions=2), unique("g")
    with members(kafka, topic, group, "consumer") as consumers:
        log = commit_and_read(read_once, topic, group, consumers)
        epoch = latest(log, "consumer_group_metadata")["epoch"]
        assert latest(log, "consumer_group_target_assignment_metadata")["assignment_epoch"] == epoch
        for name, consumer in consumers.items():
            key = {"member_id": consumer.memberid()}
            share = [{"topic_id": topic_id(kafka, topic), "partitions": [partition_of(consumer)]}]
            member = latest(log, "consumer_group_member_metadata", **key)
            assert (member["client_id"], member["subscribed_topic_names"]) == (name, [topic.name])
            target = latest(log, "consumer_group_target_assignment_member", **key)
            assert target["topic_partitions"] == share
            current = latest(log, "consumer_group_current_member_assignment", **key)
            assert (current["member_epoch"], current["assigned_partitions"]) == (epoch, share)


def test_filters_see_the_decoded_form_and_a_deletion_is_a_null(read, kafka):
    topic, group = kafka.topic(partitions=2), unique("g")
    topic.commit(group, {0: 7, 1: 900})
    only(kafka.admin.delete_consumer_groups([group]))
    ours = [OFFSETS, "--where", f"key:$.group = {group}"]
    (found,) = read(*ours, "--where", "$.offset > 100").records
    key = {"type": "offset_commit", "group": group, "topic": topic.name, "partition": 1}
    assert (found["key"], found["value"]["offset"]) == (key, 900)
    assert latest(read(*ours).records, "offset_commit", partition=1) is None
