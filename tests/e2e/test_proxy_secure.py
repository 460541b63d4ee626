"""The proxy with TLS and SASL, in front of a real secure broker."""

import base64
import hashlib
import hmac
import json
import re
import shutil
import ssl
import subprocess
import time

import pytest

from harness import wait_until, wire
from harness.batches import batch_values
from harness.proxy import lasting_address
from harness.secure import Authority, Clients, deliver
from harness.waiting import PATIENCE
from harness.wire import Wire
from localkafka import PASSWORD, REAUTH_MS, USER, Listener

WRONG = "not-the-password"
LOGGED = {"filters": [{"type": "log"}]}
SASL_FAILED = 58


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def topic(secure_kafka):
    """Its first record is "first"."""
    return secure_kafka.topic("first")


@pytest.fixture
def front(proxy, secure_kafka):
    """A proxy that logs requests, in front of one of the broker's listeners."""

    def make(back, properties=None, start=True, **listener):
        known = {"security.protocol": back.protocol}
        if back.protocol.endswith("SSL"):
            known["ssl.ca.location"] = str(secure_kafka.pki.ca)
        cluster = {"properties": known | (properties or {})}
        return proxy(
            secure_kafka.listener(back), start, cluster=cluster, listener=LOGGED | listener
        )

    return make


def login(mechanism, password=PASSWORD):
    settings = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": mechanism}
    if mechanism != "OAUTHBEARER":
        return settings | {"sasl.username": USER, "sasl.password": password}
    return settings | {
        "enable.sasl.oauthbearer.unsecure.jwt": "true",
        "sasl.oauthbearer.config": f"principal={USER}",
    }


def principals(running, api):
    """Who the `log` filter says has sent this API. None stands for an unknown client."""
    lines = wait_until(lambda: re.findall(rf"api={api} .*", running.log), f"a logged {api}")
    return {found[1] if (found := re.search(r"principal=(\S+)", line)) else None for line in lines}


def flags(settings, flag):
    return [part for name, value in settings.items() for part in (flag, f"{name}={value}")]


def first_by_kcat(address, topic, settings):
    command = ["kcat", "-b", address, "-C", "-t", str(topic), "-c", "1", *flags(settings, "-X")]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True)


def first_by_sluice(sluice, address, topic, settings):
    read = sluice.run("read", topic, "-b", address, *flags(settings, "-X"))
    assert read.status == 0, read
    return min(read.records, key=lambda record: record["offset"])["value"]


def is_served(connection):
    try:
        connection.send_bytes(wire.request_frame("Metadata", 12))
        return connection.receive_frame() is not None
    except (ssl.SSLError, ConnectionError):
        return False


@pytest.mark.parametrize(
    ("tls", "back"), [(True, Listener.PLAINTEXT), (False, Listener.SSL), (True, Listener.SSL)]
)
def test_tls_on_either_side(front, authority, topic, sluice, tls, back):
    running = front(back, **({"tls": authority.listener()} if tls else {}))
    settings = authority.settings() if tls else {}
    clients = Clients(running.address, settings)
    assert clients.produce(topic, "x" * 500_000) is None
    assert clients.consume(topic) == "first"
    assert first_by_kcat(running.address, topic, settings).stdout == "first\n"
    assert first_by_sluice(sluice, running.address, topic, settings) == "first"
    assert principals(running, "Fetch") == {None}


@pytest.mark.parametrize("fault", ["name", "authority"])
def test_a_broker_that_cannot_be_verified_is_not_used(front, secure_kafka, fault):
    other = {"ssl.ca.location": str(secure_kafka.pki.other_ca)}
    running = front(Listener.WRONG_NAME) if fault == "name" else front(Listener.SSL, other)
    with Wire(running.address) as connection:
        assert not is_served(connection)
    running.wait_for_log("closed: .*certificate")


@pytest.mark.parametrize("demand", ["required", "optional"])
def test_client_certificates(front, authority, tmp_path, demand):
    tls = authority.listener(client_ca=authority.ca, client_certificate=demand)
    running = front(Listener.PLAINTEXT, tls=tls, upstream_identity="shared")

    def served(identity):
        with Wire(running.address, authority.context(identity)) as connection:
            return is_served(connection)

    assert not served(Authority(tmp_path).issue("stranger"))
    running.wait_for_log("closed: .*certificate")
    assert served(authority.issue("alice"))
    running.wait_for_log("alice may not")
    assert served(None) == (demand == "optional")
    assert "stranger may not" not in running.log


