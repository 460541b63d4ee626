"""The proxy's `view` filter, when a record, a script's worker or the registry gives it trouble."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from confluent_kafka.schema_registry import header_schema_id_serializer

from harness import views, wait_until
from harness.registry import AvroPeer, JsonPeer, ProtobufPeer, pallet
from harness.views import (
    CORRUPT_MESSAGE,
    KAFKA_STORAGE_ERROR,
    Client,
    change,
    events,
    view,
)
from localregistry import Fault

viewing, woods = views.viewing, views.woods

# Records that cannot be judged

HARD = "a" * 100 + "!canary"
THROWS = 'if (value.length > 50) throw new Error(value); return value == "oak"'
GREEDY = 'for (const a = []; value.length > 50; ) a.push(value.repeat(9999)); return value == "oak"'
ENDLESS = 'while (value.length > 50); return value == "oak"'


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"script": THROWS}, "the script threw"),
        ({"script": ENDLESS}, "the script ran (past its instruction budget|for more than)"),
        ({"script": GREEDY}, "memory"),
        ({"regex": "^(a+)+$|oak"}, "the regular expression .* was stopped"),
        (
            {"script": 'return value != "elm"', "where": "value matches ^(a+)+$|oak|elm"},
            "condition 1",
        ),
    ],
    ids=["throws", "endless", "memory", "regex", "condition before a script"],
)
def test_a_record_that_cannot_be_judged_is_an_error_and_no_gap(viewing, kafka, settings, cause):
    topic = kafka.topic("oak").produce_batch("oak", "elm", HARD, "oak", "elm")
    running = viewing(view(**settings))
    assert running.client.outcome(topic) == (CORRUPT_MESSAGE, 3, [0, 1])
    running.wait_for_log(f"{topic}, partition 0, offset 3: .*{cause}")
    assert running.client.outcome(topic, 4) == (0, 6, [4])
    assert events(running)["failed"] == 2
    assert "canary" not in running.log


@pytest.mark.parametrize(
    "settings", [{"where": "$.id > 0"}, {"contains": "oak"}, {"script": "return value.id > 0"}]
)
@pytest.mark.parametrize("make_peer", [AvroPeer, ProtobufPeer, JsonPeer])
def test_a_record_that_cannot_be_decoded_is_no_gap(viewing, kafka, registry, make_peer, settings):
    topic = kafka.topic()
    good = make_peer(registry).record(topic, pallet(1) | {"tags": ["oak"]}).value
    unknown = b"\0\0\1\0\0\2\xff"
    topic.produce_batch(good, "plain text", good[:6] + b"\xff", unknown, good)
    running = viewing(view(**settings), registry=registry)
    assert running.client.outcome(topic) == (CORRUPT_MESSAGE, 2, [0])
    assert running.client.outcome(topic, 3) == (CORRUPT_MESSAGE, 3, [])
    running.wait_for_log("offset 2: the view cannot decode it")
    assert change(running, view(**settings, undecodable="text"))
    assert running.client.outcome(topic) == (0, 5, [0, 4])


def test_a_framed_value_is_decoded_whatever_the_subjects(viewing, kafka, registry):
    peer = AvroPeer(registry)
    topic = kafka.topic('{"id":1}', "{}", *(peer.record("another", pallet(n)) for n in (1, 2)))
    running = viewing(view(where="$.id > 0 and $.id < 2"), registry=registry)
    assert running.client.outcome(topic) == (0, 4, [0, 2])


@pytest.mark.parametrize("value", [b"\0\0\0\0\1\2", b"\x1f\x8b\x08\0"], ids=["framed", "gzip"])
def test_values_that_want_a_serde_are_not_all_hidden(viewing, kafka, value):
    topic = kafka.topic('{"id":1}', "{}", value)
    running = viewing(view(where="$.id = 1"))
    assert running.client.outcome(topic) == (CORRUPT_MESSAGE, 2, [0])
    running.wait_for_log("offset 2: its value is binary")
    assert change(running, view(where="key exists"))
    assert running.client.outcome(topic)[:2] == (0, 3)


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_a_batch_full_of_such_records_does_not_cost_the_connection(viewing, kafka, mode):
    """To wait for each of them to fail would take far longer than `filter_timeout`."""
    topic = kafka.topic().produce_batch(*[HARD] * 3000, "oak")
    script = "if (value.length > 50) for (let n = 0; n < 1e6; ) n++;" + THROWS
    client = viewing(view(script=script, mode=mode)).client
    assert client.outcome(topic, 3000) == (0, 3001, [3000])
    from_start = (0, 3001, list(range(3001))) if mode == "observe" else (CORRUPT_MESSAGE, 0, [])
    assert client.outcome(topic) == from_start


# Scripts' workers


def workers_of(running):
    """The ids of the proxy's child processes."""
    found = set()
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{running.running.process.pid}\n" in status.read_text():
                found.add(int(status.parent.name))
        except OSError:
            continue
    return found


