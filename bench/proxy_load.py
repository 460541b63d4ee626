"""Load on one address, whatever the broker advertises.

It speaks the versions of Produce and Fetch that today's clients do, whose answers can carry
brokers' addresses. It never looks inside a batch, so it costs little beside what it measures.
"""

import socket
import struct
from dataclasses import dataclass

from measure import BenchError

PATIENCE = 60
# Keys and versions.
PRODUCE, FETCH, API_VERSIONS = (0, 12), (1, 17), (18, 3)
FETCH_BYTES = 1 << 20
NO_TAGS = b"\0"
ONE_ITEM, NO_ITEMS = b"\2", b"\1"
# A batch's offset and length. Its leader's epoch follows, and the broker keeps the rest as it is.
BATCH_START = struct.Struct(">qi")
KEPT_FROM = 16


@dataclass(frozen=True)
class Log:
    """A partition."""

    topic: str
    topic_id: bytes
    partition: int


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def compact(data: bytes) -> bytes:
    return varint(len(data) + 1) + data


def records_in(batch: bytes) -> int:
    return int.from_bytes(batch[57:61])


def check_code(code: int, what: str) -> None:
    if code:
        raise BenchError(f"{what} failed with error {code}")


class Link:
    """A connection with one request at a time. It counts the bytes each way."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        self._socket = socket.create_connection((host, int(port)), PATIENCE)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._answer = bytearray(4)
        self.sent = self.received = 0

    def close(self) -> None:
        self._socket.close()

    def greet(self) -> None:
        self._exchange(self._frame(API_VERSIONS, compact(b"bench") + compact(b"1") + NO_TAGS))
        check_code(int.from_bytes(self._answer[4:6]), "ApiVersions")

    def produce(self, log: Log, batch: bytes, times: int) -> int:
        """Returns the offset of the last copy."""
        name = compact(log.topic.encode())
        body = struct.pack(">bhi", 0, 1, PATIENCE * 1000) + ONE_ITEM + name + ONE_ITEM
        frame = self._frame(
            PRODUCE, body + log.partition.to_bytes(4) + compact(batch) + NO_TAGS * 3
        )
        offset = -1
        for _ in range(times):
            self._exchange(frame)
            code, offset = struct.unpack_from(">hq", self._answer, 11 + len(name))
            check_code(code, "Produce")
        return offset

    def first_batch(self, log: Log) -> bytes:
        start, _ = self._fetch(log, 0)
        _, length = BATCH_START.unpack_from(self._answer, start)
        return bytes(self._answer[start : start + BATCH_START.size + length])

    def consume(self, log: Log, batch: bytes, times: int) -> None:
        """Fails unless the log starts with that many copies of the batch."""
        kept, step, offset = batch[KEPT_FROM:], records_in(batch), 0
        while offset < times * step:
            start, end = self._fetch(log, offset)
            if end - start < len(batch):
                raise BenchError(f"{log.topic} has nothing at offset {offset:,}")
            for at in range(start, end - len(batch) + 1, len(batch)):
                found, _ = BATCH_START.unpack_from(self._answer, at)
                if found != offset or not self._answer.startswith(kept, at + KEPT_FROM):
                    raise BenchError(f"{log.topic} has other records at offset {offset:,}")
                offset += step

    def _fetch(self, log: Log, offset: int) -> tuple[int, int]:
        """Returns where the batches lie in the answer."""
        # No wait, no session, and no epoch to check.
        body = struct.pack(">iiibii", 0, 1, FETCH_BYTES, 0, 0, -1) + ONE_ITEM + log.topic_id
        body += ONE_ITEM + struct.pack(">iiqiqi", log.partition, -1, offset, -1, -1, FETCH_BYTES)
        self._exchange(self._frame(FETCH, body + NO_TAGS * 2 + NO_ITEMS + compact(b"") + NO_TAGS))
        check_code(int.from_bytes(self._answer[9:11]), "Fetch")
        check_code(int.from_bytes(self._answer[37:39]), "Fetch")
        # With no aborted transactions, all that comes before the batches' size has a fixed length.
        at, size = 68, 0
        for shift in range(0, 35, 7):
            size |= (self._answer[at] & 127) << shift
            at += 1
            if self._answer[at - 1] < 128:
                break
        return at, at + size - 1

    @staticmethod
    def _frame(api: tuple[int, int], body: bytes) -> bytes:
        header = struct.pack(">hhih", *api, 1, 5) + b"bench" + NO_TAGS
        return (len(header) + len(body)).to_bytes(4) + header + body

    def _exchange(self, frame: bytes) -> None:
        self._socket.sendall(frame)
        self.sent += len(frame)
        self._receive(4)
        self._receive(int.from_bytes(self._answer[:4]))

    def _receive(self, size: int) -> None:
        if size > len(self._answer):
            self._answer = bytearray(size)
        rest = memoryview(self._answer)[:size]
        while rest:
            if not (count := self._socket.recv_into(rest)):
                raise BenchError("a connection was closed")
            rest = rest[count:]
        self.received += size
