"""Every way of reaching a Schema Registry, and of failing to."""

import json
import re
from contextlib import ExitStack

import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient

from harness.limits import no_sooner_than
from localkafka import STORE_PASSWORD
from localregistry import Fault, StandIn

PASSWORD = "example:p@ss w\u00f6rd#"
TOKEN = "example-token-static"
CLIENT_SECRET = "example-client-secret"
WRONG = "not-the-password"
SECRETS = ("p@ss", "example-token", CLIENT_SECRET, WRONG, STORE_PASSWORD, "PRIVATE KEY", "YXBwO")

BASIC = {"basic": f"app:{PASSWORD}"}
BEARER = {"token": TOKEN}
OAUTH = {"oauth_client": f"app:{CLIENT_SECRET}"}
TLS = {"tls": True}
MTLS = {"tls": True, "client_certificate": True}

SSL = "schema.registry.ssl"
CA = f"{SSL}.ca.location={{pki}}/ca.pem"
CLIENT = f"{SSL}.certificate.location={{pki}}/client.pem"
USER_INFO = f"basic.auth.user.info=app:{PASSWORD}"


def store(kind, name, password=STORE_PASSWORD):
    return [f"{SSL}.{kind}.location={{pki}}/{name}", f"{SSL}.{kind}.password={password}"]


def oauth(secret=CLIENT_SECRET):
    own = {"issuer.endpoint.url": "{token_url}", "client.id": "app", "client.secret": secret}
    return [f"bearer.auth.{name}={value}" for name, value in own.items()]


@pytest.fixture
def serve(pki):
    """`serve(**switches)` starts a stand-in that has the subject `notes` with id 1."""
    with ExitStack() as running:

        def start(tls=False, **switches):
            registry = running.enter_context(StandIn(pki=pki if tls else None, **switches))
            registry.register("notes", '"string"')
            return registry

        yield start


@pytest.fixture
def properties(tmp_path, pki):
    """The flags that give a file of these lines, after one with the registry's URL."""

    def write(registry, lines=(), encoding="utf-8", newline="\n"):
        text = newline.join([f"schema.registry.url={registry.url}", *lines])
        path = tmp_path / "client.properties"
        text = text.format(pki=pki.folder, token_url=registry.token_url, url=registry.url)
        path.write_bytes(text.encode(encoding))
        return ["-F", path]

    return write


@pytest.fixture(scope="module")
def topic(kafka):
    return kafka.topic(b"\0\0\0\0\1\6oak")


def assert_listed(result):
    assert (result.status, [row["id"] for row in result.records]) == (0, [1]), result


def assert_refused(result, cause):
    assert cause in result.error
    assert not result.raw
    assert not [secret for secret in SECRETS if secret in result.stderr]


