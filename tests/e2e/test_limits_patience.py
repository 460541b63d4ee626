"""The server's longer limits on time, each HASTE times shorter. The waits of one test overlap."""

import contextlib
import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import limits
from harness.limits import KIB, no_sooner_than
from harness.sluice import HASTE
from harness.waiting import PATIENCE

cap, topic = limits.cap, limits.topic


def post_slowly(server, topic, pace):
    """The status of a dry run whose body takes a minute / HASTE, at `pace` bytes a second."""
    body = b'{"value":"v","dryRun":true}'.ljust(60 // HASTE * pace)
    with contextlib.closing(server.connect()) as link:
        link.putrequest("POST", f"/api/v1/clusters/main/topics/{topic}/records")
        link.putheader("Content-Type", "application/json")
        link.putheader("Content-Length", len(body))
        link.endheaders()
        began = time.monotonic()
        for second in range(60 // HASTE):
            due = max(0, began + second - time.monotonic())
            if select.select([link.sock], [], [], due)[0]:
                break
            link.send(body[second * pace : (second + 1) * pace])
        return link.getresponse().status


def wait_for_close(server):
    """Ask once, and then say nothing."""
    with contextlib.closing(server.connect()) as link:
        link.request("GET", "/healthz")
        link.getresponse().read()
        link.sock.settimeout(60 + PATIENCE)
        assert link.sock.recv(1) == b""


@pytest.mark.usefixtures("hurried")
def test_the_pace_of_a_body_and_the_life_of_an_idle_connection(serve, topic):
    server = serve()
    with ThreadPoolExecutor(2) as pool:
        # Unhurried, the slower one would be 10 s behind after 40 s.
        posts = [pool.submit(post_slowly, server, topic, pace * KIB) for pace in (4, 3)]
        with no_sooner_than(60 / HASTE):
            wait_for_close(server)
        assert [post.result() for post in posts] == [200, 408]


@pytest.mark.usefixtures("hurried")
def test_sigterm_does_not_wait_out_a_silent_cluster(serve):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(PATIENCE)
        server = serve(cluster={"bootstrap": f"127.0.0.1:{silent.getsockname()[1]}"})
        with contextlib.closing(server.connect()) as link:
            read = '{"topics":["oak"],"brokerTimeout":"10m"}'
            link.request(
                "POST", "/api/v1/clusters/main/reads", read, {"Content-Type": "application/json"}
            )
            with silent.accept()[0]:
                server.running.process.terminate()
                assert link.getresponse().status == 503
                assert server.running.finish().status == 0
