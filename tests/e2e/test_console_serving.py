"""The console's files as the binary serves them, and what a browser then allows."""

import gzip
import re

import pytest
from playwright.sync_api import expect

TYPES = {
    "js": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
    "woff2": "font/woff2",
}


def fetch(connection, path, method="GET", accept="identity"):
    connection.request(method, path, headers={"Accept-Encoding": accept})
    response = connection.getresponse()
    return response.status, response.headers, response.read()


def assets_in(body):
    return set(re.findall(r"/assets/[\w.-]+", body.decode(errors="replace")))


@pytest.fixture
def stranger(serve):
    """One connection, with no sign-in, to a server that has users."""
    server = serve()
    server.user("admin")
    assert server.anonymous.get("/clusters").status == 401
    connection = server.connect()
    yield connection
    connection.close()


def test_every_page_is_the_console_under_a_strict_policy_with_a_fresh_nonce(stranger):
    nonces = []
    for path in ["/", "/", "/index.html", "/c/main/topics/a.js?b=c", "/apiary"]:
        status, headers, body = fetch(stranger, path)
        assert (status, headers["Content-Type"]) == (200, "text/html; charset=utf-8")
        assert headers["Cache-Control"] == "no-store"
        nonces += re.findall(r'name="style-nonce" content="([\w-]{22,})"', body.decode())
        policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
        assert policy == {
            **dict.fromkeys(
                ["default-src", "base-uri", "form-action", "frame-ancestors"], "'none'"
            ),
            **{f"{kind}-src": "'self'" for kind in ["script", "connect", "worker", "font", "img"]},
            "style-src": f"'self' 'nonce-{nonces[-1]}'",
        }
    assert len(set(nonces)) == 5


def test_assets_have_their_types_and_are_cached_for_good(stranger):
    waiting, seen = assets_in(fetch(stranger, "/")[2]), set()
    while waiting:
        path = waiting.pop()
        seen.add(path)
        status, headers, body = fetch(stranger, path)
        assert (status, headers.get_content_type()) == (200, TYPES[path.rpartition(".")[2]])
        assert "immutable" in headers["Cache-Control"]
        assert headers["X-Content-Type-Options"] == "nosniff"
        _, head, nothing = fetch(stranger, path, "HEAD")
        assert (int(head["Content-Length"]), nothing) == (len(body), b"")
        waiting |= assets_in(body) - seen
    assert {path.rpartition(".")[2] for path in seen} == set(TYPES)


def test_a_script_is_compressed_only_for_a_client_that_accepts_it(stranger):
    script = min(path for path in assets_in(fetch(stranger, "/")[2]) if path.endswith(".js"))
    plain = fetch(stranger, script)[2]
    for accept in ["gzip", "br, GZIP; q=0.5"]:
        _, headers, body = fetch(stranger, script, accept=accept)
        assert (headers["Content-Encoding"], headers["Vary"]) == ("gzip", "Accept-Encoding")
        assert gzip.decompress(body) == plain
    for accept in ["", "br", "gzip;q=0", "gzip;q=0.000, br"]:
        _, headers, body = fetch(stranger, script, accept=accept)
        assert (headers["Content-Encoding"], body) == (None, plain)


def test_what_is_missing_is_not_answered_with_the_page(stranger):
    paths = ["/assets", "/assets/gone.js", "/assets/..%2Findex.html", "/api", "/api/v2/clusters"]
    for method, path in [("POST", "/"), *(("GET", path) for path in paths)]:
        status, headers, _ = fetch(stranger, path, method)
        assert (status, headers.get_content_type()) == (404, "application/problem+json"), path
        assert headers["Cache-Control"] == "no-store"


def test_a_browser_runs_the_console_and_no_inline_script(serve, open_console):
    console = open_console(serve())
    expect(console.page.locator("#root")).not_to_be_empty()
    with console.page.expect_console_message(lambda message: "script-src" in message.text):
        console.page.evaluate(
            "document.head.append(Object.assign(document.createElement('script'),"
            " { text: 'window.ran = true' }))"
        )
    assert console.page.evaluate("window.ran") is None
    assert "script-src" in console.close()[0]


def test_the_harness_notices_what_a_page_does_wrong(serve, open_console):
    console = open_console(serve())
    console.page.evaluate("document.body.append(document.createElement('button'))")
    with pytest.raises(AssertionError, match="button-name"):
        console.check_accessibility()
    with console.page.expect_event("pageerror"):
        console.page.evaluate("setTimeout(() => { throw new Error('broken') })")
    with console.page.expect_console_message(lambda message: "404" in message.text):
        console.page.evaluate("fetch('/api/v1/nothing').then((answer) => answer.text())")
    uncaught, refused = console.close()
    assert "broken" in uncaught
    assert "/api/v1/nothing" in refused
