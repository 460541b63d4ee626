"""What the proxy does to well-formed messages: addresses, versions, tags and order."""

import contextlib
import struct

import pytest

from harness import unique, wait_until, wire
from harness.batches import batch_values
from harness.proxy import lasting_address
from harness.relay import spawn
from harness.staged_broker import StagedBroker, offer
from harness.wire import APIS, Wire, versions

HOST = "front.localhost"
ADVERTISED = {"advertise": HOST}
SOFTWARE = {"client_software_name": "by-hand", "client_software_version": "1"}
UNSUPPORTED_VERSION = 35

# Each response with a field for a host is in one of these.
ROUTED_BY = {"Metadata", "FindCoordinator", "DescribeCluster"}
ROUTED_BY |= {"Produce", "Fetch", "ShareFetch", "ShareAcknowledge"}
NAMING_CONTROLLERS = {"DescribeQuorum"}
REFUSED = {"Vote", "BeginQuorumEpoch", "EndQuorumEpoch", "FetchSnapshot", "UpdateRaftVoter"}
NAMING_CLIENTS = {"DescribeGroups", "ConsumerGroupDescribe", "ShareGroupDescribe"}
NAMING_CLIENTS |= {"DescribeAcls", "DeleteAcls", "StreamsGroupHeartbeat", "StreamsGroupDescribe"}


def with_hosts(api, endpoint, version, shape=None):
    """A response that has `endpoint` wherever this version has room for one, or else {}."""
    message = APIS[api].messages[wire.RESPONSE]
    structs = {each.name: each for each in message.nested}
    fields = [f for f in (shape or message).fields if wire.within(f.versions, version)]
    known = endpoint | {"broker_id": endpoint["node_id"], "client_host": endpoint["host"]}
    inner = {}
    for field in fields:
        if field.element in structs:
            found = with_hosts(api, endpoint, version, structs[field.element])
            inner |= {field.name: [found] if field.is_array else found} if found else {}
    if not inner and not any("host" in field.name for field in fields):
        return {}
    return inner | {field.name: known[field.name] for field in fields if field.name in known}


def addresses(body):
    """Each (host, port) anywhere in a message."""
    if isinstance(body, list):
        return [address for each in body for address in addresses(each)]
    if not isinstance(body, dict):
        return []
    own = [(body["host"], body["port"])] if "port" in body else []
    return own + addresses(list(body.values()))


def ranges(answer):
    return {k["api_key"]: (k["min_version"], k["max_version"]) for k in answer["api_keys"]}


def ask(client, api, version):
    return client.call(api, version, **({"acks": 1} if api == "Produce" else {}))


def id_of(client, topic):
    return client.call("Metadata", 12, topics=[{"name": topic.name}])["topics"][0]["topic_id"]


def test_every_response_with_a_host_is_accounted_for():
    endpoint = {"node_id": 1, "host": "h", "port": 1}
    found = {api for api in APIS if any(with_hosts(api, endpoint, v) for v in versions(api))}
    assert found == ROUTED_BY | NAMING_CONTROLLERS | REFUSED | NAMING_CLIENTS


def test_a_real_broker_is_named_by_the_proxys_address_at_every_version(kafka, proxy):
    topic, group = kafka.topic("one"), unique("g")
    topic.commit(group, {0: 0})
    front = proxy(kafka.address, listener=ADVERTISED)
    requests = {
        "Metadata": {"topics": [{"name": topic.name}]},
        "FindCoordinator": {"key": group, "coordinator_keys": [group]},
        "DescribeCluster": {},
    }
    for port in (front.port, front.node_port(1)):
        with Wire(port) as client:
            for api, request in requests.items():
                for version in versions(api):
                    answer = client.call(api, version, **request)
                    assert addresses(answer) == [(HOST, front.node_port(1))], (api, version)


