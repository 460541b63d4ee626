"""Slow, dead and damaged: a read goes on, or says what it missed."""

import socket

import pytest

from harness import FETCHERS, Reader, Record
from harness.segments import GZIP, batch, damage, gzipped, plant, raw_batch, record
from localkafka import PASSWORD, USER


@pytest.fixture(scope="module")
def needle_last(kafka):
    hay = (Record("hay", partition=p) for p in range(8) for _ in range(5))
    return kafka.topic(*hay, Record("needle", partition=7), partitions=8)


def test_a_slow_fetch_is_not_the_end(read, relay, needle_last):
    relay.delay(b"needle", seconds=3)
    slow = read.at(relay.address)
    hurried = slow.start(needle_last, "--contains", "needle", "--max-time", "1s")
    patient = slow(needle_last, "--contains", "needle")
    assert (patient.by_partition, patient.ending) == ({7: [5]}, (0, "end"))
    assert hurried.finish().ending == (3, "time-ceiling")


@pytest.mark.usefixtures("hurried")
def test_a_dead_or_silent_broker_is_named(sluice, dead_address):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        addresses = [dead_address, f"127.0.0.1:{silent.getsockname()[1]}"]
        runs = [
            (address, Reader(sluice, fetcher, address).start("orders", "--contains", "zq551"))
            for address in addresses
            for fetcher in FETCHERS
        ]
        for address, running in runs:
            error = running.finish(timeout=15).error
            assert address in error
            assert "zq551" not in error


def test_a_dead_broker_in_the_list_is_passed_over(read, kafka, dead_address):
    assert read.at(f"{dead_address},{kafka.address}")(kafka.topic("a")).values == ["a"]


@pytest.mark.alone
def test_a_broker_that_dies_in_mid_read(read, kafka, relay):
    topic = kafka.topic().fill_segments(4, 10)
    relay.hold_fetches(after=1)
    running = read.at(relay.address).start(topic, "--broker-timeout", "4s")
    relay.wait_until_holding()
    relay.close()
    cut = running.finish()
    assert cut.ending == (2, "error")
    assert cut.stats["error"]
    assert cut.offsets + read(topic, "--cursor", cut.stats["cursor"]).offsets == list(range(40))


@pytest.mark.alone
def test_a_log_that_shrinks_under_a_read(read, kafka, relay):
    topic = kafka.topic(*["oak"] * 777)
    relay.misreport_end(777, 800)
    result = read.at(relay.address)(topic, "--broker-timeout", "4s")
    assert (result.offsets, result.ending) == (list(range(777)), (2, "error"))
    assert "truncated" in result.stats["error"]


def test_a_denied_topic_is_not_an_empty_one(read, secure_kafka):
    allowed, denied = secure_kafka.topic("oak"), secure_kafka.topic("oak")
    secure_kafka.deny(denied)
    login = {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": USER,
        "sasl.password": PASSWORD,
    }
    flags = [word for setting in login.items() for word in ("-X", "=".join(setting))]
    as_user = read.at(secure_kafka.listener("SASL_PLAINTEXT"))
    assert as_user(allowed, "--contains", "oak", *flags).values == ["oak"]
    error = as_user(denied, "--contains", "oak", *flags).error
    assert denied.name in error
    assert any(word in error.lower() for word in ("authoriz", "denied", "not allowed"))


@pytest.mark.parametrize("start", [30, 60], ids=["part of the range", "all of the range"])
def test_retention_under_a_read_is_reported(read, kafka, relay, start):
    topic = kafka.topic().fill_segments(6, 10)
    relay.hold_fetches(after=1)
    running = read.at(relay.address).start(topic)
    relay.wait_until_holding()
    topic.delete_before(start)
    relay.release()
    result = running.finish()

    (lost,) = result.stats["lost"]
    assert (lost["topic"], lost["partition"]) == (topic.name, 0)
    assert result.offsets == [*range(start - lost["offsets"]), *range(start, 60)]
    assert result.stats["warnings"]


def test_a_log_that_starts_late_has_lost_nothing(read, kafka):
    topic = kafka.topic(*"abcde")
    topic.delete_before(3)
    result = read(topic)
    assert (result.values, result.stats["lost"]) == (["d", "e"], [])
    assert read(topic, "--recent", 5).values == ["e", "d"]


