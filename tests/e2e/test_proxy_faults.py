"""Clients and brokers that misbehave, each of which costs the proxy one connection and one line."""

import contextlib
import os
import random
import re
import resource
import signal
import socket
import struct

import pytest

from harness import wait_until, wire
from harness.batches import batch_values
from harness.relay import spawn
from harness.waiting import PATIENCE
from harness.wire import APIS, Wire, framed

MIB = 1 << 20
# A `stall_timeout` that the sound peer does not reach when a busy machine stops it within a frame.
LONGER_THAN_A_PAUSE = "4s"
HEARTBEAT = wire.request_frame("Heartbeat", 4)
BULK = wire.request_frame(
    "Produce", 9, {"topic_data": [{"partition_data": [{"records": bytes(MIB)}]}]}
)


class Scene:
    """A proxy with one event loop, and a bystander's connection that has to last."""

    def __init__(self, front):
        self.front = front
        self.clients = []
        # A `stall_timeout` runs from the moment that a connection is accepted.
        with front.running.suspended():
            self.bystander = self.connect()
            self.bystander.send("ApiVersions", 0)
        self.bystander.receive()

    def connect(self, port=None):
        # Lines are told apart by the client's port. Unless that is bound, a connection to another
        # of the proxy's ports may get it too.
        address = "127.0.0.1", port or self.front.port
        self.clients.append(Wire(socket.create_connection(address, PATIENCE, ("127.0.0.1", 0))))
        return self.clients[-1]

    def lines_about(self, client):
        return [line for line in self.front.log.splitlines() if f"{client.own_address})" in line]

    def expect_line(self, client, reason):
        wait_until(lambda: self.lines_about(client), f"a line about {reason!r}")
        assert self.bystander.call("ApiVersions", 0)["error_code"] == 0
        (line,) = self.lines_about(client)
        assert re.search(rf"connection \d+ \(front, \S+\) closed: .*({reason})", line)

    def expect_end(self, client, reason):
        assert client.is_closed()
        self.expect_line(client, reason)

    def close(self):
        for client in self.clients:
            client.close()
        self.front.close()
        assert not self.lines_about(self.bystander)
        assert all(len(self.lines_about(client)) <= 1 for client in self.clients), self.front.log


@pytest.fixture
def scene(proxy):
    """`scene(brokers, **limits)`."""
    with contextlib.ExitStack() as made:

        def make(brokers, **limits):
            front = proxy(brokers, proxy={"threads": 1, "limits": limits})
            return made.enter_context(contextlib.closing(Scene(front)))

        yield make


def header(key, version):
    return struct.pack(">hhih", key, version, 1, 0)


def flood(connection, frame, count):
    """Sends from another thread, for as long as the other side takes it."""

    def send():
        with contextlib.suppress(OSError):
            for _ in range(count):
                connection.send_bytes(frame)

    return spawn(send)


def status_of(front, path):
    with contextlib.closing(front.connect()) as connection:
        connection.request("GET", path)
        return connection.getresponse().status


def descriptors(front):
    return len(os.listdir(f"/proc/{front.running.process.pid}/fd"))


def address_space(front):
    with open(f"/proc/{front.running.process.pid}/status") as status:
        return int(re.search(r"VmData:\s*(\d+)", status.read())[1]) * 1024


