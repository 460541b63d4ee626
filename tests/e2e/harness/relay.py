"""A loopback relay in front of a cluster, to stage what a broker will not do on request."""

import contextlib
import functools
import socket
import struct
import threading
import time

from harness import wire
from harness.waiting import wait_until

FETCH, METADATA = 1, 3
LEADER_NOT_AVAILABLE = 5


class Relay:
    """Forwards whole frames, with the brokers' addresses in answers replaced by its own."""

    def __init__(self, kafka):
        self.fetches = 0
        self._held = 0
        self._free_fetches = None
        self._released = threading.Event()
        self._delays = {}
        self._false_ends = {}
        self._fenced = False
        self._fenced_answers = 0
        self._lock = threading.Lock()
        self._sockets = []
        self._ports = {}
        for node in kafka.nodes.values():
            listener = socket.create_server(("127.0.0.1", 0))
            self._sockets.append(listener)
            port = int(node.address().rpartition(":")[2])
            self._ports[port] = listener.getsockname()[1]
            spawn(self._accept, listener, port)
        self.address = ",".join(f"127.0.0.1:{port}" for port in self._ports.values())

    @property
    def connections(self):
        """How many it has taken."""
        return len(self._sockets) - len(self._ports)

    def hold_fetches(self, after):
        """Let this many Fetch requests through, and keep the rest back until `release`."""
        self._free_fetches = after

    def wait_until_holding(self):
        wait_until(lambda: self._held, "a fetch to hold back")

    def wait_for_a_fetch(self):
        """By then a read has settled its range."""
        wait_until(lambda: self.fetches, "a fetch")

    def release(self):
        self._released.set()

    def delay(self, text, seconds):
        """Hold up each answer that has these bytes in it."""
        self._delays[text] = seconds

    def misreport_end(self, real, false):
        """Until the first fetch, make a partition look as it did before a truncation."""
        self._false_ends[real.to_bytes(8)] = false.to_bytes(8)

    def fence(self, seconds):
        """For at least this long, list no broker and hang up, as a broker that is stopping does."""
        self._fenced, before = True, self._fenced_answers
        wait_until(lambda: self._fenced_answers > before, "a request for metadata")
        time.sleep(seconds)
        self._fenced = False

    def drop_connections(self):
        """Cut the connections that are open, and go on taking new ones."""
        for each in self._sockets[len(self._ports) :]:
            disconnect(each)

    def close(self):
        """Drop every connection and refuse new ones, as a dead cluster does."""
        for each in list(self._sockets):
            disconnect(each)
        self.release()

    def _accept(self, listener, port):
        with listener, contextlib.suppress(OSError):
            while True:
                spawn(self._serve, listener.accept()[0], port)

    def _serve(self, client, port):
        with (
            client,
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", port)) as broker,
        ):
            for side in (client, broker):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets.append(client)
            # The version of each Metadata request that awaits its answer, by correlation id.
            asked = {}
            answers = spawn(
                forward, broker, client, functools.partial(self._on_answer, client, asked)
            )
            forward(client, broker, functools.partial(self._on_request, asked))
            answers.join()

    def _on_request(self, asked, frame):
        if int.from_bytes(frame[:2]) == METADATA:
            asked[frame[4:8]] = int.from_bytes(frame[2:4])
        if int.from_bytes(frame[:2]) == FETCH:
            with self._lock:
                self.fetches += 1
                hold = self._free_fetches is not None and self.fetches > self._free_fetches
                self._held += hold
            if hold:
                self._released.wait()
        return frame

    def _on_answer(self, client, asked, frame):
        if (version := asked.pop(frame[:4], None)) is not None and self._fenced:
            self._fenced_answers += 1
            # Corked, the answer and the end of the connection arrive together.
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)
            client.sendall(without_brokers(frame, version))
            raise ConnectionAbortedError
        for text, seconds in self._delays.items():
            if text in frame:
                time.sleep(seconds)
        for real, false in self._false_ends.items():
            frame = frame if self.fetches else frame.replace(real, false)
        # In every version of every answer, a broker's port follows its host.
        for real, own in self._ports.items():
            frame = frame.replace(b"127.0.0.1" + real.to_bytes(4), b"127.0.0.1" + own.to_bytes(4))
        return frame


def without_brokers(frame, version):
    correlation_id, body = wire.parse_response("Metadata", version, frame)
    for topic in body["topics"]:
        for partition in topic["partitions"]:
            partition |= {"error_code": LEADER_NOT_AVAILABLE, "leader_id": -1}
    body |= {"brokers": [], "controller_id": -1}
    return wire.response_frame("Metadata", version, body, correlation_id)


def spawn(target, *args):
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread


def forward(source, target, change):
    with contextlib.suppress(OSError, struct.error), source.makefile("rb") as frames:
        while True:
            (size,) = struct.unpack(">I", frames.read(4))
            frame = frames.read(size)
            if len(frame) < size:
                break
            target.sendall(wire.framed(change(frame)))
    disconnect(source)
    disconnect(target)


def disconnect(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
