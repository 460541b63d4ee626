"""Newest first: --newest and --recent."""

import random

import pytest

from harness import Record


@pytest.fixture(scope="module")
def two_lanes(kafka):
    stamps = {10: 0, 30: 0, 20: 1, 40: 1}
    return kafka.topic(*(Record(str(t), None, p, t) for t, p in stamps.items()), partitions=2)


@pytest.fixture(scope="module")
def long_topic(kafka):
    """The numbers below 6,000 in time order, dealt to three partitions in many batches."""
    topic = kafka.topic(partitions=3)
    records = (Record(f"n{n}", None, n % 3, 1000 + n) for n in range(6000))
    topic.produce(*records, batch_num_messages=70)
    return topic


def test_pages_hold_their_order_across_partitions(read, two_lanes):
    page = read(two_lanes, "--newest", "--limit", 3)
    assert (page.values, page.ending) == (["40", "30", "20"], (0, "limit"))
    rest = read(two_lanes, "--newest", "--limit", 3, "--cursor", page.stats["cursor"])
    assert (rest.values, rest.ending) == (["10"], (0, "end"))


def test_equal_times_go_by_partition(read, kafka):
    topic = kafka.topic(*(Record(f"p{p}", None, p, 50) for p in (2, 0, 1)), partitions=3)
    assert read(topic, "--newest").values == ["p0", "p1", "p2"]


def test_the_merge_looks_only_at_the_heads(read, kafka):
    stamps = {90: 0, 10: 0, 50: 1}
    topic = kafka.topic(*(Record(str(t), None, p, t) for t, p in stamps.items()), partitions=2)
    assert read(topic, "--newest").values == ["50", "10", "90"]


def test_newest_without_a_limit_reads_everything_backwards(read, long_topic):
    result = read(long_topic, "--newest")
    assert result.values == [f"n{n}" for n in reversed(range(6000))]
    assert result.ending == (0, "end")


def test_newest_reaches_back_until_the_limit_is_met(read, long_topic):
    result = read(long_topic, "--newest", "--regex", r"^n\d$", "--limit", 2)
    assert (result.values, result.ending) == (["n9", "n8"], (0, "limit"))


def test_newest_keeps_to_the_range(read, long_topic):
    assert read(long_topic, "--newest", "--from", 1003, "--to", 1005).values == ["n5", "n4", "n3"]
    flags = ["-p", 1, "--offset", 1, "--to-offset", 2]
    assert read(long_topic, "--newest", *flags).values == ["n7", "n4"]


def test_recent_is_a_window_over_all_partitions(read, long_topic):
    result = read(long_topic, "--recent", 4)
    assert result.values == ["n5999", "n5998", "n5997", "n5996"]
    assert (result.stats["scanned"], result.ending) == (4, (0, "end"))


def test_a_filter_narrows_the_window_and_does_not_reach_past_it(read, long_topic):
    assert read(long_topic, "--recent", 25, "--regex", "0$").values == ["n5990", "n5980"]
    assert read(long_topic, "--recent", 25, "--contains", "n5974").ending == (1, "end")


def test_a_window_larger_than_the_topic(read, two_lanes):
    assert read(two_lanes, "--recent", 100).values == ["40", "30", "20", "10"]


@pytest.fixture(scope="module")
def wide(kafka):
    """The numbers below 5,000 in time order, scattered over 1,000 partitions."""
    rng = random.Random(1)
    records = (Record(f"n{n}", None, rng.randrange(1000), 1000 + n) for n in range(5000))
    topic = kafka.topic(partitions=1000)
    topic.produce(*records, max_in_flight=100)
    yield topic
    topic.delete()


def test_newest_over_a_thousand_partitions(read, wide):
    top = read(wide, "--newest", "--limit", 50)
    assert top.values == [f"n{n}" for n in range(4999, 4949, -1)]
    rest = read(wide, "--newest", "--cursor", top.stats["cursor"])
    assert rest.values == [f"n{n}" for n in range(4949, -1, -1)]
    assert rest.ending == (0, "end")


def test_forward_over_a_thousand_partitions(read, wide):
    assert sorted(read(wide).values) == sorted(f"n{n}" for n in range(5000))