BAD_REQUESTS = {
    "empty": (framed(b""), "too short"),
    "shorter than a header": (framed(b"\0\3\0"), "too short"),
    "negative size": (b"\xff\xff\xff\xfe", "negative size"),
    "just over the limit": ((100 * MIB + 1).to_bytes(4), "max_frame"),
    "largest size": (b"\x7f\xff\xff\xff", "max_frame"),
    "client id past the end": (framed(struct.pack(">hhih", 3, 4, 1, 500)), "corrupt"),
    "produce with no acks": (framed(header(0, 7) + b"\xff\xff"), "corrupt"),
    "unknown API": (framed(header(10_000, 0)), "10000"),
    "negative API": (framed(header(-7, 0)), "-7"),
    "newer version": (framed(header(3, 99) + b"\0"), "Metadata.*99|99.*Metadata"),
    "older version": (framed(header(1, 3)), "Fetch.*3|3.*Fetch"),
    "negative version": (framed(header(3, -1)), "Metadata.*-1|-1.*Metadata"),
    "HTTP": (b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n", "HTTP"),
}


@pytest.mark.parametrize("case", BAD_REQUESTS)
def test_a_bad_request_costs_its_own_connection(kafka, scene, case):
    sent, reason = BAD_REQUESTS[case]
    here = scene(kafka.address)
    client = here.connect()
    client.send_bytes(sent)
    here.expect_end(client, reason)


def test_what_only_controllers_serve_never_reaches_a_broker(staged, scene):
    here = scene(staged.address)
    apis = "Vote BeginQuorumEpoch EndQuorumEpoch FetchSnapshot UpdateRaftVoter Envelope"
    for api in apis.split():
        client = here.connect()
        client.send(api, APIS[api].versions[1])
        here.expect_end(client, api)
        assert not staged.asked(api)


def test_a_body_that_the_broker_refuses_ends_the_connection(kafka, scene):
    here = scene(kafka.address)
    client = here.connect()
    client.send_bytes(framed(header(APIS["Heartbeat"].key, 0) + b"\x7f"))
    here.expect_end(client, "broker")


def test_damaged_frames_in_either_direction_harm_nobody_else(staged, scene):
    dice = random.Random(1)

    def damaged(frame):
        payload = bytearray(frame[4:])
        for _ in range(dice.randint(1, 3)):
            payload[dice.randrange(4, len(payload))] = dice.choice([0, 1, 0x7F, 0x80, 0xFF])
        return framed(payload[: dice.choice([len(payload), dice.randrange(len(payload))])])

    here = scene(staged.address)
    # Metadata stays sound, so the proxy keeps to its bootstrap server and dials no damaged address.
    nodes = [staged.endpoint]
    answers = {
        "ShareFetch": {"responses": [{"partitions": [{}]}], "node_endpoints": nodes},
        "Fetch": {"responses": [{"partitions": [{"records": b"abc"}]}], "node_endpoints": nodes},
        "FindCoordinator": {"coordinators": nodes},
    }
    for api, body in list(answers.items()) * 60:
        staged.answers[api] = lambda asked, body=body: damaged(asked.frame(body))
        with Wire(here.front.port) as client:
            client.send(api, APIS[api].versions[1])
            assert client.receive_frame() or here.lines_about(client)
    for version in list(wire.versions("Produce")) * 20:
        with Wire(here.front.port) as client:
            client.send_bytes(damaged(wire.request_frame("Produce", version, {"acks": 1})))
    assert here.bystander.call("Heartbeat", 4)["error_code"] == 0


def test_the_limit_on_frames_is_exact_in_both_directions(staged, scene):
    def request(size):
        return client.prepare("SyncGroup", 3, assignments=[{"assignment": bytes(size)}])

    def answer(size):
        return wire.response_frame("SyncGroup", 3, {"assignment": bytes(size)}, 0)

    here = scene(staged.address, max_frame="1MiB")
    client = here.connect()
    request_room, answer_room = MIB + 4 - len(request(0)), MIB + 4 - len(answer(0))
    client = here.connect()
    staged.answers["SyncGroup"] = {"assignment": bytes(answer_room)}
    client.send_bytes(request(request_room))
    assert len(client.receive()["assignment"]) == answer_room
    client.send_bytes(request(request_room + 1)[:100])
    here.expect_end(client, "client.*max_frame")

    client = here.connect()
    staged.answers["SyncGroup"] = {"assignment": bytes(answer_room + 1)}
    client.send("SyncGroup", 3)
    here.expect_end(client, "broker.*max_frame")


@pytest.mark.not_under_tsan
def test_a_size_alone_reserves_no_memory(staged, scene):
    here = scene(staged.address)
    before = address_space(here.front)
    for size in [100 * MIB, 100 * MIB + 1] * 10:
        client = here.connect()
        client.call("Heartbeat", 4)
        client.send_bytes(size.to_bytes(4) + HEARTBEAT[4:])
    here.expect_end(client, "max_frame")
    assert address_space(here.front) - before < 100 * MIB


@pytest.mark.parametrize("sent", [2, 4, len(HEARTBEAT) - 1])
def test_a_half_sent_request_goes_nowhere(staged, scene, sent):
    here = scene(staged.address, stall_timeout="300ms")
    with here.front.running.suspended():
        silent, gone = here.connect(), here.connect()
        for client in (silent, gone):
            client.send_bytes(HEARTBEAT[:sent])
        gone.close()
    here.expect_line(gone, "client.*frame")
    here.expect_end(silent, "client.*stall_timeout")
    assert not staged.asked("Heartbeat")


def test_a_client_that_never_speaks_gives_up_its_place(staged, scene):
    here = scene(staged.address, stall_timeout="300ms")
    here.expect_end(here.connect(), "client.*no request.*stall_timeout")


def test_a_silent_broker_does_not_keep_a_client_that_is_not_read(staged, scene):
    here = scene(staged.address, stall_timeout="300ms")
    staged.answers["Heartbeat"] = None
    with here.front.running.suspended():
        client = here.connect()
        client.send_bytes(b"".join(client.prepare("Heartbeat", 4) for _ in range(300)))
    client.close()
    here.expect_line(client, "broker has not answered.*stall_timeout")


def test_a_request_of_countless_elements_is_not_decoded(staged, proxy):
    front = proxy(staged.address, listener={"upstream_identity": "shared"})
    count = 2_000_000
    with Wire(front.port) as client:
        body = count.to_bytes(4) + bytes(2 * count)
        client.send_bytes(wire.framed(b"\0\3\0\1\0\0\0\1\xff\xff" + body))
        assert client.is_closed()
    front.wait_for_log("closed: .*MetadataRequest.*too many elements")


def test_a_host_that_never_answers_holds_up_no_other_broker(staged, scene):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as hole, Wire(hole.getsockname()[1]):
        silent = {"node_id": 2, "host": "127.0.0.1", "port": hole.getsockname()[1]}
        staged.answers["Metadata"] = {"brokers": [staged.endpoint, silent]}
        here = scene(staged.address, connect_timeout="10m", drain_timeout="100ms")
        here.bystander.call("Metadata", 9)
        for _ in range(100):
            here.connect(here.front.node_port(2)).send("ApiVersions", 0)
        assert here.connect(here.front.node_port(1)).call("ApiVersions", 0)["error_code"] == 0
        assert here.connect().call("ApiVersions", 0)["error_code"] == 0


def test_waiting_for_an_answer_is_no_stall(kafka, scene):
    topic = kafka.topic()
    here = scene(kafka.address, stall_timeout="300ms")
    answer = here.bystander.call("Fetch", 12, max_wait_ms=900, min_bytes=1, **wire.fetch(topic))
    assert answer["responses"][0]["partitions"][0]["error_code"] == 0


def stage_unread_answers(kafka, here):
    """A client that has asked for 200 MB, in too few requests to put a time limit on the broker."""
    topic = kafka.topic(random.Random(1).randbytes(1_000_000))
    client = here.connect(here.front.node_port(1))
    client.send_bytes(
        b"".join(client.prepare("Fetch", 12, **wire.fetch(topic)) for _ in range(200))
    )
    return client


@pytest.mark.not_under_tsan
def test_a_client_that_never_reads_holds_little_memory_and_is_cut_off(kafka, scene):
    here = scene(kafka.address, stall_timeout=LONGER_THAN_A_PAUSE)
    before = here.front.running.peak_memory()
    here.expect_line(stage_unread_answers(kafka, here), "client.*stall_timeout")
    assert here.front.running.peak_memory() - before < 32 * MIB


@pytest.mark.not_under_tsan
def test_local_answers_that_are_never_read_hold_little_memory(staged, scene):
    here = scene(staged.address, stall_timeout="1s")
    before = here.front.running.peak_memory()
    client = here.connect()
    flood(client, wire.request_frame("ApiVersions", 99) * 10_000, 1000)
    here.expect_line(client, "client.*stall_timeout")
    assert here.front.running.peak_memory() - before < 32 * MIB


@pytest.mark.not_under_tsan
def test_a_broker_that_never_reads_holds_little_memory_and_is_cut_off(staged, scene):
    here = scene(staged.address, stall_timeout=LONGER_THAN_A_PAUSE)
    before = here.front.running.peak_memory()
    staged.hold("Produce")
    client = here.connect()
    flood(client, BULK, 300)
    here.expect_line(client, "broker.*stall_timeout")
    assert here.front.running.peak_memory() - before < 32 * MIB


def test_a_broker_that_reads_again_gets_everything(staged, scene):
    here = scene(staged.address)
    staged.hold("Heartbeat")
    client = here.connect()
    client.send("Heartbeat", 4)
    # The kernel may grow the buffers on the way to over 40 MiB.
    sender = flood(client, BULK, 80)
    sender.join(0.5)
    assert sender.is_alive()
    staged.release()
    assert len(staged.wait_for("Produce", 80)) == 80


BAD_ANSWERS = {
    "empty": (lambda _: framed(b""), "broker.*too short"),
    "negative size": (lambda _: b"\xff" * 40, "broker.*negative size"),
    "oversized": (lambda _: b"\x7f" * 40, "broker.*max_frame"),
    "HTTP": (lambda _: b"HTTP/1.1 400 Bad Request\r\n\r\n", "broker.*HTTP"),
    "unknown id": (lambda _: framed((123_456).to_bytes(4) + bytes(9)), "broker.*123456"),
    "cut body": (lambda asked: framed(asked.frame({})[4:-3]), "Metadata"),
    "half sent": (lambda asked: asked.frame({})[:-1], "broker.*stall_timeout"),
    "hang-up": (lambda asked: asked.connection.socket.shutdown(socket.SHUT_WR), "broker.*hung up"),
}


@pytest.mark.parametrize("case", BAD_ANSWERS)
def test_a_bad_answer_costs_its_own_connection(staged, scene, case):
    here = scene(staged.address, stall_timeout="500ms")
    staged.answers["Metadata"], reason = BAD_ANSWERS[case]
    with here.front.running.suspended():
        client = here.connect()
        client.send("Metadata", 12)
    here.expect_end(client, reason)


def test_answers_out_of_order_are_put_in_order(staged, scene):
    client = scene(staged.address).connect()
    staged.answers["Heartbeat"] = None
    for _ in range(5):
        client.send("Heartbeat", 4)
    for number, asked in reversed(list(enumerate(staged.wait_for("Heartbeat", 5)))):
        asked.connection.send_bytes(asked.frame({"throttle_time_ms": number}))
    assert [client.receive()["throttle_time_ms"] for _ in range(5)] == [0, 1, 2, 3, 4]


def test_a_brokers_last_answer_arrives_before_its_hang_up(staged, scene):
    def answer_and_go(asked):
        asked.connection.send_bytes(asked.frame({"assignment": bytes(8 * MIB)}))
        asked.connection.socket.shutdown(socket.SHUT_WR)

    client = scene(staged.address).connect()
    staged.answers["SyncGroup"] = answer_and_go
    assert len(client.call("SyncGroup", 3)["assignment"]) == 8 * MIB
    assert client.is_closed()


def test_a_broker_that_is_down_is_named(proxy, dead_address):
    front = proxy(dead_address)
    for port in (front.port, front.node_port(1)):
        with Wire(port) as client:
            client.send("ApiVersions", 0)
            assert client.is_closed()
        front.wait_for_log(f"{client.own_address}\\) closed: .*{dead_address}.*refused")
        assert front.log.count(f"{client.own_address})") == 1


def test_a_bootstrap_server_that_is_down_is_passed_over(kafka, proxy, dead_address):
    front = proxy(f"{dead_address},{kafka.address}")
    for port in [front.node_port(1), front.port, front.port, front.port]:
        with Wire(port) as client:
            assert client.call("Metadata", 12)["brokers"]


def test_the_port_of_a_broker_that_does_not_exist_serves_nothing(staged, scene):
    here = scene(staged.address)
    client = here.connect(here.front.node_port(5))
    client.send("Heartbeat", 4)
    here.expect_end(client, r"\b5\b")
    assert not staged.asked("Heartbeat")


def test_connections_above_the_limit_are_refused_until_one_ends(staged, scene):
    def is_served():
        with Wire(here.front.port) as client:
            client.send("Heartbeat", 4)
            return not client.is_closed()

    here = scene(staged.address, max_connections=2)
    second = here.connect()
    second.call("Heartbeat", 4)
    assert not is_served()
    here.front.wait_for_log("max_connections")
    second.close()
    wait_until(is_served, "room for a connection")


def test_running_out_of_descriptors_passes(staged, scene):
    here = scene(staged.address)
    pid = here.front.running.process.pid
    usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (descriptors(here.front) + 6, usual[1]))
    with contextlib.ExitStack() as crowd:
        for _ in range(20):
            crowd.enter_context(Wire(here.front.port)).send("Heartbeat", 4)
        here.front.wait_for_log("run out of descriptors")
        assert here.bystander.call("Heartbeat", 4)["error_code"] == 0
    resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)
    assert here.connect().call("Heartbeat", 4)["error_code"] == 0


