"""How the proxy's `validate` filter answers a producer: it rejects, asks to retry or observes."""

import contextlib
import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka import Producer

from harness import Record, batches, segments, validation, wait_until, wire
from harness.batches import CODECS
from harness.registry import JsonPeer, pallet
from harness.validation import (
    CANARY,
    INVALID_RECORD,
    JSON,
    REGISTRY,
    answers,
    batch,
    check,
    compressed,
    connect,
    packed,
    prefixed,
    reasons,
    register_json,
    request,
    send,
    stored,
    stored_batches,
)
from harness.waiting import PATIENCE
from localregistry import Fault, Reference

schemas, front, link = validation.schemas, validation.front, validation.link
new_topic, validating = validation.new_topic, validation.validating

CORRUPT_MESSAGE, NOT_ENOUGH_REPLICAS = 2, 19


def events(running):
    names = ["accepted", "rejected", "would_reject", "failed"]
    counts = {n: running.metric("sluice_proxy_filter_events_total", event=n) for n in names}
    return {name: count for name, count in counts.items() if count}


@pytest.mark.parametrize("version", wire.versions("Produce"))
def test_a_batch_is_rejected_whole_and_the_others_are_written(link, new_topic, version):
    checked, free = new_topic("json", partitions=4), new_topic("free")
    partitions = [batch(b"0"), batch(b"1", CANARY, b"2", CANARY), batch(b"3", b"4"), batch(CANARY)]
    body = request({checked: partitions, free: [batch(b"any")]})
    named = [{"name": str(topic)} for topic in (checked, free)]
    known = link.call("Metadata", 12, topics=named)["topics"]
    ids = {topic["name"]: topic["topic_id"] for topic in known}
    for topic in body["topic_data"]:
        topic["topic_id"] = ids[topic["name"]]

    response = link.call("Produce", version, **body)
    key = "topic_id" if version >= 13 else "name"
    assert [t[key] for t in response["responses"]] == [t[key] for t in body["topic_data"]]
    told = answers(response)
    assert [(each["index"], each["error_code"], each["base_offset"]) for each in told] == [
        (0, 0, 0),
        (1, INVALID_RECORD, -1),
        (2, 0, 0),
        (3, INVALID_RECORD, -1),
        (0, 0, 0),
    ]
    if version >= 8:
        assert [list(reasons(each)) for each in told] == [[], [1, 3], [], [0], []]
        assert told[1]["error_message"].startswith("2 of the batch's 4 records are invalid")
    assert [stored(checked, n) for n in range(4)] == [[b"0"], [], [b"3", b"4"], []]
    assert stored(free) == [b"any"]


def test_a_partition_that_is_named_twice_is_rejected_if_either_batch_is(link, new_topic):
    topic = new_topic("json")
    for pair in ([batch(b"1"), batch(CANARY)], [batch(CANARY), batch(b"1")]):
        body = request({topic: pair})
        body["topic_data"][0]["partition_data"][1]["index"] = 0
        (answer,) = answers(link.call("Produce", 12, **body))
        assert list(reasons(answer)) == [0]
    assert stored(topic) == []


def test_a_rejection_lists_a_thousand_records_at_most(link, new_topic):
    answer = send(link, new_topic("json"), batch(*[b"x"] * 1500))
    assert list(reasons(answer)) == list(range(1000))
    assert answer["error_message"].startswith("1500 of the batch's 1500 records")


@contextlib.contextmanager
def producing(running, topic, values, **settings):
    """Sends them with librdkafka. Afterwards the list has the error code of each, or 0."""
    usual = {"bootstrap.servers": running.address, "linger.ms": 1000, "retry.backoff.max.ms": 100}
    producer, codes = Producer(usual | settings), []
    producer.list_topics(str(topic), PATIENCE)
    for value in values:
        producer.produce(
            str(topic),
            value,
            partition=0,
            on_delivery=lambda e, _: codes.append(e.code() if e else 0),
        )
    yield codes
    assert producer.flush(PATIENCE) == 0


@pytest.mark.parametrize("codec", CODECS)
def test_every_codec(front, link, new_topic, codec):
    topic, good = new_topic("json"), json.dumps("pallet " * 50).encode()
    assert list(reasons(send(link, topic, batch(good, CANARY, good, codec=codec)))) == [1]
    assert reasons(send(link, topic, batch(good, good, codec=codec))) == {}

    settings = {"compression.type": codec, "batch.num.messages": 2}
    with producing(front, topic, [good, CANARY, good, good], **settings) as codes:
        pass
    assert codes == [INVALID_RECORD, INVALID_RECORD, 0, 0]
    assert [each.codec for each in stored_batches(topic)] == [codec] * 2
    assert stored(topic) == [good] * 4