WAYS = {
    "prefix": ({"prefix": "/api/ccompat"}, ["schema.registry.url={url}/"]),
    "pem-ca": (TLS, [CA]),
    "pkcs12-trust": (TLS, store("truststore", "truststore.p12")),
    "jks-trust": (TLS, [*store("truststore", "truststore.jks"), f"{SSL}.truststore.type=JKS"]),
    "no-verification": (TLS, ["schema.registry.enable.ssl.certificate.verification=false"]),
    "ciphers": (TLS, [CA, f"{SSL}.cipher.suites=TLS_AES_128_GCM_SHA256"]),
    "pem-key": (MTLS, [CA, CLIENT, f"{SSL}.key.location={{pki}}/client.key"]),
    "encrypted-key": (
        MTLS,
        [
            CA,
            CLIENT,
            f"{SSL}.key.location={{pki}}/client-encrypted.key",
            f"{SSL}.key.password={STORE_PASSWORD}",
        ],
    ),
    "pkcs12-key": (MTLS, [CA, *store("keystore", "client.p12")]),
    "jks-key": (MTLS, [*store("truststore", "truststore.jks"), *store("keystore", "client.jks")]),
    "basic": (BASIC, ["basic.auth.credentials.source=USER_INFO", USER_INFO]),
    "basic-prefixed": (BASIC, [f"schema.registry.{USER_INFO}"]),
    "basic-inherited": (
        BASIC,
        [
            "security.protocol=SASL_PLAINTEXT",
            "sasl.mechanism=PLAIN",
            "sasl.username=app",
            f"sasl.password={PASSWORD}",
            "basic.auth.credentials.source=SASL_INHERIT",
        ],
    ),
    "token": (BEARER, [f"bearer.auth.token={TOKEN}"]),
    "oauth": (OAUTH, oauth()),
    "oauth-over-tls": (OAUTH | TLS, [CA, "bearer.auth.credentials.source=OAUTHBEARER", *oauth()]),
    "oauth-inherited": (
        OAUTH,
        [
            "security.protocol=SASL_PLAINTEXT",
            "sasl.mechanism=OAUTHBEARER",
            "sasl.oauthbearer.token.endpoint.url={token_url}",
            "sasl.oauthbearer.client.id=app",
            f"sasl.oauthbearer.client.secret={CLIENT_SECRET}",
            "bearer.auth.credentials.source=SASL_OAUTHBEARER_INHERIT",
        ],
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_way_to_connect(sluice, serve, properties, way):
    switches, lines = WAYS[way]
    assert_listed(sluice.run("schemas", *properties(serve(**switches), lines)))


@pytest.mark.parametrize(
    "encoding, newline",
    [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")],
)
def test_a_read_with_a_file_as_it_was_saved(sluice, serve, properties, topic, encoding, newline):
    lines = [CA + " ", *store("keystore", "client.p12"), "", USER_INFO]
    flags = properties(serve(**MTLS, **BASIC), lines, encoding, newline)
    read = ["read", topic, "-b", topic.kafka.address, "--value-serde", "registry"]
    assert sluice.run(*read, *flags).values == ['"oak"']


def test_a_file_in_an_unnamed_encoding_is_refused_by_its_line(sluice, serve, properties):
    flags = properties(serve(**BASIC), [USER_INFO], "latin-1", "\n")
    assert re.search(r"line \d+.*UTF-8", sluice.run("schemas", *flags).error)


@pytest.mark.parametrize(
    "switches, login",
    [
        (BASIC, {"username": "app", "password": "${env:PASSWORD}"}),
        (BEARER, {"token": "${env:TOKEN}"}),
    ],
)
def test_the_configuration_file(sluice, serve, pki, topic, tmp_path, switches, login):
    cluster = {
        "bootstrap": topic.kafka.address,
        "registry": {"url": serve(**TLS, **switches).url, **login},
        "properties": {f"{SSL}.ca.location": "ca.pem"},
        "serdes": [{"topics": ["*"], "value": "registry"}],
    }
    (tmp_path / "ca.pem").write_bytes(pki.ca.read_bytes())
    (tmp_path / "sluice.yaml").write_text(json.dumps({"clusters": {"main": cluster}}))
    env = {"PASSWORD": PASSWORD, "TOKEN": TOKEN + "\n"}
    result = sluice.run("read", topic, "--config", tmp_path / "sluice.yaml", env=env)
    assert result.values == ['"oak"'], result


def test_the_flag_wins_and_may_hold_a_login(sluice, serve, properties):
    named, in_file = serve(basic="app:p@ss"), serve()
    url = named.url.replace("//", "//app:p%40ss@")
    assert_listed(sluice.run("schemas", *properties(in_file), "--registry", url))
    assert not in_file.requests
    named.basic = "app:other"
    assert_refused(sluice.run("schemas", "--registry", url), f"{named.url}: it refused the login")


def test_the_machines_trust_is_the_default(sluice, serve, pki):
    url = serve(**TLS).url
    assert_listed(sluice.run("schemas", "--registry", url, env={"SSL_CERT_FILE": str(pki.ca)}))


def test_the_headers_beside_a_token_are_those_of_confluents_client(sluice, serve, properties):
    registry = serve(**OAUTH)
    more = ["scope=a b", "logical.cluster=lsrc-1", "identity.pool.id=pool-2"]
    lines = [*oauth(), *(f"bearer.auth.{each}" for each in more)]
    assert_listed(sluice.run("schemas", *properties(registry, lines)))
    token_request, *requests = registry.requests
    assert token_request.body == b"grant_type=client_credentials&scope=a%20b"

    theirs = dict(line.split("=") for line in lines[-2:]) | {
        "bearer.auth.credentials.source": "STATIC_TOKEN",
        "bearer.auth.token": registry.issued[0],
    }
    assert SchemaRegistryClient({"url": registry.url} | theirs).get_subjects() == ["notes"]
    for name in ("Authorization", "target-sr-cluster", "Confluent-Identity-Pool-Id"):
        assert {each.headers.get(name, "") for each in requests} == {
            registry.requests[-1].headers[name]
        }


def test_a_withdrawn_token_is_replaced(sluice, serve, properties):
    registry = serve(**OAUTH)
    registry.faults = [Fault(401, path="/latest", times=1)]
    assert_listed(sluice.run("schemas", *properties(registry, oauth())))
    assert len(registry.issued) == 2


REFUSALS = {
    "no-login": (BASIC, [], "wants a login"),
    "wrong-password": (BASIC, [f"basic.auth.user.info=app:{WRONG}"], "refused the login"),
    "wrong-token": (BEARER, [f"bearer.auth.token={WRONG}"], "refused the login"),
    "wrong-client-secret": (OAUTH, oauth(WRONG), "token endpoint refused the login"),
    "unknown-ca": (TLS, [], "certificate is not trusted; set schema.registry.ssl.ca.location"),
    "other-ca": (TLS, [f"{SSL}.ca.location={{pki}}/other-ca.pem"], "is not trusted"),
    "the-brokers-ca": (TLS, ["ssl.ca.location={pki}/ca.pem"], "is not trusted"),
    "no-client-certificate": (MTLS, [CA], "wants a TLS client certificate"),
    "other-client-certificate": (
        MTLS,
        [
            CA,
            f"{SSL}.certificate.location={{pki}}/other-ca.pem",
            f"{SSL}.key.location={{pki}}/other-ca.key",
        ],
        "refused the TLS client certificate",
    ),
    "wrong-store-password": (MTLS, [CA, *store("keystore", "client.p12", WRONG)], "password"),
    "wrong-path": (BASIC, [USER_INFO, "schema.registry.url={url}/api"], "URL's port and path"),
}


@pytest.fixture(
    params=[["--key-serde", "string", "--value-serde", "registry"], []],
    ids=["chosen", "preselected"],
)
def failing_read(request, sluice, topic):
    """A read that first needs the registry for a record, or to choose its serdes."""
    return lambda *flags: sluice.run(
        "read", topic, "-b", topic.kafka.address, *request.param, *flags
    )


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_fails_the_read(failing_read, serve, properties, case):
    switches, lines, cause = REFUSALS[case]
    assert_refused(failing_read(*properties(serve(**switches), lines)), cause)


@pytest.mark.parametrize(
    "fault, cause",
    [
        (Fault(500, json.dumps({"error_code": 50001, "message": PASSWORD})), "HTTP 500"),
        (Fault(403, json.dumps({"error_code": 40301, "message": PASSWORD})), "denies access"),
        (Fault(404, "<h1>Not Found</h1>"), "is not a Schema Registry's"),
        (Fault(200, "<h1>Sign in</h1>"), "is not a Schema Registry's"),
        (Fault(302, headers={"Location": "/again"}), "redirects more than"),
    ],
)
def test_a_bad_answer_fails_the_read(failing_read, serve, properties, fault, cause):
    registry = serve(**BASIC)
    registry.faults = [fault]
    assert_refused(failing_read(*properties(registry, [USER_INFO])), cause)


def test_a_registry_out_of_reach_fails_the_read(failing_read, dead_address):
    result = failing_read("--registry", f"http://app:{WRONG}@{dead_address}")
    assert_refused(result, f"the schema registry at http://{dead_address}: could not connect")


def test_a_wrong_path_on_the_real_registry_fails_the_read(failing_read, real_registry):
    for url in (real_registry.url + "/more", real_registry.url.partition("/apis")[0]):
        assert_refused(failing_read("--registry", url), "URL's port and path")


def test_the_wrong_scheme_is_named(sluice, serve):
    plain, secure = serve().url, serve(**TLS).url
    assert_refused(sluice.run("schemas", "--registry", plain.replace("http", "https")), "http://")
    assert_refused(sluice.run("schemas", "--registry", secure.replace("https", "http")), "https://")


def test_the_host_name_is_checked(sluice, pki, properties, monkeypatch):
    monkeypatch.setattr(pki, "server_cert", pki.folder / "wrong-name.pem")
    monkeypatch.setattr(pki, "server_key", pki.folder / "wrong-name.key")
    with StandIn(pki=pki) as registry:
        assert_refused(sluice.run("schemas", *properties(registry, [CA])), "not for this host name")
        any_host = [CA, f"{SSL}.endpoint.identification.algorithm="]
        assert sluice.run("schemas", *properties(registry, any_host)).status == 0


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429},
        {"status": 503},
        {"hang_up": True},
        {"status": 200, "headers": {"Content-Length": "9"}, "hang_up": True},
    ],
)
def test_a_passing_fault_is_ridden_out(sluice, serve, fault):
    registry = serve()
    registry.faults = [Fault(**fault, times=2)]
    assert_listed(sluice.run("schemas", "--registry", registry.url))


