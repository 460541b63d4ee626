"""Which records a read covers."""

import time

import pytest

from harness import Record, unique

T0 = 1_760_000_000_000  # 2025-10-09T08:53:20Z
HOUR = 3_600_000
ALL = list(range(10))


@pytest.fixture(scope="module")
def grid(kafka):
    """Three partitions of ten records. Offset N is stamped N hours after T0."""
    return kafka.topic(
        *(Record(f"p{p}-{n}", None, p, T0 + n * HOUR) for p in range(3) for n in ALL), partitions=3
    )


@pytest.fixture(scope="module")
def disordered(kafka):
    return kafka.topic(*(Record(str(t), None, 0, T0 + t) for t in (10, 30, 20, 45, 25, 900, 28, 5)))


def everywhere(offsets):
    return {partition: list(offsets) for partition in range(3)}


def test_reads_everything_in_offset_order(read, grid):
    result = read(grid)
    assert result.by_partition == everywhere(ALL)
    assert all(r["value"] == f"p{r['partition']}-{r['offset']}" for r in result.records)
    assert result.ending == (0, "end")


def test_ends_at_the_offsets_it_saw_at_the_start(read, kafka, relay):
    topic = kafka.topic("early")
    relay.hold_fetches(after=0)
    running = read.at(relay.address).start(topic)
    relay.wait_until_holding()
    topic.produce("late")
    relay.release()
    result = running.finish()
    assert (result.values, result.ending) == (["early"], (0, "end"))


@pytest.mark.parametrize(
    ("flags", "partitions"), [(["-p", "1"], [1]), (["-p", "2,0"], [0, 2]), (["-p", "1,1"], [1])]
)
def test_partitions(read, grid, flags, partitions):
    assert read(*flags, grid).by_partition == dict.fromkeys(partitions, ALL)


@pytest.mark.parametrize(
    ("flags", "offsets"),
    [
        (["--offset", 7], [7, 8, 9]),
        (["--to-offset", 1], [0, 1]),
        (["--to-offset", 0], [0]),
        (["--to-offset", 2**63 - 1], ALL),
        (["--offset", 4, "--to-offset", 4], [4]),
        (["--from", T0 + 8 * HOUR], [8, 9]),
        (["--from", T0 + 8 * HOUR + 1], [9]),
        (["--to", T0 + HOUR], [0, 1]),
        (["--to", T0 + HOUR - 1], [0]),
        (["--from", "2025-10-09T16:53:20Z"], [8, 9]),
        (["--from", "2025-10-09 16:53:20.001"], [9]),
        (["--from", "2025-10-09T18:53+02:00"], [8, 9]),
        (["--from", "2025-10-09"], ALL),
        (["--from", "2025-10-09", "--to", "2025-10-09"], ALL),
        (["--from", "2025-10-09T09:53", "--to", "2025-10-09T09:53"], [1]),
        (["--from", "2025-10-09T10:00", "--to", "2025-10-09T12:00"], [2, 3]),
    ],
)
def test_starts_and_ends(read, grid, flags, offsets):
    result = read(grid, *flags)
    assert result.by_partition == everywhere(offsets)
    assert result.ending == (0, "end")


@pytest.mark.parametrize(
    "flags", [["--offset", 10], ["--offset", 999], ["--from", "2025-10-10"], ["--to", T0 - 1]]
)
def test_a_range_beside_the_records_is_empty(read, grid, flags):
    result = read(grid, *flags)
    assert (result.records, result.ending) == ([], (0, "end"))


def test_a_time_without_a_zone_is_local(read, grid):
    result = read(grid, "--from", "2025-10-09 18:53", env={"TZ": "EET-2"})
    assert result.by_partition == everywhere([8, 9])


def test_relative_times(read, kafka):
    now = int(time.time() * 1000)
    ages = {"weeks": 400 * HOUR, "days": 50 * HOUR, "hour": HOUR, "fresh": 0}
    topic = kafka.topic(*(Record(name, timestamp=now - age) for name, age in ages.items()))
    assert read(topic, "--from", "-15m").values == ["fresh"]
    assert read(topic, "--from", "-2h").values == ["hour", "fresh"]
    assert read(topic, "--from", "-7d", "--to", "-15m").values == ["days", "hour"]


def test_an_end_time_finds_records_that_came_late(read, disordered):
    result = read(disordered, "--to", T0 + 28)
    assert result.values == ["10", "20", "25", "28", "5"]
    assert (result.stats["scanned"], result.ending) == (8, (0, "end"))