def test_corrupt_batches(link, new_topic):
    topic, good, two = new_topic("json"), batch(b"1", b"2"), packed([b"1", CANARY])

    def around(payload, count=2, codec=0):
        return segments.raw_batch(0, payload, count=count, span=count, codec=codec)

    assert send(link, topic, good.replace(b"\x022", b"\x023"))["error_code"] == CORRUPT_MESSAGE
    malformed = {
        "null": None,
        "empty": b"",
        "a cut header": good[:30],
        "cut records": good[:-1],
        "a second batch": good + batch(CANARY),
        "bytes after it": good + b"canary",
        "a count that hides a record": around(two, count=1),
        "a count of none": around(two, count=0),
        "too high a count": around(packed([b"1"])),
        "a cut record": around(two[:-3]),
        "an unknown codec": around(two, codec=7),
        "a control batch": around(packed([b"1", b"2"]), codec=batches.CONTROL),
        "an old format": segments.old_message(0, b"canary"),
        "an old compressed set": segments.old_gzip_set(0, [b"1", b"canary"]),
    }
    for number, codec in enumerate(CODECS[1:], 1):
        malformed[f"not {codec}"] = around(two, codec=number)
        malformed[f"cut {codec}"] = around(compressed(codec, two)[:-12], codec=number)
        both = compressed(codec, packed([b"1"])) + compressed(codec, two)
        malformed[f"two streams of {codec}"] = around(both, count=1, codec=number)
    codes = {name: send(link, topic, data)["error_code"] for name, data in malformed.items()}
    assert codes == dict.fromkeys(malformed, INVALID_RECORD)
    assert stored(topic) == []
    check(link, topic, [b"1"])


def test_pipelined_requests_keep_their_order(link, new_topic, schemas):
    slow, quick = new_topic("registered"), new_topic("json")
    own = register_json(schemas, f"{slow}-value", "integer")
    schemas.faults.append(Fault(delay=0.2, path=str(slow), times=1))
    plan = [([slow, quick][n % 2], n % 3 != 1, str(n).encode()) for n in range(60)]
    plan = [(t, valid, prefixed(own, data) if t is slow else data) for t, valid, data in plan]
    frames = b""
    for topic, valid, value in plan:
        frames += link.prepare(
            "Produce", 12, **request({topic: [batch(value + b"x" * (not valid))]})
        )
        frames += link.prepare("ApiVersions", 0)
    link.send_bytes(frames)
    for _, valid, _ in plan:
        assert list(reasons(*answers(link.receive()))) == ([] if valid else [0])
        assert link.receive()["error_code"] == 0
    for topic in (slow, quick):
        assert stored(topic) == [value for its, valid, value in plan if valid and its is topic]


def test_connections_share_a_subject_that_grows(front, new_topic, schemas):
    topic = new_topic("registered")

    def write(first):
        values = []
        with connect(front) as connection:
            for n in range(first, first + 5):
                own = schemas.register(f"{topic}-value", json.dumps({"const": n}), "JSON")
                values.append(prefixed(own, str(n).encode()))
                mixed = batch(values[-1], prefixed(own, b"-1"))
                assert list(reasons(send(connection, topic, mixed))) == [1]
                assert reasons(send(connection, topic, batch(values[-1]))) == {}
        return values

    with ThreadPoolExecutor() as pool:
        written = [value for values in pool.map(write, range(0, 20, 5)) for value in values]
    assert sorted(stored(topic)) == sorted(written)


@pytest.mark.parametrize("beside", [[], [b"2"]], ids=["alone", "beside a valid batch"])
def test_with_acks_0_a_rejection_closes_the_connection(validating, kafka, beside):
    # The second filter still holds the first request when the first rejects the next.
    running, topic = validating(JSON, JSON), kafka.topic(partitions=2)
    many = [b"1"] * 5000
    requests = [[batch(*many)], [batch(b"1", CANARY), *map(batch, beside)], [batch(b"3")]]
    with connect(running) as connection:
        frames = [
            connection.prepare("Produce", 12, **request({topic: r}, acks=0)) for r in requests
        ]
        connection.send_bytes(b"".join(frames))
        assert connection.is_closed()
    wait_until(lambda: topic.end_offsets() == [len(many), len(beside)], "the valid batches")
    running.wait_for_log(f"rejected a batch for {topic}, partition 0: .*not valid JSON")
    running.wait_for_log("closed: the filter validate says: .*acks=0")
    assert CANARY not in running.log


