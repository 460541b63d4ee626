"""Brokers that freeze, move partitions or load old segments, staged in front of a real one."""

import threading
import time

import pytest

from harness import FETCHERS, Reader, wire
from harness.limits import no_sooner_than
from harness.relay import Relay
from harness.sluice import HASTE
from harness.waiting import wait_until

UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_TOPIC_ID = 3, 100
WRONG_BLAME = ("version", "Kafka port", "TLS")


class Meddler(Relay):
    """`edits[API](answer, request)` changes each answer. `asked[API]` has the requests."""

    def __init__(self, kafka):
        self.edits, self.asked = {}, {}
        self._thawed = threading.Event()
        self._thawed.set()
        super().__init__(kafka)

    def freeze(self):
        """Go on taking connections, and answer nothing, as a stopped process does."""
        self._thawed.clear()

    def close(self):
        super().close()
        self._thawed.set()

    def _on_request(self, asked, frame):
        api, version = wire.API_NAMES[int.from_bytes(frame[:2])], int.from_bytes(frame[2:4])
        # librdkafka's request for all topics has spare bytes, which `wire` refuses.
        body = None if api == "Metadata" else wire.parse_request(frame)[3]
        self.asked.setdefault(api, []).append(body)
        asked["meddled", frame[4:8]] = api, version, body
        return super()._on_request(asked, frame)

    def _on_answer(self, client, asked, frame):
        self._thawed.wait()
        api, version, request = asked.pop(("meddled", frame[:4]))
        if edit := self.edits.get(api):
            correlation_id, body = wire.parse_response(api, version, frame)
            edit(body, request)
            frame = wire.response_frame(api, version, body, correlation_id)[4:]
        return super()._on_answer(client, asked, frame)


@pytest.fixture
def meddler(kafka):
    meddler = Meddler(kafka)
    yield meddler
    meddler.close()


def partitions(body):
    topics = body.get("responses") or body.get("topics") or []
    return [partition for topic in topics for partition in topic["partitions"]]


def change(times=None, **fields):
    """An edit that sets these fields of each partition, in so many answers or in all."""
    done = []

    def edit(body, _):
        if len(done) != times:
            done.append(body)
            for partition in partitions(body):
                partition |= fields

    return edit


@pytest.fixture(scope="module")
def topic(kafka):
    return kafka.topic("oak", "ash")


@pytest.fixture
def start_both(sluice, meddler, topic):
    """A read on each fetcher, so that their waits overlap."""
    readers = [Reader(sluice, fetcher, meddler.address) for fetcher in FETCHERS]
    return lambda *flags: [reader.start(topic, *flags) for reader in readers]


@pytest.mark.parametrize("api", ["Fetch", "ListOffsets"])
@pytest.mark.parametrize("code", [UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_TOPIC_ID])
def test_a_partition_that_is_moving(sluice, meddler, topic, api, code):
    meddler.edits[api] = change(times=2, error_code=code)
    result = Reader(sluice, "direct", meddler.address)(topic)
    assert (result.values, result.ending) == (["oak", "ash"], (0, "end"))


@pytest.mark.parametrize("version, trusted", [(8, False), (9, True)])
def test_leader_epochs_count_from_metadata_9(sluice, meddler, topic, version, trusted):
    def limit(body, _):
        for each in body["api_keys"]:
            if each["api_key"] == wire.APIS["Metadata"].key:
                each["max_version"] = version

    meddler.edits["ApiVersions"] = limit
    assert Reader(sluice, "direct", meddler.address)(topic).values == ["oak", "ash"]
    asked = meddler.asked["Fetch"] + meddler.asked["ListOffsets"]
    epochs = {each["current_leader_epoch"] for body in asked for each in partitions(body)}
    assert epochs == {0 if trusted else -1}


@pytest.mark.alone
def test_records_that_take_long_to_load(read, meddler, topic):
    """This broker sends them only to a fetch that lets it work for a while."""

    def load(body, request):
        if request["max_wait_ms"] <= 500:
            change(records=b"")(body, request)

    meddler.edits["Fetch"] = load
    result = read.at(meddler.address)(topic, "--broker-timeout", "3s")
    assert (result.values, result.ending) == (["oak", "ash"], (0, "end"))


@pytest.mark.alone
def test_records_that_never_load(meddler, start_both):
    meddler.edits["Fetch"] = change(records=b"")
    with no_sooner_than(4):
        for running in start_both("--broker-timeout", "1s"):
            assert "tiered storage" in running.finish().error


@pytest.mark.usefixtures("hurried")
def test_a_look_up_by_time_may_take_longer_than_others(meddler, start_both):
    stamp = 1_234_567_890_123

    def dawdle(_, request):
        if any(each["timestamp"] == stamp for each in partitions(request)):
            time.sleep(11 / HASTE)

    meddler.edits["ListOffsets"] = dawdle
    for running in start_both("--from", stamp):
        assert running.finish().values == ["oak", "ash"]


@pytest.mark.alone
def test_a_broker_that_freezes_in_mid_read(meddler, start_both):
    meddler.hold_fetches(after=0)
    runs = start_both("--broker-timeout", "3s", "-X", "socket.connection.setup.timeout.ms=1000")
    wait_until(lambda: meddler.fetches >= len(runs), "both reads to fetch")
    meddler.freeze()
    for running in runs:
        error = running.finish().error
        assert "stopped answering" in error
        assert not [word for word in WRONG_BLAME if word in error]
