"""Logs as they really are: compressed, with transactions and gaps, old, huge."""

import subprocess

import pytest

from harness import Reader, Record, wait_until
from harness.segments import batch, moved, old_gzip_set, old_message, plant
from harness.terminal import on_terminal
from localkafka import java_command

LINES = [f"line {n} {'of the same old text ' * 5}" for n in range(2000)]
CODECS = {"none": 0, "gzip": 1, "snappy": 2, "lz4": 3, "zstd": 4}
XERIAL_MAGIC = b"\x82SNAPPY\0"


def stored(topic):
    return b"".join(segment.read_bytes() for segment in sorted(topic.folder().glob("*.log")))


@pytest.mark.parametrize("codec", CODECS)
def test_codecs(read, kafka, codec):
    topic = kafka.topic()
    topic.produce(*LINES, compression_type=codec)
    assert stored(topic)[22] & 7 == CODECS[codec]
    assert XERIAL_MAGIC not in stored(topic)
    assert read(topic).values == LINES
    assert read(topic, "--contains", "LINE 1999 ").offsets == [1999]


@pytest.fixture(scope="module")
def java_snappy(kafka):
    topic = kafka.topic()
    producer = java_command(
        "org.apache.kafka.tools.ConsoleProducer",
        *("--bootstrap-server", kafka.address, "--topic", topic.name),
        *("--compression-codec", "snappy", "--batch-size", "200000"),
    )
    subprocess.run(producer, input="\n".join(LINES), text=True, capture_output=True, check=True)
    return topic


def test_snappy_as_java_frames_it(read, java_snappy):
    assert XERIAL_MAGIC in stored(java_snappy)
    assert read(java_snappy).values == LINES


def test_a_transaction_marker_is_not_a_record(read, kafka):
    topic = kafka.topic()
    topic.transact("a", "b")
    assert topic.end_offsets() == [3]
    result = read(topic)
    assert (result.values, result.stats["scanned"], result.ending) == (["a", "b"], 2, (0, "end"))
    assert read(topic, "--recent", 1).values == ["b"]
    assert read(topic, "--offset", 2).ending == (0, "end")


def test_aborted_and_open_transactions(read, kafka):
    topic = kafka.topic()
    topic.transact("ghost", commit=False)
    topic.transact("real")
    still_open = topic.begin("pending", "pending")
    topic.produce("behind")

    result = read(topic)
    assert (result.values, result.ending) == (["real"], (0, "end"))
    assert result.stats["heldBack"] == [{"topic": topic.name, "partition": 0, "offsets": 3}]
    assert "transaction" in read(topic, stats=False).stderr
    assert read(topic, "--newest").values == ["real"]
    assert read(topic, "--contains", "ghost").status == 1

    everything = read(topic, "--isolation", "uncommitted")
    assert everything.values == ["ghost", "real", "pending", "pending", "behind"]
    assert everything.stats["heldBack"] == []

    still_open.abort_transaction()
    wait_until(lambda: not read(topic).stats["heldBack"], "the abort")
    assert read(topic).values == ["real", "behind"]


def test_interleaved_transactions_from_any_start(read, kafka):
    topic = kafka.topic()
    doomed, kept = topic.begin("ghost"), topic.begin("real 1")
    for producer, value in ((doomed, "ghost"), (kept, "real 2")):
        producer.produce(topic.name, value)
        producer.flush()
    doomed.abort_transaction()
    kept.commit_transaction()
    doomed.begin_transaction()
    doomed.produce(topic.name, "real 3")
    doomed.commit_transaction()
    wait_until(lambda: topic.end_offsets() == [8], "the markers")
    assert read(topic).values == ["real 1", "real 2", "real 3"]
    assert read(topic, "--offset", 2).values == ["real 2", "real 3"]
    assert read(topic, "--recent", 3).values == ["real 3", "real 2", "real 1"]