def test_only_the_address_changes_wherever_a_version_has_one(staged, proxy):
    front = proxy(staged.address, listener=ADVERTISED)
    own = {"node_id": 1, "host": HOST, "port": front.node_port(1)}
    with Wire(front.port) as client:
        for api in sorted(ROUTED_BY | NAMING_CLIENTS):
            for version in versions(api):
                staged.answers[api] = with_hosts(api, staged.endpoint, version)
                right = with_hosts(api, own if api in ROUTED_BY else staged.endpoint, version)
                frame = wire.response_frame(api, version, right, 0)
                expected = wire.parse_response(api, version, frame[4:])[1]
                assert ask(client, api, version) == expected, (api, version)


def test_a_leader_first_heard_of_in_a_hint_can_be_reached(staged, proxy):
    front = proxy(staged.address)
    with contextlib.closing(StagedBroker(node_id=4)) as joined, Wire(front.port) as client:
        records = {"partitions": [{"records": b"\xff" * 100_000}]}
        staged.answers["Fetch"] = {"responses": [records], "node_endpoints": [joined.endpoint]}
        answer = client.call("Fetch", 16)
        assert answer["responses"][0]["partitions"][0]["records"] == b"\xff" * 100_000
        assert addresses(answer) == [("127.0.0.1", front.node_port(4))]
        with Wire(front.node_port(4)) as follower:
            follower.call("Heartbeat", 4)
        assert joined.asked("Heartbeat")


def test_a_broker_that_moves_is_followed(staged, proxy):
    front = proxy(staged.address)
    with (
        contextlib.closing(StagedBroker()) as moved,
        Wire(front.port) as client,
        Wire(front.node_port(1)) as left_behind,
    ):
        left_behind.call("Heartbeat", 4)
        staged.answers["Metadata"] = moved.answers["Metadata"]
        client.call("Metadata", 12)
        with Wire(front.node_port(1)) as follower:
            follower.call("Heartbeat", 4)
        assert moved.asked("Heartbeat")
        assert left_behind.is_closed()


def test_a_broker_outside_the_node_ids_is_left_out(staged, proxy):
    front = proxy(staged.address)
    with Wire(front.port) as client:
        for api in sorted(ROUTED_BY):
            for version in versions(api):
                staged.answers[api] = with_hosts(api, staged.endpoint | {"node_id": 77}, version)
                assert set(addresses(ask(client, api, version))) <= {("", -1)}, (api, version)
    front.wait_for_log(r"77.*node_ids")


def test_no_coordinator_yet_stays_so(staged, proxy):
    nobody = {"node_id": -1, "host": "", "port": -1}
    with Wire(proxy(staged.address).port) as client:
        for version in versions("FindCoordinator"):
            staged.answers["FindCoordinator"] = with_hosts("FindCoordinator", nobody, version)
            assert addresses(client.call("FindCoordinator", version)) == [("", -1)]


def test_the_quorum_is_described_without_real_addresses(kafka, proxy):
    request = {"topics": [{"topic_name": "__cluster_metadata", "partitions": [{}]}]}
    with Wire(kafka.address) as direct:
        assert addresses(direct.call("DescribeQuorum", 2, **request))
    with Wire(proxy(kafka.address, listener=ADVERTISED).port) as client:
        for version in versions("DescribeQuorum"):
            answer = client.call("DescribeQuorum", version, **request)
            assert answer["topics"][0]["partitions"][0]["leader_id"] == 1
            assert {host for host, _ in addresses(answer)} <= {HOST}


def test_a_controller_is_neither_named_nor_taken_for_the_broker_of_its_id(staged, proxy):
    front = proxy(staged.address, listener=ADVERTISED)
    with contextlib.closing(StagedBroker()) as controller, Wire(front.port) as client:
        client.call("Metadata", 12)
        for api, more in [("DescribeCluster", {"endpoint_type": 2}), ("DescribeQuorum", {})]:
            staged.answers[api] = with_hosts(api, controller.endpoint, 2) | more
            assert {host for host, _ in addresses(client.call(api, 2, **more))} <= {HOST}
        with Wire(front.node_port(1)) as follower:
            follower.call("Heartbeat", 4)
        assert staged.asked("Heartbeat")


