"""Every way of connecting, against the listeners of a real secure broker."""

import base64
import http.server
import json
import re
import ssl
import threading
import time
from contextlib import contextmanager

import pytest

from localkafka import PASSWORD, REAUTH_MS, STORE_PASSWORD, USER, Listener
from localkafka.java import run

WRONG = "not-the-password"
KEY_PASSWORD = "example-key-password"
CLIENT_SECRET = "example-client-secret"
SECRETS = (PASSWORD, STORE_PASSWORD, WRONG, KEY_PASSWORD, CLIENT_SECRET, "PRIVATE KEY")
MODULES = "org.apache.kafka.common.security"

CA = "ssl.ca.location={pki}/ca.pem"
CLIENT = "ssl.certificate.location={pki}/client.pem"


def login(mechanism, password=PASSWORD):
    return [f"sasl.mechanisms={mechanism}", f"sasl.username={USER}", f"sasl.password={password}"]


def jaas(mechanism, module, **options):
    lines = "".join(f' \\\n    {name}="{value}"' for name, value in options.items())
    return [f"sasl.mechanism={mechanism}", f"sasl.jaas.config={MODULES}.{module} required{lines};"]


def oauth_jaas(**options):
    return jaas("OAUTHBEARER", "oauthbearer.OAuthBearerLoginModule", **options)


def store(kind, path, password=STORE_PASSWORD):
    return [f"ssl.{kind}.location={path}", f"ssl.{kind}.password={password}"]


WAYS = {
    "pem-ca": (Listener.SSL, [CA]),
    "ca-folder": (Listener.SSL, ["ssl.ca.location={more}/hashed"]),
    "der-ca": (Listener.SSL, ["ssl.ca.location={more}/ca.der"]),
    "pkcs12-trust": (Listener.SSL, store("truststore", "{pki}/truststore.p12")),
    "jks-trust": (Listener.SSL, store("truststore", "{pki}/truststore.jks")),
    "jks-trust-no-password": (Listener.SSL, ["ssl.truststore.location={pki}/truststore.jks"]),
    "no-verification": (Listener.WRONG_NAME, ["enable.ssl.certificate.verification=false"]),
    "any-host": (Listener.WRONG_NAME, [CA, "ssl.endpoint.identification.algorithm=none"]),
    "any-host-java": (Listener.WRONG_NAME, [CA, "ssl.endpoint.identification.algorithm="]),
    "java-ciphers": (
        Listener.SSL,
        [CA, "ssl.cipher.suites=TLS_AES_128_GCM_SHA256, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"],
    ),
    "pem-key": (Listener.MTLS, [CA, CLIENT, "ssl.key.location={pki}/client.key"]),
    **{
        name: (
            Listener.MTLS,
            [CA, CLIENT, f"ssl.key.location={key}", f"ssl.key.password={STORE_PASSWORD}"],
        )
        for name, key in [
            ("encrypted-key", "{pki}/client-encrypted.key"),
            ("traditional-key", "{more}/traditional.key"),
        ]
    },
    "inline-pem": (
        Listener.MTLS,
        [
            "ssl.keystore.type=PEM",
            "ssl.truststore.certificates={ca_text}",
            "ssl.keystore.certificate.chain={cert_text}",
            "ssl.keystore.key={key_text}",
        ],
    ),
    "pkcs12-key": (Listener.MTLS, [CA, *store("keystore", "{pki}/client.p12")]),
    "legacy-pkcs12-key": (Listener.MTLS, [CA, *store("keystore", "{more}/legacy.p12")]),
    "jks-key": (Listener.MTLS, [CA, *store("keystore", "{pki}/client.jks")]),
    "jks-key-password": (
        Listener.MTLS,
        [CA, *store("keystore", "{more}/two.jks"), f"ssl.key.password={KEY_PASSWORD}"],
    ),
    "intermediate-ca": (Listener.MTLS, [CA, "ssl.keystore.location={more}/chain.pem"]),
    "plain": (Listener.SASL_PLAINTEXT, login("PLAIN")),
    "scram-256": (Listener.SASL_PLAINTEXT, login("SCRAM-SHA-256")),
    "scram-512-tls": (Listener.SASL_SSL, [CA, *login("SCRAM-SHA-512")]),
    "java-plain": (
        Listener.SASL_PLAINTEXT,
        jaas("PLAIN", "plain.PlainLoginModule", username=USER, password=PASSWORD),
    ),
    "java-scram": (
        Listener.SASL_SSL,
        [
            *jaas("SCRAM-SHA-512", "scram.ScramLoginModule", username=USER, password=PASSWORD),
            *store("truststore", "{pki}/truststore.jks"),
            "value.deserializer=org.apache.kafka.common.serialization.StringDeserializer",
            "request.timeout.ms : 20000",
            "auto.offset.reset latest",
            "application.own.setting=1",
        ],
    ),
    "unsecured-jwt": (
        Listener.SASL_PLAINTEXT,
        [
            "sasl.mechanism=OAUTHBEARER",
            "enable.sasl.oauthbearer.unsecure.jwt=true",
            f"sasl.oauthbearer.config=principal={USER} scope=a,b lifeSeconds=600 extension_x=1",
        ],
    ),
    "java-unsecured-jwt": (
        Listener.SASL_SSL,
        [CA, *oauth_jaas(unsecuredLoginStringClaim_sub=USER, unsecuredLoginListClaim_scope="|a|b")],
    ),
}