def test_a_start_time_drops_later_records_stamped_before_it(read, disordered):
    assert read(disordered, "--from", T0 + 25).values == ["30", "45", "25", "900", "28"]


def test_lateness_leaves_at_the_first_record_too_far_past_the_end(read, disordered):
    result = read(disordered, "--to", T0 + 28, "--lateness", "17ms")
    assert (result.values, result.ending) == (["10", "20", "25"], (0, "lateness"))
    assert read(disordered, "--to", T0 + 28, "--lateness", "16ms").values == ["10", "20"]
    assert read(disordered, "--to", T0 + 28, "--lateness", "1s").ending == (0, "end")


def test_log_append_time(read, kafka):
    before = int(time.time() * 1000)
    topic = kafka.topic(
        Record("a", timestamp=T0), config={"message.timestamp.type": "LogAppendTime"}
    )
    (record,) = read(topic, "--from", before).records
    assert record["timestamp"] >= before


def test_from_group_starts_at_its_position_without_joining(read, kafka, grid):
    group = unique("g")
    grid.commit(group, {0: 8, 1: 10})
    assert read(grid, "--from-group", group).by_partition == {0: [8, 9], 2: ALL}
    assert grid.committed(group) == {0: 8, 1: 10}
    assert kafka.group_members(group) == []


def test_from_group_refuses_a_group_that_committed_nothing(read, grid):
    group = unique("g")
    assert group in read(grid, "--from-group", group).error


def test_names_and_globs(read, kafka):
    stem = unique("glob")
    a, b, c = (kafka.topic(end, name=f"{stem}.{end}") for end in ("a1", "a2", "b1"))
    assert sorted(read(a, c).values) == ["a1", "b1"]
    assert sorted(read(f"{stem}.a*").values) == ["a1", "a2"]
    assert sorted(read(f"{stem}.?1").values) == ["a1", "b1"]
    assert sorted(read(b, f"{stem}*", b).values) == ["a1", "a2", "b1"]
    assert all(r["topic"] == f"{stem}.{r['value']}" for r in read(f"{stem}*").records)
    assert f"{stem}.z*" in read(a, f"{stem}.z*").error


def test_key_is_exact(read, kafka):
    keys = ["bin-4", "BIN-4", "bin-44", None, "", "bin-4"]
    topic = kafka.topic(*(Record("v", key) for key in keys), Record(None, "bin-4"))
    assert read(topic, "--key", "bin-4").offsets == [0, 5, 6]
    assert read(topic, "--key", "").offsets == [4]


def test_key_partition_follows_the_java_partitioner(read, kafka):
    topic = kafka.topic(partitions=7)
    keys = ["a", "ab", "abc", "abcd", "bin-4", "Zürich", "ord-000077310"]
    topic.produce(*(Record("placed", key, partition=-1) for key in keys), partitioner="murmur2")
    topic.produce(*(Record("stray", key, partition) for key in keys for partition in range(7)))
    for key in keys:
        assert read(topic, "--key", key, "--key-partition").values == ["placed", "stray"]


@pytest.mark.parametrize("order", [[], ["--newest"]])
def test_key_partition_finds_a_key_that_another_partitioner_placed(read, kafka, order):
    topic = kafka.topic(partitions=7)
    keys = ["a", "ab", "abc", "bin-4"]
    topic.produce(*(Record(key, key, partition=-1) for key in keys), partitioner="consistent")
    for key in keys:
        search = (topic, "--key", key, "--key-partition", *order)
        assert read(*search).values == [key]
        first = read(*search, "--limit", 1)
        assert "leaves out other partitions" in first.stats["warnings"][0]
        assert read(*search, "--cursor", first.stats["cursor"]).ending == (1, "end")
    absent = read(topic, "--key", "absent", "--key-partition", *order)
    assert (absent.ending, absent.stats["scanned"]) == ((1, "end"), len(keys))


def test_key_partition_looks_further_in_each_topic_and_after_a_cursor(read_once, kafka):
    java, other = kafka.topic(partitions=7), kafka.topic(partitions=7)
    java.produce(Record("java", "abc", partition=-1), partitioner="murmur2")
    search = ("--key", "abc", "--key-partition")
    home = read_once(java, *search).records[0]["partition"]
    other.produce(
        Record("v", "k", home), Record("v", "k", home), Record("far", "abc", (home + 1) % 7)
    )
    assert sorted(read_once(java, other, *search).values) == ["far", "java"]
    cursor = read_once(other, *search, "--max-scan", 1).stats["cursor"]
    assert read_once(other, *search, "--cursor", cursor).values == ["far"]