def test_brokers_share_one_port_by_sni(front, authority, topic):
    running = front(Listener.SSL, tls=authority.listener(), advertise="b{node}.localhost")
    with Wire(running.address, authority.context()) as bootstrap:
        (broker,) = bootstrap.call("Metadata", 12)["brokers"]
    assert (broker["host"], broker["port"]) == ("b1.localhost", running.port)
    with Wire(running.address, authority.context(), broker["host"]) as connection:
        (fetched,) = connection.call("Fetch", 12, **wire.fetch(topic, max_bytes=1))["responses"]
    assert batch_values(fetched["partitions"][0]["records"]) == {0: b"first"}

    any_name = authority.context()
    any_name.check_hostname = False
    with Wire(running.address, any_name, "b7.localhost") as connection:
        assert not is_served(connection)
    running.wait_for_log("closed: .*broker 7")


def test_sighup_swaps_certificates_and_a_bad_file_keeps_the_old(front, authority):
    tls = authority.listener("old")
    running = front(Listener.PLAINTEXT, tls=tls)

    def shown():
        with Wire(running.address, authority.context()) as connection:
            assert is_served(connection)
            return connection.socket.getpeercert()["subject"][-1][0][1]

    with Wire(running.address, authority.context()) as lasting:
        assert is_served(lasting)
        certificate, key = authority.issue("new")
        shutil.copy(certificate, tls["certificate"])
        assert not running.reload(), "the key is still the old one"
        assert shown() == "old"
        shutil.copy(key, tls["key"])
        assert running.reload()
        assert shown() == "new"
        shutil.copy(running.file, tls["certificate"])
        assert not running.reload()
        assert shown() == "new"
        assert is_served(lasting)


def test_a_plain_client_on_a_tls_port(front, authority):
    running = front(Listener.PLAINTEXT, tls=authority.listener())
    with Wire(running.address) as connection:
        assert not is_served(connection)
    running.wait_for_log("closed: .*(expect.* TLS|TLS.* expected)")


def test_a_tls_client_on_a_plain_port(front, authority):
    running = front(Listener.PLAINTEXT)
    with pytest.raises((ssl.SSLError, ConnectionError)):
        Wire(running.address, authority.context())
    running.wait_for_log("closed: .*TLS")


@pytest.mark.parametrize(
    ("back", "protocol"), [(Listener.SSL, "PLAINTEXT"), (Listener.PLAINTEXT, "SSL")]
)
def test_a_tls_mismatch_with_the_broker(front, back, protocol):
    running = front(back, {"security.protocol": protocol})
    with Wire(running.address) as connection:
        assert not is_served(connection)
    running.wait_for_log("closed: .*TLS")


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"])
def test_a_login_passes_through_and_names_the_principal(front, topic, sluice, mechanism):
    running = front(Listener.SASL_PLAINTEXT)
    settings = login(mechanism)
    clients = Clients(running.address, settings)
    assert clients.produce(topic, "more") is None
    assert clients.consume(topic) == "first"
    # Kafka 4 refuses the SCRAM of the older librdkafka in kcat, with or without a proxy.
    if not mechanism.startswith("SCRAM"):
        assert first_by_kcat(running.address, topic, settings).stdout == "first\n"
    assert first_by_sluice(sluice, running.address, topic, settings) == "first"
    assert principals(running, "Produce") == principals(running, "Fetch") == {USER}
    assert principals(running, "SaslAuthenticate") == {None}
    assert PASSWORD not in running.log


def test_a_login_outranks_a_certificate_and_acls_still_bind(front, authority, secure_kafka, topic):
    closed = secure_kafka.topic("private")
    secure_kafka.deny(closed)
    running = front(Listener.SASL_SSL, tls=authority.listener(client_ca=authority.ca))
    settings = authority.settings("alice") | login("SCRAM-SHA-512")
    clients = Clients(running.address, settings | {"security.protocol": "SASL_SSL"})
    assert clients.consume(topic) == "first"
    assert clients.consume(closed) == "TOPIC_AUTHORIZATION_FAILED"
    assert clients.produce(closed, "more") == "TOPIC_AUTHORIZATION_FAILED"
    assert principals(running, "SaslHandshake") == {"alice"}
    assert principals(running, "Fetch") == {USER}


def plain(send, password=PASSWORD):
    return send(f"\0{USER}\0{password}".encode())


def scram(send, password=PASSWORD):
    first = f"n={USER},r=nonce"
    challenge = send(f"n,,{first}".encode()).decode()
    told = dict(field.split("=", 1) for field in challenge.split(","))
    salted = hashlib.pbkdf2_hmac(
        "sha256", password.encode(), base64.b64decode(told["s"]), int(told["i"])
    )
    key = hmac.digest(salted, b"Client Key", "sha256")
    last = f"c=biws,r={told['r']}"
    signed = f"{first},{challenge},{last}".encode()
    signature = hmac.digest(hashlib.sha256(key).digest(), signed, "sha256")
    proof = bytes(a ^ b for a, b in zip(key, signature, strict=True))
    return send(f"{last},p=".encode() + base64.b64encode(proof))


BY_HAND = pytest.mark.parametrize(
    ("mechanism", "log_in"), [("PLAIN", plain), ("SCRAM-SHA-256", scram)]
)


