"""`--server` with flags that do not fit it, and with a stand-in for what no server should send."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

STREAM = {"Content-Type": "application/vnd.sluice.output"}
START = {"type": "start", "topics": [], "maxScan": None, "maxSeconds": None}
COUNTS = {"scanned": 3, "matched": 0, "bytes": 9, "seconds": 0.5}
END = {"type": "end", "stop": "end", "fallbacks": 0, "partial": 0, "framed": 0} | COUNTS


def lines(*events):
    return b"".join(e if isinstance(e, bytes) else json.dumps(e).encode() + b"\n" for e in events)


@pytest.fixture
def stand_in():
    """Gives its `answer` to every request, and keeps their `paths`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.paths.append(self.path)
            status, headers, body = server.answer
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.do_POST()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.paths = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def search(sluice, stand_in):
    def run(*answer):
        stand_in.answer = answer
        return sluice.run(
            "read", "t", "--contains", "x", "--server", stand_in.url, "--cluster", "c"
        )

    return run


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        *(([flag, "x=y"], "its own way") for flag in ("-b", "-F", "-X", "--registry", "--config")),
        (["--group", "g"], "--from-group"),
        (["--file", "f"], "no server"),
        (["--fetcher", "direct"], "chooses"),
        *(([flag, "f"], "no file") for flag in ("--key-schema", "--value-schema", "--proto-path")),
        (["--value-subject", "s"], "configuration"),
        (["--server-ca", "f"], "https://"),
        (["--key", b"\xff"], "not UTF-8"),
        (["--cluster", ""], "name the cluster"),
    ],
)
def test_a_flag_that_does_not_fit_is_refused_before_any_request(sluice, stand_in, flags, why):
    error = sluice.run("read", "t", "--server", stand_in.url, *flags).error
    assert error.startswith(f"sluice: {flags[0]}")
    assert why in error
    assert stand_in.paths == []


@pytest.mark.parametrize(
    "url", ["", "{}", "ftp://{}", "http://me:hunter2@{}", "http://{}/?t=hunter2"]
)
def test_a_bad_url_is_not_repeated(sluice, dead_address, url):
    error = sluice.run("topics", "--server", url.format(dead_address)).error
    assert error.startswith("sluice: --server: ")
    assert "hunter2" not in error


def test_a_url_may_have_a_path(sluice, stand_in):
    stand_in.answer = (200, {"Content-Type": "application/json; charset=utf-8"}, b'{"topics":[]}')
    for path in ("/kafka", "/kafka/", "/kafka/api/v1/"):
        assert sluice.run("topics", "--server", stand_in.url + path, "--cluster", "a b").status == 0
    assert stand_in.paths == ["/kafka/api/v1/clusters/a%20b/topics"] * 3


def test_a_server_that_is_not_there_is_named(sluice, dead_address):
    error = sluice.run("topics", "--server", f"http://{dead_address}").error
    assert f"server http://{dead_address}: could not connect" in error


def test_a_token_in_the_clear_is_warned_of_unless_it_stays_on_this_machine(sluice, stand_in):
    stand_in.answer = (200, {"Content-Type": "application/json"}, b'{"topics":[]}')
    # As a proxy, the stand-in takes a request for any name, and nothing is looked up.
    env = {"SLUICE_TOKEN": "hunter2", "http_proxy": stand_in.url}
    far = sluice.run("topics", "--server", "http://sluice.invalid", "--cluster", "c", env=env)
    assert "unencrypted" in far.error
    assert "hunter2" not in far.stderr
    assert stand_in.paths == []
    anonymous = env | {"SLUICE_TOKEN": ""}
    sluice.run("topics", "--server", "http://sluice.invalid", "--cluster", "c", env=anonymous)
    assert sluice.run("topics", "--server", stand_in.url, "--cluster", "c", env=env).stderr == ""
    assert [path.startswith("/") for path in stand_in.paths] == [False, True]


def test_a_redirect_is_not_followed(search, stand_in):
    assert "no redirect is followed" in search(307, {"Location": "/elsewhere"}, b"").error
    assert len(stand_in.paths) == 1


@pytest.mark.parametrize(
    "answer",
    [
        (200, {"Content-Type": "text/html"}, b"<html>"),
        (200, {"Content-Type": "application/json"}, b"{}"),
        (404, {}, b""),
        (400, {"Content-Type": "application/problem+json"}, b"{}"),
        (200, STREAM, b"<html>\n"),
        (200, STREAM, lines(START, {"type": "output", "bytes": -1})),
        (200, STREAM, lines(START, {"type": "end", "stop": "end"})),
    ],
)
def test_something_else_is_not_taken_for_a_server(search, sluice, stand_in, answer):
    assert "does not answer as a Sluice server does" in search(*answer).error
    assert "Sluice server does" in sluice.run("topics", "--server", stand_in.url).error


@pytest.mark.parametrize(
    "rest",
    [
        [],
        [{"type": "progress"} | COUNTS],
        [{"type": "output", "bytes": 8}, b"half"],
        [b'{"type":"end",'],
        [END | {"stop": "cancelled"}],
        [END | {"stop": "a-later-reason"}],
        [END | {"stop": "error", "error": {"status": 499, "detail": "it left"}}],
    ],
)
def test_a_read_that_is_not_whole_never_passes_for_no_match(search, rest):
    result = search(200, STREAM, lines(START, *rest))
    assert "stopped after 0 matches" in result.error
    assert result.raw == b""


def test_what_a_later_release_adds_is_ignored(search):
    events = [
        START | {"new": [1]},
        {"type": "new", "bytes": 5},
        {"type": "output", "bytes": 3},
        b"a\n\0",
    ]
    result = search(200, STREAM, lines(*events, END | {"matched": 1, "new": {}}))
    assert (result.status, result.raw) == (0, b"a\n\0")
    assert result.stderr == "sluice: 1 match in 3 records (9 B, 0.50 s), reached the end\n"
