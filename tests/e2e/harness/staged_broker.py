"""A broker that does what a test tells it to, for faults that a real one cannot stage."""

import contextlib
import socket
import struct
import threading
from dataclasses import dataclass

from harness import wire
from harness.relay import disconnect, spawn
from harness.waiting import wait_until


@dataclass
class Asked:
    """A request as the broker got it."""

    api: str
    version: int
    correlation_id: int
    body: dict
    connection: wire.Wire

    def frame(self, body):
        """An answer to it."""
        return wire.response_frame(self.api, self.version, body, self.correlation_id)


def offer(**ranges):
    """An ApiVersions response with the table's versions, but for `Api=(first, last)`."""
    spans = {api.key: ranges.get(name, api.versions) for name, api in wire.APIS.items()}
    keys = [{"api_key": k, "min_version": a, "max_version": b} for k, (a, b) in spans.items()]
    return {"api_keys": keys}


class StagedBroker:
    """One node on a loopback port.

    `answers[API]` is a body, bytes to send as they are, None for silence, or a function from an
    `Asked` to one of those. An API with no entry gets a body of defaults.
    """

    def __init__(self, node_id=1):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.endpoint = {"node_id": node_id, "host": "127.0.0.1", "port": self.port}
        self.answers = {"ApiVersions": offer(), "Metadata": {"brokers": [self.endpoint]}}
        self._asked = []
        self._connections = []
        self._released = threading.Event()
        spawn(self._accept)

    def asked(self, api):
        return [each for each in self._asked if each.api == api]

    def wait_for(self, api, count=1):
        wait_until(lambda: len(self.asked(api)) >= count, f"{api} to reach the broker")
        return self.asked(api)

    def hold(self, api):
        """A connection that sends this API is neither answered nor read until `release`."""
        self.answers[api] = lambda _: self._released.wait() and {}

    def release(self):
        self._released.set()

    def close(self):
        for each in [self._listener, *self._connections]:
            disconnect(each)
        self.release()

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):
            while True:
                self._connections.append(self._listener.accept()[0])
                spawn(self._serve, self._connections[-1])

    def _serve(self, accepted):
        with accepted, contextlib.suppress(OSError):
            connection = wire.Wire(accepted)
            while payload := connection.receive_frame():
                try:
                    asked = Asked(*wire.parse_request(payload), connection)
                except (AssertionError, LookupError, ValueError, TypeError, struct.error):
                    return  # As a real broker hangs up on what it cannot read.
                self._asked.append(asked)
                answer = self.answers.get(asked.api, {})
                answer = answer(asked) if callable(answer) else answer
                if answer is not None and asked.body.get("acks") != 0:
                    is_raw = isinstance(answer, bytes)
                    connection.send_bytes(answer if is_raw else asked.frame(answer))