def shake_hands(connection, mechanism, version=1):
    """Return what sends a token and gives the answer, or None for a refusal."""
    assert connection.call("SaslHandshake", version, mechanism=mechanism)["error_code"] == 0

    def bare(token):
        connection.send_bytes(wire.framed(token))
        return connection.receive_frame()

    def wrapped(token):
        answer = connection.call("SaslAuthenticate", 1, auth_bytes=token)
        assert answer["error_code"] in (0, SASL_FAILED)
        return None if answer["error_code"] else answer["auth_bytes"]

    return wrapped if version else bare


@BY_HAND
@pytest.mark.parametrize("version", [0, 1])
def test_only_the_right_password_gives_a_principal(front, mechanism, log_in, version):
    running = front(Listener.SASL_PLAINTEXT)
    with Wire(running.address) as connection:
        assert log_in(shake_hands(connection, mechanism, version), WRONG) is None
        assert not is_served(connection)
    assert "principal=" not in running.log
    with Wire(running.address) as connection:
        assert log_in(shake_hands(connection, mechanism, version)) is not None
        assert connection.call("DescribeCluster", 0)["brokers"][0]["port"] == running.node_port(1)
    assert principals(running, "DescribeCluster") == {USER}
    assert PASSWORD not in running.log
    assert WRONG not in running.log


def bearer(**claims):
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims)]
    token = b".".join(base64.urlsafe_b64encode(part).rstrip(b"=") for part in parts)
    return b"n,,\1auth=Bearer " + token + b".\1\1"


def test_a_refused_token_names_nobody_and_the_claim_can_be_chosen(front):
    running = front(Listener.SASL_PLAINTEXT, principal_claim="email")
    with Wire(running.address) as connection:
        send = shake_hands(connection, "OAUTHBEARER")
        assert b"invalid_token" in send(bearer(sub="a", email="late@example.org", exp=1))
        assert send(bearer(sub="b", email="b@example.org", exp=int(time.time()) + 600)) == b""
        assert is_served(connection)
    assert principals(running, "Metadata") == {"b@example.org"}
    assert "late@" not in running.log


@pytest.mark.alone
def test_a_session_is_renewed_on_its_connection(front, topic):
    running = front(Listener.REAUTH)
    producer = Clients(running.address, login("SCRAM-SHA-256")).producer()
    assert deliver(producer, topic, "more") is None
    start = time.monotonic()

    def has_outlived_its_login():
        assert deliver(producer, topic, "more") is None
        # A client that is late for a renewal connects again, and renews the next login.
        renewed = USER in principals(running, "SaslHandshake")
        return renewed and time.monotonic() - start > 1.5 * REAUTH_MS / 1000

    wait_until(has_outlived_its_login, "a login to be renewed")
    assert principals(running, "SaslHandshake") == {None, USER}
    assert principals(running, "Produce") == {USER}


@pytest.mark.parametrize("node", [None, 1])
def test_a_client_never_gets_the_clusters_login(front, topic, node):
    running = front(Listener.SASL_PLAINTEXT, login("PLAIN"))
    with Wire(running.node_port(node) if node else running.port) as connection:
        assert connection.call("ApiVersions", 0)["error_code"] == 0
        connection.send("Fetch", 12, **wire.fetch(topic))
        assert connection.is_closed()
    assert Clients(running.address, login("SCRAM-SHA-256")).consume(topic) == "first"


@pytest.mark.alone
def test_a_restart_with_no_cluster_login_under_a_live_producer(front, secure_kafka):
    running = front(Listener.SASL_PLAINTEXT, listen=lasting_address())
    fresh = secure_kafka.topic()
    producer = Clients(running.address, login("SCRAM-SHA-256")).producer(enable_idempotence=True)
    assert deliver(producer, fresh, "before") is None
    running.kill()
    running.start()
    assert deliver(producer, fresh, "after") is None
    assert fresh.end_offsets() == [2]
    assert principals(running, "Produce") == {USER}


@pytest.mark.parametrize("case", ["client certificates", "the proxy's certificate", "SASL"])
def test_whose_identity_reaches_the_broker_has_to_be_clear(
    front, authority, secure_kafka, sluice, case
):
    if case == "SASL":
        unclear = front(Listener.SASL_PLAINTEXT, login("PLAIN"), False, upstream_identity="shared")
    elif case == "client certificates":
        unclear = front(Listener.SSL, start=False, tls=authority.listener(client_ca=authority.ca))
    else:
        own = {"ssl.certificate.location": str(secure_kafka.pki.client_cert)}
        own |= {"ssl.key.location": str(secure_kafka.pki.client_key)}
        unclear = front(Listener.MTLS, own, False)
    assert "upstream_identity" in sluice.run("proxy", "--config", unclear.file).error
    assert "upstream_identity" in sluice.run("config", "check", unclear.file).error