def test_descriptors_return_to_their_level_however_connections_end(staged, scene):
    here = scene(staged.address)
    staged.answers["JoinGroup"] = None
    unanswered = wire.request_frame("JoinGroup", 5)
    staged.wait_for("Metadata")
    before = descriptors(here.front)
    for sent in [b"", HEARTBEAT, HEARTBEAT[:7], b"\xff" * 9, unanswered] * 10:
        for reset in (0, 1):
            with Wire(here.front.node_port(1) if reset else here.front.port) as client:
                linger = struct.pack("ii", reset, 0)
                client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                client.send_bytes(sent)
    with Wire(here.front.port) as last:
        last.call("Heartbeat", 4)
    wait_until(lambda: descriptors(here.front) <= before, "the descriptors to be closed")


def test_sigterm_turns_unready_and_answers_what_is_under_way(kafka, proxy):
    topic = kafka.topic()
    front = proxy(kafka.address)
    wait_until(lambda: status_of(front, "/readyz") == 200, "the proxy to be ready")
    with Wire(front.node_port(1)) as busy, Wire(front.port) as idle:
        idle.call("Metadata", 12)
        waiting = {"max_wait_ms": PATIENCE * 1000, "min_bytes": 1} | wire.fetch(topic)
        busy.send_bytes(busy.prepare("Metadata", 12) + busy.prepare("Fetch", 12, **waiting))
        busy.receive()
        front.running.process.send_signal(signal.SIGTERM)
        assert idle.is_closed()
        assert (status_of(front, "/readyz"), status_of(front, "/healthz")) == (503, 200)
        with pytest.raises(ConnectionRefusedError):
            Wire(front.port)
        topic.produce("late")
        records = busy.receive()["responses"][0]["partitions"][0]["records"]
        assert batch_values(records) == {0: b"late"}
        assert busy.is_closed()
    assert front.running.process.wait(PATIENCE) == 0


def test_sigterm_takes_the_requests_that_have_arrived(staged, scene):
    here = scene(staged.address)
    clients = [here.connect() for _ in range(50)]
    for client in clients:
        client.call("ApiVersions", 0)
    with here.front.running.suspended():
        for client in clients:
            client.send("Produce", 9, **wire.produce("orders", b"last", acks=0))
        here.front.running.process.send_signal(signal.SIGTERM)
    assert len(staged.wait_for("Produce", len(clients))) == len(clients)


def test_sigterm_gives_up_after_the_drain_timeout(staged, proxy):
    front = proxy(staged.address, proxy={"limits": {"drain_timeout": "200ms"}})
    staged.answers["Heartbeat"] = None
    with Wire(front.port) as client:
        client.send("Heartbeat", 4)
        staged.wait_for("Heartbeat")
        front.stop()
        assert client.is_closed()
    assert re.search(f"{client.own_address}\\) closed: .*drain_timeout", front.log)