def test_it_waits_as_told(sluice, serve):
    registry = serve()
    registry.faults = [Fault(429, headers={"Retry-After": "2"}, times=1)]
    with no_sooner_than(2):
        assert_listed(sluice.run("schemas", "--registry", registry.url))


def test_a_wait_that_is_too_long_is_named(sluice, serve):
    registry = serve()
    registry.faults = [Fault(429, headers={"Retry-After": "3600"})]
    assert_refused(sluice.run("schemas", "--registry", registry.url), "asks for a wait of 3600 s")
    assert len(registry.requests) == 1


def test_a_refused_login_is_not_tried_again(sluice, serve):
    registry = serve(**BASIC)
    assert_refused(sluice.run("schemas", "--registry", registry.url), "wants a login")
    assert len(registry.requests) == 1


def test_the_next_server_takes_over_for_good(sluice, serve, dead_address):
    silent, busy, good = serve(), serve(), serve()
    silent.faults, busy.faults = [Fault(delay=600)], [Fault(503)]
    urls = ",".join([dead_address, silent.url, busy.url, good.url])
    assert_listed(sluice.run("schemas", "--registry", urls))
    assert [len(each.requests) for each in (silent, busy, good)] == [1, 1, 2]


def test_each_servers_failure_is_named(sluice, serve, dead_address):
    busy = serve()
    busy.faults = [Fault(503)]
    result = sluice.run("schemas", "--registry", f"{dead_address},{busy.url}")
    assert_refused(result, f"{dead_address}: could not connect")
    assert_refused(result, f"{busy.url}: it answered HTTP 503")


