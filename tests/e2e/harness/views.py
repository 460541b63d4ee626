"""What the tests of the `view` filter share. A module takes fixtures as in limits.py."""

import pytest

from harness import batches, wait_until, wire

CORRUPT_MESSAGE, TOPIC_AUTHORIZATION_FAILED, KAFKA_STORAGE_ERROR = 2, 29, 56
ROLES = {
    "support": [{"allow": ["messages.read"]}],
    "trusted": [{"allow": ["messages.read", "messages.read.unmasked"]}],
}


def view(**settings):
    return {"type": "view", "topics": ["*"]} | settings


class Client(wire.Wire):
    """Reads partition 0. The same connection serves for as long as the proxy keeps it."""

    def answer(self, topic, offset=0):
        (answered,) = self.call("Fetch", 12, **wire.fetch(topic, offset))["responses"]
        return answered["partitions"][0]

    def read(self, topic, offset=0):
        """The error that ended it or 0, the offset that it got to, and {offset: Record}."""
        found = {}
        while not (answer := self.answer(topic, offset))["error_code"]:
            assert answer["records"], f"nothing moves the consumer on from offset {offset}"
            start = offset
            for batch in map(batches.parsed, batches.split(answer["records"])):
                if not batch.attributes & batches.CONTROL:
                    found |= {n: record for n, record in batch.records.items() if n >= start}
                offset = batch.base_offset + batch.last_offset_delta + 1
            if offset >= answer["high_watermark"]:
                break
        return answer["error_code"], offset, found

    def outcome(self, topic, offset=0):
        """The same, with only the records' offsets."""
        error, reached, found = self.read(topic, offset)
        return error, reached, list(found)

    def offsets(self, topic, offset=0):
        """Of a read that has to reach the end."""
        error, _, found = self.read(topic, offset)
        assert error == 0
        return list(found)

    def recovered(self, topic, offset=0):
        """The same, once the proxy no longer asks it to retry."""
        error = KAFKA_STORAGE_ERROR
        wait_until(lambda: self.read(topic, offset)[0] != error, "the view to recover")
        return self.offsets(topic, offset)


@pytest.fixture
def viewing(proxy, kafka):
    """`viewing(*filters)` starts a proxy that has them, and a `.client` that is connected to it."""
    clients = []

    def start(*filters, brokers=kafka.address, registry=None, masks=None, serdes=None, **listener):
        cluster = {"registry": {"url": registry.url}} if registry else {}
        running = proxy(
            brokers,
            listener={"filters": list(filters), "node_ids": [1]} | listener,
            cluster=cluster | ({"serdes": serdes} if serdes else {}),
            roles=ROLES,
            **({"masks": masks} if masks else {}),
        )
        clients.append(Client(running.address))
        running.client = clients[-1]
        return running

    yield start
    for client in clients:
        client.close()


def change(running, *filters):
    """Whether the proxy took them."""
    running.listener["filters"] = list(filters)
    return running.reload()


def events(running, name="view"):
    """The filter's counters that are not zero."""
    counts = {
        event: running.metric("sluice_proxy_filter_events_total", filter=name, event=event)
        for event in ("kept", "replaced", "hidden", "would_hide", "failed")
    }
    return {event: count for event, count in counts.items() if count}


@pytest.fixture(scope="module")
def woods(kafka):
    return kafka.topic().produce_batch("oak", "elm", "oak bark", "ash bark", "fir")
