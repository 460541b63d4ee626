"""Unmodified clients, through the proxy to three brokers.

The clients run under strace. Every test fails if one of them so much as tries to connect to an
address that is not the proxy's.
"""

import struct
from dataclasses import replace

import pytest

from harness import Record, unique, wait_until
from harness.clients import ABLE, CLIENTS, Consumed, all_clients
from harness.kafka import only
from harness.wire import Wire

NODES = [1, 2, 3]
SPREAD = [[node] for node in NODES]
CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
TIME = 1_700_000_000_000
slow = pytest.mark.not_under_tsan


def each_client(able_to=None):
    return pytest.mark.parametrize("client", ABLE[able_to] if able_to else CLIENTS, indirect=True)


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    with all_clients(tmp_path_factory.mktemp("clients"), traced=True) as running:
        yield running


@pytest.fixture
def client(request, clients):
    return clients[request.param]


class Front:
    """A proxy, and where the clients have connected since it started."""

    def __init__(self, running, clients):
        self.address = running.address
        self.nodes = {node: f"127.0.0.1:{running.node_port(node)}" for node in NODES}
        self._clients = clients
        self._tried = {name: set() for name in clients}
        for client in clients.values():
            client.take_connections()

    def tried(self, name):
        self._tried[name] |= self._clients[name].take_connections()
        return self._tried[name]

    def bypasses(self):
        own = {self.address, *self.nodes.values()}
        return {name: others for name in self._clients if (others := self.tried(name) - own)}


@pytest.fixture
def front(proxy, three_nodes, clients):
    made = Front(proxy(three_nodes.address), clients)
    yield made
    assert made.bypasses() == {}


def spread(*values):
    """The values in each partition."""
    return [Record(value, partition=n) for n in range(len(NODES)) for value in values]


def known_to_all(topic):
    """The topic, once no broker would tell a client that it lacks it. SPREAD ones start so."""

    def knows(node):
        asked = {"topics": [{"name": topic.name}], "allow_auto_topic_creation": False}
        with Wire(node.address()) as direct:
            return direct.call("Metadata", 12, **asked)["topics"][0]["error_code"] == 0

    wait_until(lambda: all(map(knows, topic.kafka.nodes.values())), "every broker to know it")
    return topic


def by_partition(outcome):
    found = [[] for _ in NODES]
    for record in outcome.records:
        found[record.partition].append(record.value)
    return found


def stored_batches(topic):
    """The codec and the producer id of each batch of partition 0, which node 1 has to hold."""
    log = (topic.folder() / f"{0:020}.log").read_bytes()
    while log:
        length, attributes, producer = struct.unpack_from(">8xi9xh20xq", log)
        yield CODECS[attributes & 7], producer
        log = log[12 + length :]


@slow
@each_client()
def test_the_trace_shows_a_client_that_goes_to_a_broker(client, clients, proxy, three_nodes):
    topic = known_to_all(three_nodes.topic("a", replicas=[[2]]))
    front = Front(proxy(three_nodes.address), clients)
    assert client.consume(three_nodes.nodes[1].address(), topic, count=1).ok().values == [b"a"]
    assert front.bypasses()[client.name] >= {three_nodes.nodes[n].address() for n in (1, 2)}


@pytest.mark.parametrize(
    "client",
    [pytest.param(name, marks=[] if name == "librdkafka" else slow) for name in CLIENTS],
    indirect=True,
)
def test_records_go_to_every_broker_and_come_back(client, front, three_nodes):
    topic = three_nodes.topic(replicas=SPREAD)
    headers = [("trace", b"a1"), ("other", None if client.name in ABLE["null headers"] else b"b2")]
    shapes = [(b"k", b"\x00\xff\n"), (None, b"no key"), (b"gone", None), (b"big", b"x" * 300_000)]
    records = [
        Record(value, key, partition, TIME + offset, headers)
        for partition in range(len(NODES))
        for offset, (key, value) in enumerate(shapes)
    ]
    places = [(record.partition, record.timestamp - TIME) for record in records]
    assert client.produce(front.address, topic, records).ok().results == places
    assert all(producer >= 0 for _, producer in stored_batches(topic))

    read = client.consume(front.address, topic, until=topic.end_offsets()).ok()
    found = sorted(read.records, key=lambda record: record.partition)
    if client.name not in ABLE["timestamps"]:
        found, records = ([replace(r, timestamp=None) for r in each] for each in (found, records))
    assert (found, sorted(read.places)) == (records, places)
    assert read.offsets == dict.fromkeys(range(len(NODES)), len(shapes))
    assert front.tried(client.name) >= set(front.nodes.values())


@slow
@each_client()
def test_batches_arrive_compressed(client, front, three_nodes):
    """Debian's kcat stops compressing, in silence, unless Produce is offered from version 0."""
    topic = known_to_all(three_nodes.topic(replicas=[[1]]))
    codecs = CODECS if client.name in ABLE["snappy, lz4 and zstd"] else CODECS[:2]
    values = [codec.encode() * 500 for codec in codecs]
    for codec, value in zip(codecs, values, strict=True):
        client.produce(front.address, topic, [value], codec=codec, idempotent=False).ok()
    assert list(stored_batches(topic)) == [(codec, -1) for codec in codecs]
    assert client.consume(front.address, topic, count=len(values)).ok().values == values


