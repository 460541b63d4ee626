"""--group: sharing a search, and keeping its place."""

import pytest

from harness import Reader, Record, unique, wait_until


@pytest.fixture
def member(sluice, kafka):
    """A reader that leaves the choice of source open: only librdkafka joins groups."""
    return Reader(sluice, None, kafka.address)


@pytest.fixture
def group():
    return unique("g")


def trees(count):
    return (Record("oak" if n % 2 else "elm", None, p) for p in range(4) for n in range(count))


def test_a_group_commits_and_carries_on_from_there(member, kafka, group):
    topic = kafka.topic("oak 1", "elm")
    first = member(topic, "--group", group, "--contains", "oak")
    assert (first.values, first.ending) == (["oak 1"], (0, "end"))
    assert first.stats["fetcher"] == "librdkafka"
    assert topic.committed(group) == {0: 2}
    topic.transact("oak 2")
    assert member(topic, "--group", group, "--contains", "oak").values == ["oak 2"]
    assert topic.committed(group) == {0: 4}
    assert member(topic, "--group", group).values == []


def test_a_limit_commits_only_what_was_delivered(member, kafka, group):
    topic = kafka.topic(*"abcde")
    assert member(topic, "--group", group, "--limit", 2).ending == (0, "limit")
    assert topic.committed(group) == {0: 2}
    assert member(topic, "--group", group).values == ["c", "d", "e"]


def test_a_record_that_could_not_be_judged_is_not_committed(member, kafka, group):
    topic = kafka.topic("fine", "a" * 100 + "!", "fine")
    assert member(topic, "--group", group, "--regex", "^(a+)+$").status == 2
    assert topic.committed(group).get(0, 0) <= 1


def test_two_members_share_a_search(member, kafka, relay, group):
    topic = kafka.topic(*trees(10), partitions=4)
    relay.hold_fetches(after=0)
    command = [topic, "--group", group, "--contains", "oak"]
    members = [member.at(relay.address).start(*command) for _ in range(2)]
    wait_until(lambda: kafka.group_members(group) == [2, 2], "the members to share out")
    relay.release()

    one, other = (running.finish() for running in members)
    assert one.ending == other.ending == (0, "end")
    assert len(one.by_partition) == len(other.by_partition) == 2
    assert one.by_partition | other.by_partition == {p: [1, 3, 5, 7, 9] for p in range(4)}
    assert topic.committed(group) == dict.fromkeys(range(4), 10)


def test_a_follower_takes_over_from_one_that_leaves(member, kafka, group):
    topic = kafka.topic(partitions=4)
    leaver, stayer = (member.start(topic, "--group", group, "--follow") for _ in range(2))
    wait_until(lambda: kafka.group_members(group) == [2, 2], "the members to share out")
    topic.produce(*trees(3))
    leaver.take(6)
    stayer.take(6)
    left = leaver.interrupt()
    topic.produce(*trees(3))
    stayer.take(12)
    stayed = stayer.interrupt()

    assert left.ending == stayed.ending == (0, "cancelled")
    places = sorted((r["partition"], r["offset"]) for r in left.records + stayed.records)
    assert places == [(p, n) for p in range(4) for n in range(6)]
    assert topic.committed(group) == dict.fromkeys(range(4), 6)


def test_a_member_takes_over_from_one_that_is_killed(member, kafka, relay, group):
    topic = kafka.topic(*trees(2), partitions=4)
    relay.hold_fetches(after=0)
    command = [topic, "--group", group, "-X", "session.timeout.ms=6000"]
    victim, survivor = (member.at(relay.address).start(*command) for _ in range(2))
    wait_until(lambda: kafka.group_members(group) == [2, 2], "the members to share out")
    victim.process.kill()
    relay.release()
    result = survivor.finish()
    assert (result.by_partition, result.ending) == ({p: [0, 1] for p in range(4)}, (0, "end"))


def test_a_partition_added_between_two_follows_is_read_whole(member, kafka, group):
    topic = kafka.topic("read")
    topic.commit(group, {0: 1})
    topic.grow(2)
    topic.produce(Record("oak", None, 0), Record("elm", None, 1))
    running = member.start(topic, "--group", group, "--follow")
    running.take(2)
    assert running.interrupt().by_partition == {0: [1], 1: [0]}


def test_a_following_group_takes_on_a_new_topic(member, kafka, group):
    stem = unique("glob")
    kafka.topic("oak", name=f"{stem}.a")
    running = member.start(f"{stem}.*", "--group", group, "--follow", "--offset", 0)
    running.take(1)
    kafka.topic("elm", name=f"{stem}.b")
    running.take(1)
    assert running.interrupt().values == ["oak", "elm"]


def test_a_group_hears_of_what_retention_took(member, kafka, group):
    topic = kafka.topic(*"abcdefghij")
    topic.commit(group, {0: 3})
    topic.delete_before(10)
    result = member(topic, "--group", group, "--contains", "e")
    assert result.ending == (2, "end")
    assert result.stats["lost"] == [{"topic": topic.name, "partition": 0, "offsets": 7}]


@pytest.mark.parametrize("flag", ["--group", "--from-group"])
def test_a_position_past_the_end_is_refused(member, kafka, group, flag):
    topic = kafka.topic("oak")
    topic.commit(group, {0: 500})
    assert "truncated" in member(topic, flag, group, "--contains", "oak").error


def test_the_first_groups_of_a_cluster_wait_for_their_coordinator(sluice, new_kafka):
    """While it starts, the coordinator gives an answer that can crash librdkafka."""
    topic = new_kafka.topic("oak")
    reader = Reader(sluice, None, new_kafka.address)
    members = [reader.start(topic, "--group", unique("g")) for _ in range(16)]
    results = [running.finish() for running in members]
    assert [(result.status, result.values) for result in results] == [(0, ["oak"])] * 16


def test_the_direct_fetcher_cannot_join_a_group(sluice, kafka, group):
    assert "group" in Reader(sluice, "direct", kafka.address)(kafka.topic(), "--group", group).error