@pytest.mark.parametrize(
    "fault",
    [Fault(503), Fault(401), Fault(hang_up=True), Fault(200, "<html>"), Fault(500, path="unit")],
    ids=["503", "401", "hanging up", "no registry", "a reference"],
)
def test_a_registry_in_trouble_gives_an_error_to_retry(validating, kafka, registry, fault):
    topic, known = kafka.topic(), kafka.topic()
    seen = prefixed(register_json(registry, f"{known}-value", "integer"), b"1")
    fresh = JsonPeer(registry).record(topic, pallet(7)).value
    running = validating(REGISTRY, registry=registry)
    with connect(running) as connection:
        check(connection, known, [seen])
        registry.faults.append(fault)
        answer = send(connection, topic, batch(fresh))
        assert (answer["error_code"], answer["record_errors"]) == (NOT_ENOUGH_REPLICAS, [])
        assert "registry" in answer["error_message"]
        check(connection, known, [seen], [(seen + b"x", "not valid JSON")])
    assert stored(topic) == []
    assert events(running)["failed"] == 1


@pytest.mark.parametrize("idempotent", [False, True])
def test_a_write_lands_once_when_the_registry_is_back(validating, kafka, registry, idempotent):
    topic = kafka.topic()
    own = register_json(registry, f"{topic}-value", "integer")
    values = [prefixed(own, str(n).encode()) for n in range(20)]
    running = validating(REGISTRY, registry=registry)
    registry.faults.append(Fault(503))
    settings = {"enable.idempotence": idempotent, "batch.num.messages": 2}
    with producing(running, topic, values, **settings) as codes:
        wait_until(lambda: events(running).get("failed", 0) > 10, "batches to be sent again")
        assert stored(topic) == []
        registry.faults.clear()
    assert codes == [0] * 20
    assert (stored(topic) if idempotent else sorted(stored(topic), key=values.index)) == values


def test_a_reference_that_is_gone_holds_up_no_other_topic(validating, kafka, registry):
    broken, sound = kafka.topic(), kafka.topic()
    lost = registry.register(
        f"{broken}-value", '{"$ref": "gone"}', "JSON", [Reference("gone", "gone")]
    )
    own = register_json(registry, f"{sound}-value", "integer")
    with connect(validating(REGISTRY, registry=registry)) as connection:
        check(connection, broken, [], [(prefixed(lost, b"1"), "gone")])
        check(connection, sound, [prefixed(own, b"1")])
        register_json(registry, "gone", "integer")
        check(connection, broken, [prefixed(lost, b"1")])


def test_observing_counts_and_changes_nothing(validating, kafka, registry):
    topic, unlisted = kafka.topic(), kafka.topic()
    own = register_json(registry, f"{topic}-value", "integer")
    running = validating(REGISTRY | {"mode": "observe"}, registry=registry)
    with connect(running) as connection:
        check(connection, topic, [prefixed(own, b"1"), b"canary", prefixed(own, b"[]"), None])
        assert events(running) == {"accepted": 2, "would_reject": 2}
        registry.faults.append(Fault(503))
        check(connection, unlisted, [prefixed(own, b"1")])
    assert events(running) == {"accepted": 2, "would_reject": 2, "failed": 1}
    assert CANARY not in running.log


@pytest.mark.parametrize("in_header", [False, True], ids=["prefix", "header"])
def test_observing_does_not_ask_the_registry_about_every_batch(
    validating, kafka, registry, in_header
):
    topic, stranger = kafka.topic(), register_json(registry, "other", "integer")
    header = ("__value_schema_id", b"\1" + uuid.UUID(registry.guid(stranger)).bytes)
    record = Record(b"1", headers=[header]) if in_header else prefixed(stranger, b"1")
    running = validating(REGISTRY | {"mode": "observe"}, registry=registry)
    with connect(running) as connection:
        for _ in range(100):
            assert reasons(send(connection, topic, batch(record))) == {}
        assert events(running) == {"would_reject": 100}
        assert len(registry.asked("/versions")) < 50

        def accepted():
            send(connection, topic, batch(record))
            return "accepted" in events(running)

        register_json(registry, f"{topic}-value", "integer")
        wait_until(accepted, "the new version to count")
