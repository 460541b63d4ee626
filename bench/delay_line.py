"""A TCP relay that makes a loopback server seem far away.

Each direction of a connection is a delay line: bytes come out half a round trip after they went in,
and others follow without waiting. As in TCP, bytes count against a window until a whole round trip
has passed, and a new connection loses one round trip to its handshake. There is no slow start, no
loss and no limit on bandwidth.
"""

import contextlib
import socket
import threading
import time
from collections.abc import Callable, Iterator
from queue import SimpleQueue

# The most that Linux lets a sender have in flight, unless net.ipv4.tcp_wmem is changed.
WINDOW_BYTES = 4 << 20
PIECES_PER_WINDOW = 32

Address = tuple[str, int]


def sleep_until(moment: float) -> None:
    if (left := moment - time.monotonic()) > 0:
        time.sleep(left)


def spawn(work: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


class Direction:
    """The bytes on their way from one socket to another."""

    def __init__(self, one_way: float, window: int) -> None:
        self._one_way = one_way
        self._window = window
        # Each entry starts with the moment at which it arrives. An empty piece is the stream's end.
        self._pieces: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
        self._acknowledgements: SimpleQueue[tuple[float, int]] = SimpleQueue()

    def take_from(self, source: socket.socket) -> None:
        room, most = self._window, self._window // PIECES_PER_WINDOW
        with contextlib.suppress(OSError):
            while piece := source.recv(most):
                self._pieces.put((time.monotonic() + self._one_way, piece))
                room -= len(piece)
                while room < most:
                    arrival, size = self._acknowledgements.get()
                    sleep_until(arrival)
                    room += size
        self._pieces.put((time.monotonic() + self._one_way, b""))

    def deliver_to(self, sink: socket.socket) -> None:
        """What a closed sink cannot take is still acknowledged, so that `take_from` ends."""
        while True:
            arrival, piece = self._pieces.get()
            sleep_until(arrival)
            if not piece:
                break
            with contextlib.suppress(OSError):
                sink.sendall(piece)
            self._acknowledgements.put((time.monotonic() + self._one_way, len(piece)))
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)


def carry(client: socket.socket, server_address: Address, round_trip: float, window: int) -> None:
    time.sleep(round_trip)
    with client, socket.create_connection(server_address) as server:
        threads = []
        for source, sink in ((client, server), (server, client)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            direction = Direction(round_trip / 2, window)
            threads += [spawn(direction.take_from, source), spawn(direction.deliver_to, sink)]
        for thread in threads:
            thread.join()


@contextlib.contextmanager
def delay_line(
    server: Address, round_trip: float, *, port: int = 0, window: int = WINDOW_BYTES
) -> Iterator[Address]:
    """Relay to `server` from a loopback port, by default any, and give that address."""

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                spawn(carry, listener.accept()[0], server, round_trip, window)

    with socket.create_server(("127.0.0.1", port)) as listener:
        acceptor = spawn(accept)
        try:
            yield listener.getsockname()
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            acceptor.join()