@pytest.fixture(scope="module")
def compacted(kafka):
    """The broker's cleaner has left offsets 0, 50 and 51."""
    topic = kafka.topic(config={"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0"})
    old = 1_500_000_000_000
    topic.produce(Record("first", "a", 0, old), *[Record("stale", "b", 0, old)] * 49)
    topic.produce(Record("second", "b", 0, old))
    topic.produce(Record("third", "c"))

    def cleaned():
        try:
            return b"stale" not in (log := stored(topic)) and b"first" in log
        except FileNotFoundError:
            return False

    wait_until(cleaned, "compaction")
    return topic


def test_compaction_does_not_shrink_the_recent_window(read, compacted):
    assert read(compacted).offsets == [0, 50, 51]
    assert read(compacted, "--recent", 3).offsets == [51, 50, 0]
    inside_the_gap = read(compacted, "--offset", 10, "--to-offset", 40)
    assert (inside_the_gap.records, inside_the_gap.ending) == ([], (0, "end"))
    assert inside_the_gap.stats["lost"] == []


def test_a_huge_gap_is_crossed_in_one_step(read, kafka, relay):
    topic = plant(kafka, batch(50_000_000, [b"a", b"b"]))
    assert topic.start_offsets() == [0]
    relay.hold_fetches(after=1)
    assert read.at(relay.address)(topic).offsets == [50_000_000, 50_000_001]
    assert read(topic, "--recent", 5).values == ["b", "a"]


def test_a_log_may_end_in_batches_that_compaction_emptied(read, kafka):
    topic = plant(kafka, batch(0, {1: b"a", 4: b"b"}, span=9) + batch(9, {}, span=5))
    assert topic.end_offsets() == [14]
    result = read(topic)
    assert (result.offsets, result.ending) == ([1, 4], (0, "end"))
    assert read(topic, "--recent", 1).values == ["b"]


@pytest.fixture(scope="module")
def upgraded(kafka):
    """Partition 0 is modern. Partition 1 began in format 1."""
    old = old_message(0, b"v0") + old_message(1, b"v1") + old_gzip_set(2, [b"v2", b"v3"])
    return plant(kafka, batch(0, [b"v0", b"v1", b"v2"]), old + batch(4, [b"v4"]))


@pytest.mark.parametrize(("flags", "step"), [([], 1), (["--newest"], -1)])
def test_old_formats_are_read_with_no_flag(sluice, kafka, upgraded, flags, step):
    result = Reader(sluice, None, kafka.address)(upgraded, *flags)
    assert result.by_partition == {0: [0, 1, 2][::step], 1: [0, 1, 2, 3, 4][::step]}
    assert all(record["value"] == f"v{record['offset']}" for record in result.records)
    assert result.ending == (0, "end")


def test_the_direct_fetcher_is_the_default(sluice, kafka, upgraded):
    assert Reader(sluice, None, kafka.address)(upgraded, "-p", 0).stats["fetcher"] == "direct"


@pytest.mark.parametrize("key", [None, b"k"])
def test_no_source_misreads_an_old_format(read, kafka, key):
    """librdkafka has misread these since 2.5, so a refusal is as good as the record."""
    result = read(plant(kafka, old_message(0, b"old", key=key)), "--broker-timeout", "1s")
    assert (result.values, result.ending) in [(["old"], (0, "end")), ([], (2, "error"))]


@pytest.fixture(scope="module")
def haystack(kafka):
    """One 12 MB value among five million small ones."""
    small = batch(0, [b"hay"] * 10_000)
    topic = plant(kafka, b"".join(moved(small, base) for base in range(0, 5_000_000, 10_000)))
    topic.produce("x" * 12_000_000 + "needle")
    topic.produce("hay")
    yield topic
    topic.delete()


def test_a_huge_record_among_millions(read, haystack):
    flags = ["--contains", "needle"]
    result, shown = on_terminal(read, haystack, *flags, streams=["stderr"], stats=False)
    (record,) = result.records
    assert (record["offset"], record["valueSize"]) == (5_000_000, 12_000_006)
    assert record["value"] == "x" * 12_000_000 + "needle"
    assert "5,000,002" in shown


def test_a_table_cuts_a_huge_record_around_its_match(read, haystack):
    _, shown = on_terminal(read, haystack, "--offset", 5_000_000, "--contains", "needle")
    assert "needle" in shown
    assert len(shown) < 10_000
