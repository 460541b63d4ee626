"""A listener that gives roles, to clients that reach the brokers under their own identity."""

import pytest
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient, NewTopic

from harness import unique, wait_until, wire
from harness.kafka import only
from harness.secure import Clients
from localkafka import PASSWORD, USER

DENIED_NAME = "TOPIC_AUTHORIZATION_FAILED"
ROLES = {
    "support": [{"allow": ["messages.read"]}],
    "writer": [{"allow": ["messages.read", "messages.write"]}],
    "operator": [{"allow": ["admin"]}],
}


def test_a_reader_neither_writes_nor_deletes(proxy, kafka, sluice):
    topic = kafka.topic("oak")
    running = proxy(kafka.address, listener={"default_roles": ["support"]}, roles=ROLES)
    assert sluice.run("read", topic, "-b", running.address).values == ["oak"]
    assert Clients(running.address, {}).produce(topic, "elm") is not None
    refusal = sluice.run("produce", topic, "-b", running.address, "--value", "elm").error
    assert f"cannot write to topic {topic}" in refusal
    admin = AdminClient({"bootstrap.servers": running.address})
    with pytest.raises(KafkaException, match="CLUSTER_AUTHORIZATION_FAILED"):
        only(admin.delete_topics([str(topic)]))
    assert topic.end_offsets() == [1]


def test_the_audit_topic_takes_no_writes_and_is_read_only_by_auditors(proxy, kafka, sluice):
    trail = kafka.topic("entry")
    roles = ROLES | {"auditor": [{"allow": ["audit.read"]}]}
    file = {"roles": roles, "server": {"audit": {"cluster": "twin", "topic": str(trail)}}}
    writer = proxy(kafka.address, listener={"default_roles": ["writer"]}, **file)
    assert "denied" in sluice.run("read", trail, "-b", writer.address).error
    auditor = proxy(kafka.address, listener={"default_roles": ["writer", "auditor"]}, **file)
    assert sluice.run("read", trail, "-b", auditor.address).values == ["entry"]
    assert Clients(auditor.address, {}).produce(trail, "forged") is not None
    assert trail.end_offsets() == [1]


@pytest.mark.parametrize(
    "listener, is_refused",
    [
        ("listen: '0.0.0.0:9192'", True),
        ("listen: '0.0.0.0:9192', tls: false", False),
        ("listen: '127.0.0.1:9192'", False),
    ],
)
def test_logins_that_the_cluster_encrypts_are_not_taken_in_the_clear(
    sluice, tmp_path, listener, is_refused
):
    file = tmp_path / "sluice.yaml"
    file.write_text(
        "clusters: {main: {bootstrap: '127.0.0.1:1', properties: {security.protocol: SASL_SSL}}}\n"
        f"proxy: {{listeners: [{{name: apps, {listener}}}]}}\n"
    )
    result = sluice.run("config", "check", file, "--offline")
    assert (result.status, "in the clear" in result.stderr) == (2 if is_refused else 0, is_refused)


def test_an_admin_manages_topics_and_reads_none(proxy, kafka, sluice):
    running = proxy(kafka.address, listener={"default_roles": ["operator"]}, roles=ROLES)
    admin, name = AdminClient({"bootstrap.servers": running.address}), unique("made")
    only(admin.create_topics([NewTopic(name, 1)]))
    wait_until(lambda: name in kafka.topic_names(), "the topic")
    only(admin.delete_topics([name]))
    assert "denied" in sluice.run("read", kafka.topic("oak"), "-b", running.address).error


def test_a_writer_learns_its_topics_limits(proxy, kafka, sluice):
    topic = kafka.topic(config={"cleanup.policy": "compact"})
    running = proxy(kafka.address, listener={"default_roles": ["writer"]}, roles=ROLES)
    refusal = sluice.run("produce", topic, "-b", running.address, "--value", "elm").error
    assert "is compacted, so a record needs a key" in refusal


def test_roles_that_a_reload_adds_or_empties_bind_every_client(proxy, kafka):
    topic, running = kafka.topic(), proxy(kafka.address, roles=ROLES)

    def write(connection):
        (answer,) = connection.call("Produce", 12, **wire.produce(topic, b"elm"))["responses"]
        return answer["partition_responses"][0]["error_code"]

    with wire.Wire(running.node_port(1)) as connection:
        assert write(connection) == 0
        running.listener["default_roles"] = ["writer"]
        assert running.reload()
        assert connection.is_closed()
    with wire.Wire(running.node_port(1)) as connection:
        assert write(connection) == 0
        running.listener["default_roles"] = []
        assert running.reload()
        assert write(connection) == 29


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256"])
def test_a_client_that_logs_in_has_the_grants_of_its_principal(proxy, secure_kafka, mechanism):
    readable, writable = secure_kafka.topic("oak"), secure_kafka.topic()
    grants = [
        {"allow": ["messages.read"], "topics": [str(readable)]},
        {"allow": ["messages.write"], "topics": [str(writable)]},
    ]
    running = proxy(
        secure_kafka.listener("SASL_PLAINTEXT"),
        cluster={"properties": {"security.protocol": "SASL_PLAINTEXT"}},
        listener={"principals": {USER: ["app"]}},
        roles={"app": grants},
    )
    login = {"sasl.mechanism": mechanism, "sasl.username": USER, "sasl.password": PASSWORD}
    client = Clients(running.address, {"security.protocol": "SASL_PLAINTEXT"} | login)
    assert client.produce(writable, "elm") is None
    assert client.produce(readable, "elm") == DENIED_NAME
    assert client.consume(readable) == "oak"
    assert client.consume(writable) == DENIED_NAME


@pytest.mark.parametrize("version", [1, 12])
def test_asking_for_a_topic_creates_it_only_for_a_writer(proxy, kafka, version):
    names = {role: unique(role) for role in ("support", "writer")}
    for role, name in names.items():
        running = proxy(kafka.address, listener={"default_roles": [role]}, roles=ROLES)
        with wire.Wire(running.address) as connection:
            connection.call("Metadata", version, topics=[{"name": name}])
    # The broker creates topics in order.
    wait_until(lambda: names["writer"] in kafka.topic_names(), "the writer's topic")
    assert names["support"] not in kafka.topic_names()
