"""A cluster that lists no brokers for a moment, as its last one does while it stops."""

import subprocess

import pytest

from harness import Reader, unique, wait_until
from harness.producing import stored

ASK_OFTEN = ["-X", "topic.metadata.refresh.interval.ms=200"]


@pytest.mark.parametrize("source", ["direct", "librdkafka", "group"])
def test_a_follower_finds_the_brokers_again(sluice, kafka, relay, source):
    topic = kafka.topic()
    start = ["--group", unique("g")] if source == "group" else []
    read = Reader(sluice, None if source == "group" else source, relay.address)
    running = read.start(topic, "--follow", *start, *ASK_OFTEN)
    relay.wait_for_a_fetch()
    topic.produce("before")
    running.take(1)
    relay.fence(seconds=1)
    topic.produce("after")
    running.take(1)
    assert running.interrupt().values == ["before", "after"]


def test_a_producer_finds_the_brokers_again(sluice, kafka, relay):
    topic = kafka.topic()
    flags = ["-b", relay.address, "--broker-timeout", "30s", *ASK_OFTEN]
    running = sluice.start("produce", topic, *flags, stdin=subprocess.PIPE)
    running.process.stdin.write(b"before\n")
    wait_until(lambda: topic.end_offsets() == [1], "the line")
    relay.fence(seconds=1)
    running.process.stdin.write(b"after\n")
    assert running.finish().status == 0
    assert [record.value for record in stored(topic)] == [b"before", b"after"]
