"""The server's HTTP: refusals, slow senders, TLS, and curl as a client."""

import contextlib
import http.client
import json
import shutil
import socket
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest

from harness.server import validator
from harness.waiting import PATIENCE

READS = "/api/v1/clusters/main/reads"
POST = f"POST {READS} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
CANARY = "canary-4471"


def connect(server):
    url = urlsplit(server.url)
    return socket.create_connection((url.hostname, url.port), timeout=PATIENCE)


def problem_on(connection):
    """(status, code, detail) of the problem that ends a connection."""
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        problem = json.loads(response.read())
    validator("GET", "", response.status, response.headers.get_content_type()).validate(problem)
    assert response.headers["Connection"] == "close"
    return response.status, problem["code"], problem["detail"]


def curl(*args, **options):
    # No ~/.curlrc and no proxy.
    command = ["curl", "-q", "-sS", "--noproxy", "*", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")


@pytest.fixture
def secure(serve, pki, tmp_path):
    """A server with TLS. A client can trust it only if it sends its intermediate certificate."""

    def issue(name, issuer, extension):
        request = "openssl req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        own = f"-noenc -subj /CN={name} -keyout {name}.key -out {name}.pem -addext {extension}"
        signed = ["-CA", issuer, "-CAkey", issuer.with_suffix(".key")]
        subprocess.run([*request.split(), *own.split(), *signed], cwd=tmp_path, check=True)
        return tmp_path / f"{name}.pem"

    middle = issue("middle", pki.ca, "basicConstraints=critical,CA:TRUE")
    certificate = issue("leaf", middle, "subjectAltName=IP:127.0.0.1")
    certificate.write_text(certificate.read_text() + middle.read_text())
    key = certificate.with_suffix(".key")
    server = serve(server={"tls": {"certificate": str(certificate), "key": str(key)}})
    server.tls_context = ssl.create_default_context(cafile=pki.ca)
    return server


def test_bad_requests_get_problems_while_a_reader_carries_on(serve, kafka):
    server = serve()
    topic = kafka.topic("oak")
    following = server.anonymous.read(topic, follow=True, offset=0)
    following.take(1)
    huge = CANARY * 400_000
    for request, status, code, cause in [
        (f"{CANARY}\r\n\r\n", 400, "invalid", "method"),
        (f"GET /%{CANARY[2:]} HTTP/1.1\r\nHost: localhost\r\n\r\n", 400, "invalid", "%-encoding"),
        (f"GET /{CANARY} HTTP/1.1\r\n\r\n", 400, "invalid", "Host"),
        (f"{POST}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400, "invalid", "both"),
        (f"{POST}Transfer-Encoding: chunked\r\n\r\n{CANARY}\r\n", 400, "invalid", "chunk"),
        (f"{POST}Cookie: {huge}\r\n\r\n", 431, "too-large", "32 KiB"),
        (f"{POST}Content-Length: {10**12}\r\n\r\n", 413, "too-large", "limit"),
        (f"{POST}Content-Length: {len(huge)}\r\n\r\n{huge}", 413, "too-large", "limit"),
        (
            f"{POST}Transfer-Encoding: chunked\r\n\r\n{len(huge):x}\r\n{huge}",
            413,
            "too-large",
            "limit",
        ),
    ]:
        with connect(server) as connection:
            connection.sendall(request.encode())
            *kind, detail = problem_on(connection)
        assert kind == [status, code], request[:200]
        assert cause in detail
        assert CANARY not in detail
    topic.produce("elm")
    assert [record["value"] for record in following.take(1)] == ["elm"]
    assert server.page("/healthz") == "ok\n"
    assert CANARY not in server.log + server.page("/metrics") + str(server.audit())


def test_slow_senders_hold_nobody_up(serve, kafka):
    """There are more of them than the server has threads for handlers."""
    server = serve(server={"limits": {"request_timeout": "1h"}})
    topic = kafka.topic("oak")
    with contextlib.ExitStack() as stack:
        for start in [POST, f"{POST}Content-Length: 100\r\n\r\n{{"] * 300:
            stack.enter_context(connect(server)).sendall(start.encode())
        assert server.page("/healthz") == "ok\n"
        assert server.anonymous.read(topic).values == ["oak"]


@pytest.mark.parametrize(
    "start", [POST, f"{POST}Content-Length: 100\r\n\r\n{{"], ids=["head", "body"]
)
def test_a_slow_sender_is_timed_out(serve, start):
    server = serve(server={"limits": {"request_timeout": "500ms"}})
    with contextlib.ExitStack() as held:
        # A connection that has sent nothing by then is closed with no answer.
        with server.running.suspended():
            connection = held.enter_context(connect(server))
            connection.sendall(start.encode())
        status, code, detail = problem_on(connection)
    assert (status, code) == (408, "timeout")
    assert "0.5 s" in detail


def test_tls_serves_reads_and_refuses_plain_http(secure, kafka):
    topic = kafka.topic("oak", "elm")
    assert secure.url.startswith("https://")
    for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
        secure.tls_context.minimum_version = secure.tls_context.maximum_version = version
        assert sorted(secure.anonymous.read(topic).values) == ["elm", "oak"]
    with connect(secure) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert problem_on(connection) == (400, "invalid", "this port speaks TLS; use https://")


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion:DeprecationWarning")
def test_tls_1_1_is_refused(secure):
    secure.tls_context.set_ciphers("DEFAULT:@SECLEVEL=0")
    secure.tls_context.minimum_version = secure.tls_context.maximum_version = ssl.TLSVersion.TLSv1_1
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        secure.page("/healthz")


def test_sighup_takes_a_new_certificate_and_keeps_the_old_for_a_bad_one(secure, pki):
    def name_shown():
        with secure.tls_context.wrap_socket(connect(secure), server_hostname="127.0.0.1") as tls:
            return dict(*tls.getpeercert()["subject"])["commonName"]

    files = secure.config["server"]["tls"]
    shutil.copy(pki.server_cert, files["certificate"])
    assert not secure.reload()
    assert "the private key does not belong to the certificate" in secure.log
    shutil.copy(pki.client_key_encrypted, files["key"])
    assert not secure.reload()
    assert "leaf.key is encrypted" in secure.log
    assert name_shown() == "leaf"
    shutil.copy(pki.server_key, files["key"])
    assert secure.reload()
    assert name_shown() == "server"


@needs_curl
def test_curl_reads_in_each_of_its_ways(secure, kafka, pki):
    order = json.dumps({"topics": [str(kafka.topic("oak"))]})
    usual = ["--cacert", pki.ca, "-H", "Content-Type: application/json", "-d", order]
    for flags in [
        [],
        ["--http1.0", "--no-alpn"],
        ["-H", "Transfer-Encoding: chunked"],
        ["-H", "Expect: 100-continue", "--expect100-timeout", 2 * PATIENCE],
    ]:
        result = curl(*usual, *flags, secure.url + READS)
        assert result.returncode == 0, result
        events = [json.loads(line) for line in result.stdout.splitlines()]
        assert [event["value"] for event in events if event["type"] == "record"] == ["oak"]
        assert events[-1]["type"] == "end"


@needs_curl
def test_curl_keeps_its_connection_and_sees_a_refusal(serve):
    url = serve().url
    both = curl("--head", "-w", "connects=%{num_connects}\n", f"{url}/healthz", f"{url}/metrics")
    assert both.stdout.count("HTTP/1.1 200 OK") == 2
    assert [line for line in both.stdout.split() if line.startswith("connects=")] == [
        "connects=1",
        "connects=0",
    ]
    for flags in ([], ["-H", "Expect:"]):
        large = curl(*flags, "--data-binary", "@-", url + READS, input=" " * 20_000_000)
        assert (large.returncode, json.loads(large.stdout)["code"]) == (0, "too-large")
