"""The benchmark's relay. A busy machine only makes it slower, so times have lower bounds alone."""

import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from delay_line import delay_line

ROUND_TRIP = 0.05


@contextmanager
def connection(**options):
    """Both ends of one connection through the relay."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        delay_line(listener.getsockname(), ROUND_TRIP, **options) as address,
        socket.create_connection(address, timeout=60) as client,
        listener.accept()[0] as server,
    ):
        server.settimeout(60)
        yield client, server


def transfer(data, source, sink):
    """Send the data and the end of the stream, and return what arrives."""
    with ThreadPoolExecutor() as pool, sink.makefile("rb") as stream:
        arrived = pool.submit(stream.read)
        source.sendall(data)
        source.shutdown(socket.SHUT_WR)
        return arrived.result()


def test_each_direction_carries_every_byte_and_ends_by_itself():
    data = random.Random(1).randbytes(9_000_000)
    with connection() as (client, server):
        assert transfer(data, client, server) == data
        assert transfer(data[::-1], server, client) == data[::-1]


def test_the_handshake_and_each_exchange_take_a_round_trip():
    started = time.monotonic()
    with connection() as (client, server):
        for _ in range(3):
            client.sendall(b"?")
            server.sendall(server.recv(1))
            assert client.recv(1) == b"?"
    assert time.monotonic() - started >= 4 * ROUND_TRIP


def test_no_more_than_a_window_passes_in_a_round_trip():
    window = 64 << 10
    with connection(window=window) as (client, server):
        started = time.monotonic()
        assert len(transfer(bytes(5 * window), server, client)) == 5 * window
        assert time.monotonic() - started >= 4.5 * ROUND_TRIP