def test_workers_outlive_connections_and_end_with_their_view(viewing, woods):
    running = viewing(view(script='return value.includes("oak")'))
    with Client(running.address) as first:
        assert first.offsets(woods) == [0, 2]
    workers = workers_of(running)
    assert len(workers) == 1
    for _ in range(4):
        with Client(running.address) as later:
            assert later.offsets(woods) == [0, 2]
    assert workers_of(running) == workers

    # More often than a process admits reads with a script.
    for word, shown in [("elm", [1]), ("bark", [2, 3])] * 3:
        assert change(running, view(script=f'return value.includes("{word}")'))
        assert running.client.offsets(woods) == shown
    wait_until(lambda: len(workers_of(running)) == 1, "the old workers to end")
    assert change(running, view(contains="fir"))
    wait_until(lambda: not workers_of(running), "the last worker to end")


def test_a_worker_that_dies_costs_a_retry_and_no_record(viewing, woods):
    running = viewing(view(script='return value.includes("oak")'))
    assert running.client.offsets(woods) == [0, 2]
    (worker,) = workers_of(running)
    os.kill(worker, signal.SIGKILL)
    assert running.client.outcome(woods) == (KAFKA_STORAGE_ERROR, 0, [])
    assert running.client.offsets(woods) == [0, 2]


def test_a_scripts_worker_outlives_the_thread_that_started_it(viewing, kafka):
    topic = kafka.topic('{"n":1}', '{"n":2}')
    running = viewing(view(script="return value.n == 2"))
    tasks = Path(f"/proc/{running.running.process.pid}/task")
    with Client(running.address) as client:
        assert client.offsets(topic) == [1]
        busy = len(list(tasks.iterdir()))
        wait_until(lambda: len(list(tasks.iterdir())) < busy, "idle threads to end")
        assert workers_of(running)
        assert client.offsets(topic) == [1]
    assert "died" not in running.log


def test_many_clients_share_a_script_through_reloads(viewing, kafka):
    topic = kafka.topic().produce_batch(*[json.dumps({"n": n}) for n in range(200)])
    scripts = {step: view(script=f"return value.n % {step} == 0") for step in (2, 3)}
    running, reloads = viewing(scripts[2]), [3, 2, 3, 2]

    def keep_reading():
        with Client(running.address) as client:
            while True:
                last = not reloads
                error, _, shown = client.outcome(topic)
                if error != KAFKA_STORAGE_ERROR:
                    assert (error, shown) in [(0, list(range(0, 200, step))) for step in scripts]
                    if last:
                        return shown

    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(keep_reading) for _ in range(6)]
        try:
            for step in reloads:
                assert change(running, scripts[step])
        finally:
            reloads.clear()
        assert [reader.result() for reader in readers] == [list(range(0, 200, 2))] * 6


# The registry


@pytest.mark.parametrize("status", [503, 401])
def test_an_outage_of_the_registry_is_retried_and_hides_nothing(viewing, kafka, registry, status):
    peer, topic = AvroPeer(registry), kafka.topic('{"id": 9}', '{"id": 0}')
    topic.produce(*[peer.record(topic, pallet(number)) for number in range(3)])
    registry.faults.append(Fault(status))
    running = viewing(view(where="$.id > 0"), registry=registry)
    assert running.client.outcome(topic) == (KAFKA_STORAGE_ERROR, 2, [0])
    registry.faults.clear()
    assert running.client.recovered(topic, 2) == [3, 4]

    registry.close()
    assert running.client.offsets(topic) == [0, 3, 4]


def test_text_needs_no_registry(viewing, woods, registry):
    registry.faults.append(Fault(503))
    assert viewing(view(contains="oak"), registry=registry).client.offsets(woods) == [0, 2]
    assert not registry.requests


@pytest.mark.parametrize("in_header", [False, True])
@pytest.mark.parametrize("first", [b"text", b"\0\x7f\0\0\0binary"])
def test_a_subject_that_is_registered_later_is_used_at_once(
    viewing, kafka, registry, first, in_header
):
    conf = {"schema_id_serializer": header_schema_id_serializer} if in_header else {}
    peer, topic = AvroPeer(registry, **conf), kafka.topic(first)
    running = viewing(view(where="$.id = 7"), registry=registry)
    assert running.client.offsets(topic) == []
    topic.produce(*[peer.record(topic, pallet(number)) for number in (6, 7)])
    assert running.client.offsets(topic, 1) == [2]
