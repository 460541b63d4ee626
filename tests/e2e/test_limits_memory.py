"""Large batches under a cap on memory, and what is given back after a burst."""

import random
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import Record, limits, segments, wait_until, wire
from harness.batches import CODECS
from harness.limits import KIB, MIB
from harness.segments import varint

cap = limits.cap
RECORDS = 255
PINS = [{"name": "pins", "topics": ["*"], "key": ["$.pin"]}]


def zstd_batch(count, key=None):
    """Records of 1 MiB of "x", in a frame that does not tell its size and is a few KiB long."""

    def block(kind, length, data, last=False):
        return (length << 3 | kind << 1 | last).to_bytes(3, "little") + data

    stored_key = varint(-1) if key is None else varint(len(key)) + key
    frame = bytes.fromhex("28b52ffd 00 38")
    for delta in range(count):
        head = b"\0\0" + varint(delta) + stored_key + varint(MIB)
        head = varint(len(head) + MIB + 1) + head
        frame += block(0, len(head), head) + block(1, 128 * KIB, b"x") * 8
        frame += block(0, 1, b"\0", last=delta == count - 1)
    return segments.raw_batch(0, frame, count=count, span=count, codec=CODECS.index("zstd"))


@pytest.fixture(scope="module")
def large(kafka):
    return segments.plant(kafka, zstd_batch(RECORDS))


@pytest.fixture
def small_machine(cap, sluice):
    """200 MiB, with stacks small enough for a thread on each core."""
    sluice.launcher = [shutil.which("prlimit"), f"--data={200 * MIB}", f"--stack={MIB}", "--core=0"]


def at_once(count, work):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(work, range(count)))


def resident(program):
    pages = Path(f"/proc/{program.running.process.pid}/statm").read_text().split()[1]
    return int(pages) * resource.getpagesize()


def test_ten_reads_of_a_large_batch_take_turns(cap, serve, large):
    cap(1400)
    server = serve()

    def last_records(turn):
        start = [{"offset": RECORDS - 2}, {"offset": RECORDS - 2, "newest": True}][turn % 2]
        read = server.anonymous.read(large, **start)
        return read.end["stop"], sorted(record["offset"] for record in read.records)

    assert at_once(10, last_records) == [("end", [RECORDS - 2, RECORDS - 1])] * 10
    assert server.running.peak_memory() < 640 * MIB


def test_masked_reads_take_turns_too(serve, kafka):
    topic = segments.plant(kafka, zstd_batch(24))
    server = serve(masks=PINS, server={"limits": {"memory": "64MiB"}})
    reads = at_once(6, lambda _: server.anonymous.read(topic, route="prints", count=True).end)
    assert [end["matched"] for end in reads] == [24] * 6
    assert server.running.peak_memory() < 150 * MIB


def test_reads_of_an_uncompressed_batch_take_turns(serve, kafka):
    topic = kafka.topic(bytes(30 * MIB), config={"max.message.bytes": str(32 * MIB)})
    server = serve(server={"limits": {"memory": "64MiB"}})
    reads = at_once(10, lambda _: server.anonymous.read(topic, route="prints", count=True).end)
    assert [end["matched"] for end in reads] == [1] * 10
    assert server.running.peak_memory() < 100 * MIB


def test_reads_through_librdkafka_take_turns(cap, serve, secure_kafka):
    cap(4096)
    packed = segments.plant(secure_kafka, zstd_batch(60))
    plain = secure_kafka.topic(bytes(30 * MIB), config={"max.message.bytes": str(32 * MIB)})
    only_librdkafka = {
        "security.protocol": "SSL",
        "ssl.ca.location": str(secure_kafka.pki.ca),
        "ssl.providers": "default",
    }
    server = serve(
        cluster={"bootstrap": secure_kafka.listener("SSL"), "properties": only_librdkafka}
    )

    def count(turn):
        end = server.anonymous.read(packed if turn else plain, route="prints", count=True).end
        return end["fetcher"], end["matched"]

    assert at_once(6, count) == [("librdkafka", 1)] + [("librdkafka", 60)] * 5
    assert server.running.peak_memory() < 250 * MIB


def test_a_server_that_is_too_small_for_a_batch_says_so_and_stays_up(
    small_machine, serve, kafka, large
):
    server = serve()
    assert "memory" in server.anonymous.read(large).end["error"]["detail"]
    assert server.anonymous.read(kafka.topic("oak")).values == ["oak"]


def test_a_command_that_is_too_small_for_a_batch_says_so(small_machine, read, large):
    result = read(large, "--count")
    assert result.ending == (2, "error")
    assert "memory" in result.stats["error"]


def fetch_from(running, topic, size):
    with wire.Wire(running.node_port(1)) as client:
        answer = client.call("Fetch", 11, **wire.fetch(topic, max_bytes=size), max_bytes=size)
    return answer["responses"][0]["partitions"][0]


@pytest.mark.not_under_tsan
@pytest.mark.parametrize(
    ("key", "most"), [(None, 200), (b'{"pin":1}', 300)], ids=["kept", "rewritten"]
)
def test_the_proxys_policies_take_turns_and_give_memory_back(cap, proxy, kafka, key, most):
    """One turn takes about 90 MiB, or 190 MiB to rewrite the batch. Those who wait hold nothing."""
    # The cap sets the size of the pool, which has to fit one such batch whatever the cores.
    cap(1024, f"--data={1024 * MIB}", f"--stack={MIB}")
    topic = segments.plant(kafka, zstd_batch(60, key))
    running = proxy(kafka.address, masks=PINS, listener={"filters": [{"type": "mask"}]})
    idle = resident(running)
    at_once(6, lambda _: wait_until(lambda: fetch_from(running, topic, MIB)["records"], "a turn"))
    assert running.running.peak_memory() < most * MIB
    wait_until(lambda: resident(running) < 2 * idle, "the memory to return")


@pytest.mark.not_under_tsan
def test_the_proxy_gives_memory_back_after_a_burst(cap, proxy, kafka):
    cap(2048)
    topic = kafka.topic(
        random.Random(1).randbytes(5_000_000), config={"max.message.bytes": "6000000"}
    )
    running = proxy(kafka.address)
    idle = resident(running)
    clients = [wire.Wire(running.node_port(1)) for _ in range(60)]
    for client in clients:
        client.send("Fetch", 11, **wire.fetch(topic))
    wait_until(lambda: resident(running) > 4 * idle, "the burst")
    for client in clients:
        assert len(client.receive_frame()) > 5_000_000
    wait_until(lambda: resident(running) < 2 * idle, "the memory to return")
    for client in clients:
        client.close()


def test_the_server_gives_memory_back_after_a_burst(cap, serve, kafka, request):
    cap(4096)
    records = [Record("x" * 1000, partition=n % 20) for n in range(10_000)]
    topic = kafka.topic(*records, partitions=20)
    request.addfinalizer(topic.delete)
    server = serve(server={"limits": {"reads_per_user": 20}})
    idle = resident(server)
    reads = at_once(20, lambda _: server.anonymous.read(topic, route="prints", recent=1000).end)
    assert [end["matched"] for end in reads] == [1000] * 20
    assert server.running.peak_memory() > 2 * idle
    wait_until(lambda: resident(server) < 2 * idle, "the memory to return")
