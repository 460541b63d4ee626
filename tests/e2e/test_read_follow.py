"""Reads that stay open: --follow, Ctrl-C and closed pipes."""

import signal

import pytest

from harness import Record, unique


def values(records):
    return [record["value"] for record in records]


def test_follow_starts_at_the_end_and_delivers_a_whole_burst(read, kafka, relay):
    topic = kafka.topic("old")
    running = read.at(relay.address).start(topic, "--follow")
    relay.wait_for_a_fetch()
    topic.produce(*"abcde")
    assert values(running.take(5)) == list("abcde")
    result = running.interrupt()
    assert (result.values, result.ending) == (list("abcde"), (0, "cancelled"))


def test_follow_from_a_start_filters_and_ignores_the_limit(read, kafka):
    topic = kafka.topic("oak 0", "oak 1", "elm")
    running = read.start(topic, "--follow", "--offset", 1, "--contains", "oak", "--limit", 1)
    assert values(running.take(1)) == ["oak 1"]
    topic.produce("elm", "oak 2", "oak 3")
    assert values(running.take(2)) == ["oak 2", "oak 3"]


def test_follow_starts_with_the_recent_records_oldest_first(read, kafka):
    topic = kafka.topic(*(Record(f"n{n}", None, n % 2, 1000 + n) for n in range(9)), partitions=3)
    running = read.start(topic, "--follow", "--recent", 4)
    assert values(running.take(4)) == ["n5", "n6", "n7", "n8"]
    for partition in range(3):
        topic.produce(Record("new", partition=partition))
        assert [(r["partition"], r["value"]) for r in running.take(1)] == [(partition, "new")]
    result = running.interrupt()
    assert (len(result.records), result.ending) == (7, (0, "cancelled"))


def test_a_filter_narrows_the_recent_records_and_a_cursor_does_not_repeat_them(read, kafka):
    topic = kafka.topic("oak 0", "oak 1", "elm")
    command = [topic, "--follow", "--recent", 2, "--contains", "oak"]
    running = read.start(*command)
    assert values(running.take(1)) == ["oak 1"]
    topic.produce("elm", "oak 2")
    assert values(running.take(1)) == ["oak 2"]
    cursor = running.interrupt().stats["cursor"]
    topic.produce("oak 3", "oak 4", "oak 5")
    resumed = read.start(*command, "--cursor", cursor)
    assert values(resumed.take(3)) == ["oak 3", "oak 4", "oak 5"]


def test_follow_with_fewer_records_than_recent_asks_for(read_once, kafka):
    topic = kafka.topic("a")
    running = read_once.start(topic, "--follow", "--recent", 10)
    assert values(running.take(1)) == ["a"]
    topic.produce(*"bcdefghijklm")
    assert values(running.take(12)) == list("bcdefghijklm")


def test_follow_shows_a_transaction_only_once_it_commits(read, kafka):
    topic = kafka.topic("first")
    running = read.start(topic, "--follow", "--offset", 0)
    running.take(1)
    topic.transact("ghost", commit=False)
    pending = topic.begin("real")
    assert not running.has_output(0.5)
    pending.commit_transaction()
    assert values(running.take(1)) == ["real"]


def test_follow_picks_up_new_partitions_and_topics_from_their_start(read, kafka, relay):
    stem = unique("grow")
    topic = kafka.topic(name=f"{stem}.a")
    running = read.at(relay.address).start(f"{stem}.*", "--follow")
    relay.wait_for_a_fetch()
    topic.grow(2)
    topic.produce(Record("in a new partition", partition=1))
    kafka.topic("in a new topic", name=f"{stem}.b")
    assert sorted(values(running.take(2))) == ["in a new partition", "in a new topic"]


def test_a_stopped_follower_continues_by_cursor(read, kafka):
    topic = kafka.topic("a")
    command = [topic, "--follow", "--offset", 0]
    running = read.start(*command)
    running.take(1)
    cursor = running.interrupt().stats["cursor"]
    topic.produce("while away")
    assert values(read.start(*command, "--cursor", cursor).take(1)) == ["while away"]


def test_follow_stops_at_a_ceiling(read, kafka):
    topic = kafka.topic(*"abc")
    assert read(topic, "--follow", "--max-time", "300ms").ending == (3, "time-ceiling")
    assert read(topic, "--follow", "--offset", 0, "--max-scan", 2).values == ["a", "b"]


def test_a_flood_behind_a_stalled_reader_loses_nothing_in_bounded_memory(read, kafka):
    topic = kafka.topic(partitions=2)
    running = read.start(topic, "--follow", "--offset", 0, "--output", "value")
    count, value = 40_000, b"x" * 10_000
    for _ in range(10):
        topic.produce(*(Record(value, partition=n % 2) for n in range(count // 10)))
    assert running.count_lines(count) == count
    assert running.peak_memory() < 256 << 20
    assert running.interrupt().stats["matched"] == count
    topic.delete()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=lambda how: how.name)
def test_a_signal_cancels_and_the_cursor_continues(read, kafka, relay, how):
    topic = kafka.topic().fill_segments(4, 10)
    relay.hold_fetches(after=1)
    running = read.at(relay.address).start(topic)
    relay.wait_until_holding()
    running.process.send_signal(how)
    cut = running.finish()
    assert cut.ending == (128 + how, "cancelled")
    assert cut.offsets + read(topic, "--cursor", cut.stats["cursor"]).offsets == list(range(40))


def test_ctrl_c_while_the_output_is_stalled_loses_nothing(read, kafka):
    topic = kafka.topic()
    topic.produce(*["x" * 1000] * 20_000, batch_size=100_000)
    running = read.start(topic)
    running.take(1)
    cut = running.interrupt()
    assert cut.ending == (130, "cancelled")
    assert cut.offsets + read(topic, "--cursor", cut.stats["cursor"]).offsets == list(range(20_000))


def test_a_closed_pipe_ends_a_read_quietly(read, kafka):
    running = read.start(kafka.topic(*["x" * 1000] * 2000), stats=False)
    running.take(1)
    result = running.hang_up()
    assert (result.status, result.stderr) == (0, "")


def test_a_closed_pipe_ends_an_idle_follower(read, kafka):
    running = read.start(kafka.topic("a"), "--follow", "--offset", 0, stats=False)
    running.take(1)
    result = running.hang_up()
    assert (result.status, result.stderr) == (0, "")
