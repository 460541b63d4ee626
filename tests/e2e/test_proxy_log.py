"""The proxy's `log` filter."""

import base64
import re
from urllib.parse import unquote

import pytest
from confluent_kafka import Consumer, Producer, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient

from harness import Record, unique
from harness.kafka import only, send
from harness.waiting import PATIENCE
from harness.wire import Wire
from localkafka import PASSWORD, USER

LOGGED = {"filters": [{"type": "log"}]}


def requests(running, api=None):
    """The fields of each request's line."""
    lines = [
        [field.split("=") for field in found.split(" ")]
        for found in re.findall(r"\bapi=.*", running.log)
    ]
    assert all(len(dict(fields)) == len(fields) for fields in lines), "a field is there twice"
    return [line for line in map(dict, lines) if api in (None, line["api"])]


def topic_id(topic):
    found = only(topic.kafka.admin.describe_topics(TopicCollection([topic.name]))).topic_id
    return str(found).replace("+", "-").replace("/", "_")


def names(line, topic):
    return line.get("topics") == topic.name or line.get("topic_ids") == topic_id(topic)


def first_value(settings, topic):
    consumer = Consumer(settings | {"group.id": unique("g"), "enable.auto.commit": False})
    try:
        consumer.assign([TopicPartition(topic.name, 0, 0)])
        return consumer.poll(PATIENCE).value()
    finally:
        consumer.close()


def test_requests_are_logged_without_their_records_or_password(proxy, secure_kafka):
    topic = secure_kafka.topic()
    running = proxy(secure_kafka.listener("SASL_PLAINTEXT"), listener=LOGGED)
    settings = {
        "bootstrap.servers": running.address,
        "client.id": "billing-1",
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": USER,
        "sasl.password": PASSWORD,
    }
    value = "canary-value" * 100
    record = Record(value, "canary-key", headers=[("canary-name", "canary-header")])
    send(Producer(settings), topic.name, [record])
    assert first_value(settings, topic) == value.encode()
    running.stop()

    (produced,) = requests(running, "Produce")
    assert (produced["client_id"], produced["principal"]) == ("billing-1", USER)
    assert int(produced["version"]) >= 7
    assert int(produced["correlation_id"]) > 0
    assert len(value) < int(produced["size"]) < len(value) + 300
    assert names(produced, topic)
    assert names(requests(running, "Fetch")[0], topic)
    logins = requests(running, "SaslAuthenticate")
    assert logins
    assert not any("principal" in login for login in logins)
    token = f"\0{USER}\0{PASSWORD}".encode()
    for secret in ["canary", PASSWORD, base64.b64encode(token).decode(), token.hex()]:
        assert secret not in running.log


@pytest.mark.parametrize(
    "client_id",
    ['x principal=admin,"y"%41', "x\napi=Forged\r\x1b[2J\u2028", "\u00e8" * 9000],
    ids=len,
)
def test_a_client_id_stays_one_short_field(proxy, kafka, client_id):
    running = proxy(kafka.address, listener=LOGGED)
    admin = AdminClient({"bootstrap.servers": running.address, "client.id": client_id})
    admin.list_topics(kafka.topic().name, PATIENCE)
    lines = requests(running)
    assert {"ApiVersions", "Metadata"} <= {line["api"] for line in lines}
    for line in lines:
        assert set(line) == {"api", "version", "correlation_id", "size", "client_id"}
        shown = line["client_id"]
        assert re.fullmatch(r"[\w%]{1,252}\*?", shown, re.ASCII)
        if len(client_id) < 100:
            assert unquote(shown) == client_id
        else:
            assert shown.startswith("%C3%A8")
            assert shown.endswith("*")


def test_topic_names_are_escaped_and_ten_at_most(proxy, kafka):
    running = proxy(kafka.address, listener=LOGGED)
    topics = ["a,b principal=admin", "x" * 249, "y" * 30_000, *map(str, range(9))]
    with Wire(running.address) as client:
        frame = client.prepare("Fetch", 12, topics=[{"topic": topic} for topic in topics])
        client.send_bytes(frame)
        client.receive()
    (line,) = requests(running)
    assert 0 <= len(frame) - int(line.pop("size")) <= 4
    assert line == {
        "api": "Fetch",
        "version": "12",
        "correlation_id": "1",
        "client_id": "by-hand",
        "topics": f"a%2Cb%20principal%3Dadmin,{'x' * 249},{'y' * 249}*,0,1,2,3,4,5,6",
        "more_topics": "2",
    }


def test_it_takes_no_settings(proxy, sluice, dead_address):
    listener = {"filters": [{"type": "log", "level": "canary"}]}
    error = sluice.run(
        "proxy", "--config", proxy(dead_address, False, listener=listener).file
    ).error
    assert re.search(r"line \d+: level is an unknown key; the log filter takes no settings", error)
    assert "canary" not in error
