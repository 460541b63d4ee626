"""What only the librdkafka source has to guard against."""

import struct
import zlib

import pytest

from harness import Reader, Record, unique
from harness.segments import plant


@pytest.fixture
def fetcher():
    return "librdkafka"


def test_well_compressed_records_wait_in_bounded_memory(read, kafka):
    topic = kafka.topic(partitions=2)
    count, value = 10_000, b"x" * 50_000
    records = (Record(value, partition=n % 2) for n in range(count))
    topic.produce(*records, compression_type="zstd")
    running = read.start(topic, "--follow", "--offset", 0, "-f", r"%o\n")
    assert running.count_lines(count) == count
    assert running.peak_memory() < 200 << 20
    assert running.interrupt().stats["matched"] == count


def test_records_keep_their_order_while_fetches_are_retuned(read, kafka):
    topic = kafka.topic(*(b"%d" % n for n in range(200_000)))
    assert read(topic, "--output", "value").lines == [str(n) for n in range(200_000)]


def test_properties_cannot_change_what_a_read_does(sluice, kafka):
    topic, group = kafka.topic("a"), unique("g")
    topic.transact("b")
    properties = [
        f"group.id={group}",
        "enable.auto.commit=true",
        "enable.partition.eof=false",
        "auto.offset.reset=latest",
        "allow.auto.create.topics=true",
        "message.max.bytes=100000000",
        "debug=all",
    ]
    flags = [word for line in properties for word in ("-X", line)]
    read = Reader(sluice, "librdkafka", kafka.address)
    result = read(topic, *flags)
    assert (result.values, result.ending) == (["a", "b"], (0, "end"))
    assert result.stderr.count("\n") == 1
    assert read(f"{topic}-absent", *flags).status == 2
    assert f"{topic}-absent" not in kafka.topic_names()
    assert group not in kafka.group_names()


def test_an_old_record_is_never_misread_as_a_tombstone(read, kafka):
    body = struct.pack(">bbqi1si3s", 1, 0, 1_760_000_000_000, 1, b"k", 3, b"oak")
    topic = plant(kafka, struct.pack(">qiI", 0, len(body) + 4, zlib.crc32(body)) + body)
    assert "old record format" in read(topic, "--contains", "oak").error
    assert read(kafka.topic(Record(None))).values == [None]