def test_unknown_tagged_fields_survive_a_rewrite(staged, proxy):
    tags = {"unknown_tags": {90: b"from the future", 300: b""}}
    staged.answers["Metadata"] = {"brokers": [staged.endpoint | tags], "topics": [tags]} | tags
    staged.answers["Produce"] = {"node_endpoints": [staged.endpoint | tags]} | tags
    staged.answers["ApiVersions"] = offer() | {"finalized_features_epoch": 7} | tags
    with Wire(proxy(staged.address).port) as client:
        metadata, offered = client.call("Metadata", 13), client.call("ApiVersions", 4)
        produced = client.call("Produce", 13, acks=1, **tags)
    parts = [metadata, *metadata["brokers"], *metadata["topics"], offered]
    parts += [produced, *produced["node_endpoints"], staged.asked("Produce")[0].body]
    assert [part["unknown_tags"] for part in parts] == [tags["unknown_tags"]] * 7
    assert offered["finalized_features_epoch"] == 7


def test_a_real_brokers_versions_are_offered_with_produce_from_0(kafka, proxy):
    with Wire(kafka.address) as direct, Wire(proxy(kafka.address).port) as client:
        for version in versions("ApiVersions"):
            real = ranges(direct.call("ApiVersions", version, **SOFTWARE))
            offered = ranges(client.call("ApiVersions", version, **SOFTWARE))
            assert offered.items() <= real.items()
            assert offered[APIS["Produce"].key][0] == 0
            assert {APIS[api].key for api in ROUTED_BY | NAMING_CLIENTS} <= offered.keys()


def test_only_versions_that_both_know_are_offered(staged, proxy):
    answer = offer(Metadata=(0, 99), Fetch=(0, 11), Heartbeat=(90, 99))
    answer["api_keys"] = [k for k in answer["api_keys"] if k["api_key"] != APIS["ShareFetch"].key]
    answer["api_keys"] += [{"api_key": key, "max_version": 1} for key in (4, 120, 10_000)]
    staged.answers["ApiVersions"] = answer
    with Wire(proxy(staged.address).port) as client:
        offered = ranges(client.call("ApiVersions", 3))
    assert offered[APIS["Metadata"].key] == APIS["Metadata"].versions
    assert offered[APIS["Fetch"].key] == (4, 11)
    absent = {APIS[api].key for api in REFUSED | {"Heartbeat", "ShareFetch", "Envelope"}}
    assert not offered.keys() & (absent | {4, 120, 10_000})


def test_a_newer_api_versions_request_is_told_the_range_and_may_try_again(kafka, proxy):
    with Wire(proxy(kafka.address).port) as client:
        refusal = client.call("ApiVersions", 99, **SOFTWARE)
        assert refusal["error_code"] == UNSUPPORTED_VERSION
        assert ranges(refusal)[APIS["ApiVersions"].key] == APIS["ApiVersions"].versions
        assert client.call("ApiVersions", 4, **SOFTWARE)["error_code"] == 0


def test_an_older_brokers_refusal_reaches_the_client_in_version_0(staged, proxy):
    refusal = {"error_code": UNSUPPORTED_VERSION, "api_keys": [{"api_key": 18, "max_version": 3}]}

    def as_kafka_3_8(asked):
        if asked.version <= 3:
            return offer(ApiVersions=(0, 3))
        return wire.response_frame("ApiVersions", 0, refusal, asked.correlation_id)

    staged.answers["ApiVersions"] = as_kafka_3_8
    with Wire(proxy(staged.address).port) as client:
        answer = client.call("ApiVersions", 4)
        assert (answer["error_code"], ranges(answer)) == (UNSUPPORTED_VERSION, {18: (0, 3)})
        assert ranges(client.call("ApiVersions", 3))[18] == (0, 3)


def test_a_local_answer_waits_for_earlier_ones(kafka, proxy):
    topic = kafka.topic()
    with Wire(proxy(kafka.address).node_port(1)) as client:
        slow = client.prepare("Fetch", 12, max_wait_ms=200, min_bytes=1, **wire.fetch(topic))
        client.send_bytes(slow + client.prepare("ApiVersions", 99))
        assert client.receive()["responses"][0]["topic"] == topic.name
        assert client.receive()["error_code"] == UNSUPPORTED_VERSION