# The listener, the properties, and a pattern for the cause.
FAILURES = {
    "plain-to-tls": (Listener.SSL, ["security.protocol=PLAINTEXT"], "expects? TLS"),
    "tls-to-plain": (Listener.PLAINTEXT, ["security.protocol=SSL", CA], "not.* TLS"),
    "system-trust": (Listener.SSL, [], "certificate.* not trusted"),
    "other-ca": (Listener.SSL, ["ssl.ca.location={pki}/other-ca.pem"], "not trusted"),
    "wrong-host": (Listener.WRONG_NAME, [CA], "host name"),
    "no-client-certificate": (Listener.MTLS, [CA], "client certificate"),
    "foreign-client-certificate": (
        Listener.MTLS,
        [CA, "ssl.certificate.location={pki}/other-ca.pem", "ssl.key.location={pki}/other-ca.key"],
        "client certificate",
    ),
    "no-login": (Listener.SASL_PLAINTEXT, ["security.protocol=PLAINTEXT"], "wants? a SASL login"),
    "no-login-tls": (Listener.SASL_SSL, ["security.protocol=SSL", CA], "wants? a SASL login"),
    "needless-login": (
        Listener.PLAINTEXT,
        ["security.protocol=SASL_PLAINTEXT", *login("PLAIN")],
        "no SASL login",
    ),
    "wrong-password": (Listener.SASL_PLAINTEXT, login("PLAIN", WRONG), "authentication failed"),
    "wrong-scram-password": (
        Listener.SASL_SSL,
        [CA, *login("SCRAM-SHA-256", WRONG)],
        "authentication failed",
    ),
    "token-without-subject": (
        Listener.SASL_PLAINTEXT,
        ["sasl.mechanism=OAUTHBEARER", "sasl.oauthbearer.config=principalClaimName=x principal=a"],
        "authentication failed",
    ),
    "wrong-jks-password": (
        Listener.SSL,
        store("truststore", "{pki}/truststore.jks", WRONG),
        r"line \d: ssl.truststore.location: the store's password is wrong",
    ),
    "missing-key-password": (
        Listener.MTLS,
        [CA, *store("keystore", "{more}/two.jks")],
        "ssl.key.password",
    ),
    "wrong-key-password": (
        Listener.MTLS,
        [CA, CLIENT, "ssl.key.location={pki}/client-encrypted.key", f"ssl.key.password={WRONG}"],
        "ssl.key.password",
    ),
    "certificate-without-key": (Listener.MTLS, [CA, CLIENT], "needs its key"),
    "misspelt": (Listener.SSL, [f"ssl.key.pasword={WRONG}"], "did you mean ssl.key.password"),
}


@pytest.fixture(scope="module")
def topic(secure_kafka):
    return secure_kafka.topic("oak")


