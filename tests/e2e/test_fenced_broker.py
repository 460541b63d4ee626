"""A cluster that lists no brokers for a moment, as its last one does while it stops."""

import subprocess

import pytest

from harness import Reader, unique, wait_until
from harness.producing import stored

ASK_OFTEN = ["-X", "topic.metadata.refresh.interval.ms=200"]


@pytest.fixture(params=["direct", "librdkafka", "group"])
def source(request):
    return request.param


def follow_until_fenced(sluice, relay, topic, source, *flags):
    start = ["--group", unique("g")] if source == "group" else []
    read = Reader(sluice, None if source == "group" else source, relay.address)
    running = read.start(topic, "--follow", *start, *ASK_OFTEN, *flags)
    relay.wait_for_a_fetch()
    topic.produce("before")
    running.take(1)
    relay.fence(seconds=1)
    return running


def test_a_follower_finds_the_brokers_again(sluice, kafka, relay, source):
    topic = kafka.topic()
    running = follow_until_fenced(sluice, relay, topic, source)
    topic.produce("after")
    running.take(1)
    assert running.interrupt().values == ["before", "after"]


@pytest.mark.usefixtures("hurried")
def test_a_follower_says_so_if_they_never_come_back(sluice, kafka, relay, source):
    running = follow_until_fenced(sluice, relay, kafka.topic(), source, "--broker-timeout", "6s")
    relay.close()
    result = running.finish()
    assert (result.values, result.ending) == (["before"], (2, "error"))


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