@pytest.mark.usefixtures("hurried")
def test_a_silent_registry_is_given_up_on(sluice, serve):
    registry = serve()
    registry.faults = [Fault(delay=600)]
    assert_refused(sluice.run("schemas", "--registry", registry.url), "does not answer in time")


def redirect(registry, location):
    registry.faults = [Fault(307, headers={"Location": location}, path="/subjects", times=1)]


def test_a_redirect_within_the_server_keeps_the_login(sluice, serve, properties):
    registry = serve(**BASIC)
    redirect(registry, "/subjects?moved=1")
    assert_listed(sluice.run("schemas", *properties(registry, [USER_INFO])))
    assert registry.asked("moved")


def test_a_redirect_to_another_server_carries_no_login(sluice, serve, properties):
    registry = serve(**MTLS, **BEARER)
    token = [f"bearer.auth.token={TOKEN}", "bearer.auth.identity.pool.id=pool-2"]
    flags = properties(registry, [CA, *store("keystore", "client.p12"), *token])

    def list_by_way_of(other):
        redirect(registry, other.url + "/subjects")
        return sluice.run("schemas", *flags)

    other = serve(**TLS)
    assert_listed(list_by_way_of(other))
    assert set(other.requests[0].headers) == {"Host", "User-Agent", "Accept", "Accept-Encoding"}
    assert_refused(list_by_way_of(serve(**TLS, **BEARER)), "redirects to another server")
    assert_refused(list_by_way_of(serve(**MTLS)), "redirects to another server")
    plain = serve()
    assert_refused(list_by_way_of(plain), "without TLS")
    assert not plain.requests


def test_a_proxy(sluice, serve, dead_address):
    # The stand-in looks only at a request's path, so it can play the proxy and what is behind it.
    proxy = serve()
    host, port = proxy.url.removeprefix("http://").split(":")
    flags = ["-X", f"schema.registry.proxy.host={host}", "-X", f"schema.registry.proxy.port={port}"]
    assert_listed(sluice.run("schemas", "--registry", dead_address, *flags))
    assert proxy.requests[0].path == f"http://{dead_address}/subjects"