@slow
@each_client()
def test_transactions(client, front, three_nodes):
    topic = three_nodes.topic(replicas=SPREAD)
    if client.name in ABLE["abort"]:
        client.produce(front.address, topic, spread("aborted"), end="abort").ok()
    else:
        topic.transact(*spread("aborted"), commit=False)
    client.produce(front.address, topic, spread("kept"), end="commit").ok()
    wait_until(lambda: topic.end_offsets() == [4, 4, 4], "the markers")

    end = {"until": [4, 4, 4]} if client.name in ABLE["passing markers"] else {"count": 3}
    assert by_partition(client.consume(front.address, topic, **end).ok()) == [[b"kept"]] * 3
    everything = client.consume(front.address, topic, count=6, isolation="read_uncommitted")
    assert by_partition(everything.ok()) == [[b"aborted", b"kept"]] * 3


@slow
@each_client("offsets in a transaction")
def test_offsets_share_the_fate_of_their_transaction(client, front, three_nodes):
    source, target = map(known_to_all, [three_nodes.topic("a", "b", "c"), three_nodes.topic()])
    groups = {"abort": unique("g"), "commit": unique("g")}
    for end, group in groups.items():
        consumed = Consumed(group, source.name, 2)
        client.produce(front.address, target, [end], end=end, consumed=consumed).ok()
    wait_until(lambda: source.committed(groups["commit"]) == {0: 2}, "the offset")
    assert source.committed(groups["abort"]) == {}
    assert client.consume(front.address, target, count=1).ok().values == [b"commit"]


@slow
@pytest.mark.parametrize(
    ("client", "protocol"),
    [(name, "classic") for name in CLIENTS]
    + [(name, "consumer") for name in ABLE["consumer protocol"]],
    indirect=["client"],
)
def test_a_group_goes_on_from_its_offsets(client, protocol, front, three_nodes):
    topic, group = three_nodes.topic(*spread("a", "b", "c"), replicas=SPREAD), unique("g")
    topic.commit(group, {0: 1, 1: 2})
    read = client.consume(front.address, topic, group=group, protocol=protocol, count=6).ok()
    assert by_partition(read) == [[b"b", b"c"], [b"c"], [b"a", b"b", b"c"]]
    assert read.offsets == topic.committed(group) == {0: 3, 1: 3, 2: 3}
    assert only(three_nodes.admin.describe_consumer_groups([group])).type.name == protocol.upper()


@slow
@each_client("share protocol")
def test_a_share_group_gets_each_record_once(client, front, three_nodes):
    # Brokers apply metadata in order, so each has the group's setting once it leads a partition.
    group, topic = three_nodes.share_group(), three_nodes.topic(replicas=SPREAD)
    # A member that leaves releases what it has not acknowledged, so that would come again.
    for value in (b"first", b"second"):
        topic.produce(*spread(value))
        read = client.consume(front.address, topic, group=group, protocol="share", count=3)
        assert by_partition(read.ok()) == [[value]] * 3


@slow
def test_readers_follow_a_leader_that_moves(clients, front, three_nodes, tmp_path):
    """The old leader's answer to a recent Fetch has the new leader's address in a tagged field."""
    topic = known_to_all(three_nodes.topic("before", replicas=[[1]]))
    reads = [each.start_consuming(front.address, topic, count=2) for each in clients.values()]
    wait_until(lambda: all(each.outcome.records for each in clients.values()), "the first record")
    with all_clients(tmp_path) as direct:
        direct["franz-go"].ask("move", three_nodes.address, topic=topic.name, node=2)
    wait_until(lambda: topic.layout()[0].replicas == [2], "the move")
    topic.produce("after")
    for name, read in zip(clients, reads, strict=True):
        assert read.result().ok().values == [b"before", b"after"], name
        assert front.nodes[2] in front.tried(name)


@slow
@each_client("admin")
def test_topics_and_their_configs(client, front, three_nodes):
    name = unique("t")
    client.ask("create_topic", front.address, topic=name, partitions=2, replicas=3)

    def replicas():
        topic = three_nodes.admin.list_topics().topics.get(name)
        return topic and [sorted(each.replicas) for each in topic.partitions.values()]

    wait_until(lambda: replicas() == [NODES] * 2, "the topic")
    setting = {"topic": name, "name": "retention.ms"}
    client.ask("set_config", front.address, value="123456789", **setting)
    wait_until(
        lambda: client.run("get_config", front.address, **setting).answer == "123456789",
        "the setting to reach the brokers",
    )
    client.ask("delete_topic", front.address, topic=name)
    wait_until(lambda: not replicas(), "the topic to go")


@slow
@each_client("admin")
def test_groups_and_the_cluster_are_described(client, front, three_nodes):
    group = unique("g")
    three_nodes.topic("a").commit(group, {0: 1})
    assert group in client.ask("list_groups", front.address)
    assert client.ask("describe_group", front.address, group=group).lower() == "empty"
    nodes = client.ask("describe_cluster", front.address)
    assert {int(node): address for node, address in nodes.items()} == front.nodes
    if client.name in ABLE["describe_quorum"]:
        assert sorted(client.ask("describe_quorum", front.address)) == NODES