def test_limit_counts_matches_only(read, grid):
    result = read(grid, "-p", 0, "--regex", "[2468]$", "--limit", 3)
    assert (result.offsets, result.ending) == ([2, 4, 6], (0, "limit"))
    assert result.stats["scanned"] == 7
    assert len(read(grid, "-c", 13).records) == 13
    assert read(grid, "-c", 31).ending == (0, "end")


def test_scan_ceiling(read, grid):
    result = read(grid, "--max-scan", 12, "--contains", "absent")
    assert (result.stats["scanned"], result.ending) == (12, (3, "scan-ceiling"))
    assert read(grid, "--max-scan", 31).ending == (0, "end")


@pytest.mark.alone
def test_time_ceiling(read, grid, relay):
    relay.hold_fetches(after=0)
    result = read.at(relay.address)(grid, "--max-time", "500ms", "--contains", "p1")
    assert result.ending == (3, "time-ceiling")
    assert read(grid, "--cursor", result.stats["cursor"]).by_partition == everywhere(ALL)


def test_max_rate_holds_a_read_back(read, kafka):
    topic = kafka.topic()
    topic.produce(*["x" * 10_000] * 2000, batch_size=100_000)
    slow = read(topic, "--count", "--max-rate", "1MB", "--max-time", "1s")
    assert slow.ending == (3, "time-ceiling")
    assert slow.stats["bytes"] < 1_000_000 * (slow.stats["seconds"] + 2)
    assert read(topic, "--count", "--max-rate", "40MB").stdout == "2000\n"


def test_empty_partitions_are_not_waited_for(read, kafka, relay):
    result = read.at(relay.address)(kafka.topic(partitions=60))
    assert (result.records, result.ending, relay.fetches) == ([], (0, "end"), 0)


def test_a_read_creates_no_topic(read, kafka):
    name = unique("absent")
    assert name in read(name).error
    kafka.topic()  # Any creation that the read asked for is over once this one is.
    assert name not in kafka.topic_names()


def test_a_read_commits_nothing(read, kafka, grid):
    group = unique("g")
    assert read(grid, "-X", f"group.id={group}", "-X", "enable.auto.commit=true").status == 0
    assert grid.committed(group) == {}
    assert group not in kafka.group_names()


@pytest.mark.parametrize(
    "flags",
    [
        ["-p", 3],
        ["-p", "-1"],
        ["-p", "one"],
        ["--offset", "-5"],
        ["--offset", 5, "--to-offset", 4],
        ["--offset", 1, "--from", "-1h"],
        ["--from", "yesterday"],
        ["--from", "2025-02-30"],
        ["--from", T0 + 1, "--to", T0],
        ["--lateness", "1m"],
        ["--key-partition"],
        ["--newest", "--follow"],
        ["--limit", "-1"],
        ["--max-time", "soon"],
        ["--max-rate", "fast"],
        ["--isolation", "serializable"],
        ["--output", "xml"],
        ["--value-serde", "morse"],
        ["-f", "%z"],
    ],
    ids=lambda flags: " ".join(map(str, flags)),
)
def test_nonsense_is_refused(read, grid, flags):
    result = read(grid, *flags)
    assert result.error
    assert result.stdout == ""


def test_a_start_time_looks_past_a_partly_deleted_segment(read, kafka):
    """Kafka finds no record at this time, as the one that it would have named is deleted."""
    early, month = 1_500_000_000_000, 30 * 24 * 3_600_000
    topic = kafka.topic(Record("gone", None, 0, early + 5000), Record("old", None, 0, early))
    topic.produce(Record("needle", None, 0, early + month))
    topic.delete_before(1)
    assert read(topic, "--from", early + 4000).values == ["needle"]
    assert read(topic, "--from", early + 2 * month).stats["scanned"] == 0


@pytest.mark.alone
def test_a_follower_may_start_at_an_offset_that_is_not_written(read, kafka):
    topic = kafka.topic(*"ab")
    waiting = read(topic, "--follow", "--offset", 4, "--max-time", "100ms")
    topic.produce(*"cdef")
    assert read(topic, "--cursor", waiting.stats["cursor"]).values == ["e", "f"]


@pytest.mark.parametrize("stray", ["zq551", "zq551*"])
def test_a_filter_that_lost_its_quotes_is_not_repeated(read, kafka, stray):
    error = read(kafka.topic(), "--contains", "card", stray).error
    assert "argument 2" in error
    assert "zq551" not in error