@pytest.fixture(scope="module")
def places(secure_kafka, tmp_path_factory):
    """What the braces in the tables stand for, with the broker's keys in some more formats."""
    pki, more = secure_kafka.pki, tmp_path_factory.mktemp("stores")
    (more / "hashed").mkdir()
    (more / "pki").symlink_to(pki.folder)
    locked = f"-passout pass:{STORE_PASSWORD}"
    new = "req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
    for command in [
        "x509 -in pki/ca.pem -out hashed/ca.pem",
        "rehash hashed",
        "x509 -in pki/ca.pem -outform DER -out ca.der",
        f"rsa -in pki/client.key -traditional -aes128 -out traditional.key {locked}",
        f"pkcs12 -export -legacy -in pki/client.pem -inkey pki/client.key -out legacy.p12 {locked}",
        f"{new} -subj /CN=middle -CA pki/ca.pem -CAkey pki/ca.key -keyout middle.key"
        " -out middle.pem -addext basicConstraints=critical,CA:TRUE",
        f"{new} -subj /CN=leaf -CA middle.pem -CAkey middle.key -keyout leaf.key -out leaf.pem",
    ]:
        run(["openssl", *command.split()], more)
    parts = [(more / name).read_text() for name in ("middle.pem", "leaf.key", "leaf.pem")]
    (more / "chain.pem").write_text("".join(parts))
    (more / "two.jks").write_bytes(pki.client_jks.read_bytes())
    change = f"-keypasswd -alias client -keystore two.jks -storepass {STORE_PASSWORD}"
    run(["keytool", *change.split(), "-new", KEY_PASSWORD], more)
    texts = {"ca_text": pki.ca, "cert_text": pki.client_cert, "key_text": pki.client_key}
    inline = {name: " \\\n  ".join(path.read_text().splitlines()) for name, path in texts.items()}
    return {"pki": pki.folder, "more": more, **inline}


@pytest.fixture
def flags(secure_kafka, places, tmp_path):
    """The flags that reach a listener with a file of these properties."""

    def write(listener, lines):
        address = secure_kafka.listener(listener)
        start = [f"bootstrap.servers={address}", f"security.protocol={listener.protocol}"]
        path = tmp_path / "client.properties"
        path.write_text("\n".join([*start, *lines]).format(**places))
        return ["-F", path]

    return write


@pytest.fixture
def attempt(sluice, topic, fetcher):
    """Reads the topic. Whatever happens, it must be over in 15 s and show no secret."""

    def read(*args, **options):
        result = sluice.run("read", topic, "--fetcher", fetcher, *args, timeout=15, **options)
        assert not [secret for secret in SECRETS if secret in result.stderr + result.stdout]
        return result

    return read


def assert_read(result):
    assert (result.status, result.values) == (0, ["oak"]), result


def assert_refused(result, cause):
    assert (result.status, result.stdout) == (2, ""), result
    assert re.search(cause, result.stderr), result


@pytest.mark.parametrize("way", WAYS)
def test_connects(attempt, flags, way):
    assert_read(attempt(*flags(*WAYS[way])))


@pytest.mark.parametrize("failure", FAILURES)
def test_names_the_cause(attempt, flags, failure):
    listener, lines, cause = FAILURES[failure]
    assert_refused(attempt(*flags(listener, lines)), cause)


def test_the_environment_names_brokers_and_trust(attempt, secure_kafka):
    by_name = secure_kafka.listener(Listener.SSL).replace("127.0.0.1", "SSL://localhost")
    assert_read(attempt(env={"SLUICE_BROKERS": by_name, "SSL_CERT_FILE": secure_kafka.pki.ca}))


def test_a_property_flag_beats_the_file(attempt, flags):
    wrong = jaas("PLAIN", "plain.PlainLoginModule", username=USER, password=WRONG)
    assert_read(attempt(*flags(Listener.SASL_PLAINTEXT, wrong), "-X", f"sasl.password={PASSWORD}"))


def test_a_file_saved_on_windows(attempt, flags):
    flag, path = flags(*WAYS["java-scram"])
    path.write_text(path.read_text(), encoding="utf-16", newline="\r\n")
    assert_read(attempt(flag, path))


def test_a_configuration_file(attempt, flags, secure_kafka, tmp_path):
    (tmp_path / "beside.pem").write_text(secure_kafka.pki.ca.read_text())
    flags(Listener.SASL_SSL, ["ssl.ca.location=beside.pem", *login("SCRAM-SHA-256", WRONG)])
    (tmp_path / "sluice.yaml").write_text(
        """
        clusters:
          other: {bootstrap: "${env:NOT_SET}"}
          main:
            properties_file: client.properties
            properties: {sasl.password: "${env:SECRET}"}
            serdes: [{topics: [no-such-*], value: int32}, {topics: ["t-*"], value: hex}]
        """
    )
    chosen = ["--config", tmp_path / "sluice.yaml", "--cluster", "main"]
    result = attempt(*chosen, env={"SECRET": PASSWORD})
    assert [record["valueSerde"] for record in result.records] == ["hex"], result
    assert_refused(attempt(*chosen), "line 6: .*SECRET")