def test_any_correlation_id_comes_back_even_twice(kafka, proxy):
    ids = [0, -1, 2**31 - 1, -(2**31), 7, 7]
    with Wire(proxy(kafka.address).port) as client:
        client.send_bytes(b"".join(wire.request_frame("Metadata", 4, {}, each) for each in ids))
        assert [wire.parse_response("Metadata", 4, client.receive_frame())[0] for _ in ids] == ids


@pytest.mark.parametrize("client_id", [None, "", "named"])
def test_acks_0_is_seen_to_need_no_answer_at_every_version(kafka, proxy, client_id):
    topic = kafka.topic()
    with Wire(proxy(kafka.address).node_port(1)) as client:
        topic_id = id_of(client, topic)
        values = [b"%d" % version for version in versions("Produce")]
        for value in values:
            body = wire.produce(topic, value, acks=0, topic_id=topic_id)
            client.send_bytes(wire.request_frame("Produce", int(value), body, 99, client_id))
        request = wire.fetch(topic, offset=len(values) - 1)
        client.call("Fetch", 12, max_wait_ms=30_000, min_bytes=1, **request)
        answer = client.call("Fetch", 12, **wire.fetch(topic))
    records = answer["responses"][0]["partitions"][0]["records"]
    assert list(batch_values(records).values()) == values


def test_acks_0_and_an_immediate_close_lose_nothing(kafka, proxy):
    topic = kafka.topic()
    front = proxy(kafka.address)
    frames = wire.request_frame("Produce", 9, wire.produce(topic, b"x" * 20_000, acks=0)) * 50
    for _ in range(10):
        with Wire(front.node_port(1)) as client:
            client.send_bytes(frames)
    wait_until(lambda: topic.end_offsets() == [500], "every record")


def test_frames_may_be_split_at_every_byte(staged, proxy):
    def trickle(connection, frame):
        for byte in frame:
            connection.send_bytes(bytes([byte]))
            # A round trip through the same loop lets the proxy read each byte alone.
            other.call("ApiVersions", 99)

    front = proxy(staged.address, proxy={"threads": 1})
    with Wire(front.port) as client, Wire(front.port) as other:
        staged.answers["Heartbeat"] = None
        trickle(client, b"".join(client.prepare("Heartbeat", 4, group_id=g) for g in "ab"))
        asked = staged.wait_for("Heartbeat", 2)
        assert [each.body["group_id"] for each in asked] == ["a", "b"]
        answers = [each.frame({"throttle_time_ms": n}) for n, each in enumerate(asked)]
        trickle(asked[0].connection, b"".join(answers))
        assert [client.receive()["throttle_time_ms"] for _ in asked] == [0, 1]


def test_frames_of_many_sizes_arrive_whole_and_in_order(staged, proxy):
    sizes = [2**power + step for power in range(6, 22) for step in (-40, -21, -4, 0, 1)]
    blobs = [(struct.pack(">i", size) * size)[:size] for size in sizes]
    staged.answers["SyncGroup"] = lambda asked: {
        "assignment": asked.body["assignments"][0]["assignment"]
    }
    with Wire(proxy(staged.address).port) as client:
        frames = [client.prepare("SyncGroup", 3, assignments=[{"assignment": b}]) for b in blobs]
        spawn(client.send_bytes, b"".join(frames))
        assert all(client.receive()["assignment"] == blob for blob in blobs)


@pytest.mark.alone
def test_a_brokers_port_works_at_once_after_a_restart(kafka, proxy):
    topic = kafka.topic()
    front = proxy(kafka.address, listener={"listen": lasting_address()})
    for offset in range(2):
        with Wire(front.node_port(1)) as client:
            answer = client.call("Produce", 9, **wire.produce(topic, b"x"))
            assert answer["responses"][0]["partition_responses"][0]["base_offset"] == offset
            front.kill()
        front.start()