@pytest.mark.parametrize("recreated", [False, True], ids=["deleted", "recreated"])
@pytest.mark.alone
def test_a_topic_that_goes_in_mid_read(read, kafka, relay, recreated):
    topic = kafka.topic().fill_segments(4, 10)
    relay.hold_fetches(after=1)
    running = read.at(relay.address).start(topic, "--broker-timeout", "2s")
    relay.wait_until_holding()
    topic.delete()
    if recreated:
        topic.create()
        topic.produce(*["impostor"] * 50)
    relay.release()
    result = running.finish()
    assert topic.name in result.error
    assert "impostor" not in result.values
    assert (topic.name in kafka.topic_names()) == recreated


@pytest.fixture(scope="module")
def bit_rot(kafka):
    topic = kafka.topic("good 0", "good 1")
    topic.produce("rotten zq551")
    topic.produce("good 3")
    damage(topic, b"rotten")
    return topic


def test_a_corrupt_batch_ends_the_read_at_its_place(read, bit_rot):
    result = read(bit_rot, "--contains", "good")
    assert (result.values, result.ending) == (["good 0", "good 1"], (2, "error"))
    error = result.stats["error"]
    assert bit_rot.name in error
    assert "partition 0" in error
    assert "offset 2" in error
    assert "zq551" not in result.stderr
    assert read(bit_rot, "--cursor", result.stats["cursor"]).ending == (2, "error")


def test_a_corrupt_batch_is_never_taken_for_no_match(read, bit_rot):
    assert read(bit_rot, "--contains", "absent").ending == (2, "error")
    assert read(bit_rot, "--count").ending == (2, "error")


def test_a_corrupt_batch_outside_the_read_does_not_matter(read, bit_rot):
    assert read(bit_rot, "--limit", 2).ending == (0, "limit")
    assert read(bit_rot, "--to-offset", 1).ending == (0, "end")
    assert read(bit_rot, "--offset", 3).values == ["good 3"]


def test_newest_first_meets_a_corrupt_batch_at_its_place(read, bit_rot):
    assert read(bit_rot, "--newest", "--limit", 1).ending == (0, "limit")
    result = read(bit_rot, "--newest")
    assert (result.values, result.ending) == (["good 3"], (2, "error"))


@pytest.mark.parametrize("order", [[], ["--newest"]], ids=["forward", "newest"])
def test_one_flag_passes_a_corrupt_batch(read, kafka, order):
    rotten = batch(1, [b"bad 1", b"bad 2", b"bad 3"])
    topic = plant(kafka, batch(0, [b"good 0"]) + rotten + batch(4, [b"good 4"]))
    damage(topic, b"bad 2")
    first = read(topic, *order)
    place = "{topic}:{partition}:{offset}".format(**first.stats["failedAt"])
    rest = read(topic, "--cursor", first.stats["cursor"], "--pass", place)
    assert (sorted(first.values + rest.values), rest.ending) == (["good 0", "good 4"], (0, "end"))
    assert rest.stats["passed"] == [
        {"topic": topic.name, "partition": 0, "offset": 1, "lastOffset": 3}
    ]


MALFORMED = {
    "not gzip": raw_batch(1, b"no gzip stream at all", count=1, span=1, codec=GZIP),
    "gzip cut short": raw_batch(1, gzipped(record(0, b"abc"))[:-12], count=1, span=1, codec=GZIP),
    "record cut short": raw_batch(1, record(0, b"a long enough value")[:-5], count=1, span=1),
}


@pytest.mark.parametrize("kind", MALFORMED)
@pytest.mark.alone
def test_a_malformed_batch_with_a_right_checksum(read, kafka, kind):
    topic = plant(kafka, batch(0, [b"before"]) + MALFORMED[kind] + batch(2, [b"after"]))
    result = read(topic, "--broker-timeout", "2s", timeout=20)
    assert (result.values, result.ending) == (["before"], (2, "error"))


@pytest.fixture(scope="module")
def oversized(kafka):
    huge = raw_batch(1, gzipped(record(0, bytes(257 << 20))), count=1, span=1, codec=GZIP)
    return plant(kafka, batch(0, [b"before"]) + huge)


def test_a_batch_past_the_size_limit_is_refused(read, oversized):
    result = read(oversized, "--contains", "before")
    assert (result.values, result.ending) == (["before"], (2, "error"))
    assert "256 MiB" in result.stats["error"]
