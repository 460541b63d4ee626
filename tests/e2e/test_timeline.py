"""--sort time: the matches of several topics as one timeline."""

import random

import pytest

from harness import Record, unique
from harness.segments import damage

SORTED = ["--sort", "time"]


def places(records):
    return [(r["timestamp"], r["topic"], r["partition"], r["offset"]) for r in records]


@pytest.fixture(scope="module")
def journey(kafka):
    """A glob of three topics, whose timestamps are out of order and often equal."""
    rng, stem = random.Random(3), unique("journey")
    for name in ("shipped", "placed", "paid"):
        records = [
            Record(f"order {rng.randrange(10)}", None, rng.randrange(2), rng.randint(1, 60))
            for _ in range(100)
        ]
        kafka.topic(name=f"{stem}.{name}", partitions=2).produce(*records, batch_num_messages=9)
    return f"{stem}.*"


def test_matches_go_by_time_then_topic_partition_and_offset(read, journey):
    result = read(journey, *SORTED)
    assert (len(result.records), result.ending) == (300, (0, "end"))
    assert places(result.records) == sorted(places(read(journey).records))
    assert read(journey, *SORTED, "--newest").records == result.records[::-1]


def test_a_limit_counts_in_that_order(read_once, journey):
    command = [journey, "--contains", "order 7", "--from", 10, "--to", 50]
    whole = sorted(places(read_once(*command).records))
    first = read_once(*command, *SORTED, "--limit", 5)
    assert (places(first.records), first.ending) == (whole[:5], (0, "limit"))
    assert (first.stats["matched"], first.stats["cursor"]) == (5, None)
    last = read_once(*command, *SORTED, "--newest", "--limit", 5)
    assert places(last.records) == whole[::-1][:5]
    assert read_once(*command, *SORTED, "--limit", len(whole) + 1).ending == (0, "end")


def test_any_form_of_output_is_sorted(read_once, journey):
    times = [str(time) for time, *_ in sorted(places(read_once(journey).records))]
    assert read_once(journey, *SORTED, "-f", "%T\\n").lines == times
    heading, *rows = read_once(journey, *SORTED, "--output", "csv").lines
    assert (heading.split(",")[0], len(rows)) == ("topic", 300)
    assert read_once(journey, *SORTED, "--count").lines == ["300"]


def test_a_ceiling_gives_what_was_found_in_order(read_once, journey):
    cut = read_once(journey, *SORTED, "--max-scan", 120)
    assert (len(cut.records), cut.ending) == (120, (3, "scan-ceiling"))
    assert places(cut.records) == sorted(places(cut.records))


def test_no_match_in_a_whole_search_is_status_1(read_once, journey):
    result = read_once(journey, *SORTED, "--contains", "absent")
    assert (result.stdout, result.ending) == ("", (1, "end"))
    assert "failedTopics" not in result.stats


@pytest.fixture(scope="module")
def sound(kafka):
    return kafka.topic(Record("oak 30", timestamp=30), Record("oak 10", timestamp=10))


@pytest.fixture(scope="module")
def broken(kafka):
    topic = kafka.topic(Record("elm", timestamp=20))
    topic.produce(Record("rotten zq551", timestamp=25))
    damage(topic, b"rotten")
    return topic


@pytest.mark.parametrize(("order", "step"), [([], 1), (["--newest"], -1)], ids=["oldest", "newest"])
def test_topics_that_cannot_be_read_are_named_beside_the_results(read, sound, broken, order, step):
    missing = unique("missing")
    result = read(missing, broken, sound, *SORTED, *order, "--contains", "oak")
    assert (result.values, result.ending) == (["oak 10", "oak 30"][::step], (2, "end"))
    reasons = {each["topic"]: each["reason"] for each in result.stats["failedTopics"]}
    assert reasons.keys() == {missing, broken.name}
    assert "offset 1" in reasons[broken.name]
    assert "zq551" not in result.stderr


def test_a_search_that_was_not_whole_never_says_no_match(read_once, sound, broken):
    missing = unique("missing")
    result = read_once(sound, missing, broken, *SORTED, "--contains", "absent", stats=False)
    assert missing in result.error
    assert broken.name in result.error


def test_with_no_readable_topic_it_is_an_error(read_once, broken):
    for topics in [unique("missing")], [unique("missing"), broken]:
        assert read_once(*topics, *SORTED).ending == (2, "error")


def test_a_timeline_cannot_follow(read_once, sound):
    assert "follow" in read_once(sound, *SORTED, "--follow", stats=False).error