@pytest.mark.parametrize("command", ["topics", "groups"])
def test_the_other_commands_connect_the_same_way(sluice, flags, command):
    assert sluice.run(command, *flags(*WAYS["java-scram"])).status == 0
    listener, lines, cause = FAILURES["wrong-password"]
    assert_refused(sluice.run(command, *flags(listener, lines), timeout=15), cause)


@pytest.mark.parametrize("case", ["tls-to-plain", "no-login"])
def test_a_listing_names_a_cause_that_only_one_client_sees(sluice, flags, case):
    listener, lines, cause = FAILURES[case]
    assert_refused(sluice.run("topics", *flags(listener, lines), timeout=30), cause)


def test_kerberos_goes_to_librdkafka(sluice, topic, flags):
    read = ["read", topic, *flags(Listener.SASL_PLAINTEXT, ["sasl.mechanism=GSSAPI"])]
    assert_refused(sluice.run(*read, timeout=15), "SASL mechanism.*SCRAM-SHA-256")
    assert_refused(sluice.run(*read, "--fetcher", "direct"), "only librdkafka.*GSSAPI")


@pytest.mark.alone
def test_a_follow_outlives_its_login(sluice, secure_kafka, flags, fetcher):
    live = secure_kafka.topic("before")
    reach = flags(Listener.REAUTH, login("SCRAM-SHA-256"))
    running = sluice.start("read", live, "--follow", "--offset", 0, "--fetcher", fetcher, *reach)
    assert running.take(1)[0]["value"] == "before"
    assert not running.has_output(REAUTH_MS * 1.5 / 1000)
    live.produce("after")
    assert running.take(1)[0]["value"] == "after"


def test_large_responses_over_tls(sluice, secure_kafka, flags, fetcher):
    values = [f"{n:04}" * 50_000 for n in range(40)]
    read = ["read", secure_kafka.topic(*values), "--fetcher", fetcher]
    assert sluice.run(*read, *flags(Listener.SSL, [CA])).values == values


class TokenHandler(http.server.BaseHTTPRequestHandler):
    """An identity provider that issues the unsigned tokens that the broker takes."""

    def do_POST(self):
        self.server.forms.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        known = "Basic " + base64.b64encode(f"app:{CLIENT_SECRET}".encode()).decode()
        granted = self.headers["Authorization"] == known
        parts = [{"alg": "none"}, {"sub": USER, "exp": int(time.time()) + 600}]
        encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts]
        token = "".join(part.decode().rstrip("=") + "." for part in encoded)
        body = json.dumps({"access_token": token} if granted else {"error": "invalid_client"})
        self.send_response(200 if granted else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def provider(pki=None):
    with http.server.HTTPServer(("127.0.0.1", 0), TokenHandler) as server:
        if pki:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pki.server_cert, pki.server_key)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.forms = []
        url = f"{'https' if pki else 'http'}://127.0.0.1:{server.server_port}/token"
        server.property = f"sasl.oauthbearer.token.endpoint.url={url}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_a_token_endpoint(attempt, flags, fetcher):
    def lines(secret):
        own = {"method": "oidc", "client.id": "app", "client.secret": secret, "scope": "kafka"}
        named = [f"sasl.oauthbearer.{name}={value}" for name, value in own.items()]
        return [server.property, "sasl.mechanism=OAUTHBEARER", *named]

    with provider() as server:
        assert_read(attempt(*flags(Listener.SASL_PLAINTEXT, lines(CLIENT_SECRET))))
        assert set(server.forms) == {"grant_type=client_credentials&scope=kafka"}
        assert len(server.forms) == 1 or fetcher == "librdkafka"
        assert_refused(attempt(*flags(Listener.SASL_PLAINTEXT, lines(WRONG))), "token")


def test_a_token_endpoint_over_https_as_java_names_it(attempt, flags, secure_kafka):
    client = {"clientId": "app", "clientSecret": CLIENT_SECRET, "extension_pool": "p1"}
    trust = {"ssl.truststore.location": secure_kafka.pki.truststore_jks}
    with provider(secure_kafka.pki) as server:
        start = [CA, server.property]
        assert_refused(attempt(*flags(Listener.SASL_SSL, start + oauth_jaas(**client))), "token")
        assert not server.forms
        assert_read(attempt(*flags(Listener.SASL_SSL, start + oauth_jaas(**client, **trust))))
