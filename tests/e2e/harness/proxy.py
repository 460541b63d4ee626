"""Running `sluice proxy`."""

import contextlib
import http.client
import os
import random
import re
import signal
import socket
import time

from harness.server import Server
from harness.waiting import PATIENCE, wait_until

# After this long on one fetch response, a record filter leaves the rest of it out.
JUDGING_SECONDS = 1
# The bootstrap port, and one for each of the default `node_ids`.
LISTENER_PORTS = 11


def promptly(fetch):
    """The result of the first call that is too quick to have been cut short by a record filter."""

    def timed():
        began = time.monotonic()
        result = fetch()
        return time.monotonic() - began < JUDGING_SECONDS and [result]

    return wait_until(timed, "a fetch within the time for judging")[0]


def lasting_address():
    """A listener's `listen`, whose ports stay free while its proxy is down.

    They are below those of outgoing connections and of the brokers, and no other worker has them.
    """
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    firsts = range(10_000, 19_000, LISTENER_PORTS)[worker::workers]

    def free_run():
        first = random.SystemRandom().choice(firsts)
        with contextlib.suppress(OSError):
            for port in range(first, first + LISTENER_PORTS):
                socket.create_server(("127.0.0.1", port)).close()
            return f"127.0.0.1:{first}"

    return wait_until(free_run, "a run of free ports")


def listeners(**filters):
    """For a Proxy's `proxy`: a listener of each name, with those filters."""
    usual = {"cluster": "main", "listen": "127.0.0.1:0"}
    return {"listeners": [usual | {"name": name, "filters": its} for name, its in filters.items()]}


class Proxy:
    """`sluice proxy` on free loopback ports, with one listener in front of `brokers`.

    `listener`, `proxy` and `cluster` add to those parts of the file, and `sections` to its top.
    """

    def __init__(
        self, sluice, folder, brokers, *, listener=None, proxy=None, cluster=None, **sections
    ):
        self.sluice = sluice
        self.folder = folder
        self.file = folder / "sluice.yaml"
        usual = {"name": "front", "cluster": "main", "listen": "127.0.0.1:0"}
        self.listener = usual | (listener or {})
        self.config = {
            "clusters": {"main": {"bootstrap": brokers} | (cluster or {})},
            "proxy": {"metrics": "127.0.0.1:0", "listeners": [self.listener]} | (proxy or {}),
        } | sections
        folder.mkdir(exist_ok=True)
        self.save()

    save = Server.save
    log = Server.log
    reload = Server.reload
    page = Server.page
    metric = Server.metric

    def start(self, **options):
        """Starting it again takes the same ports, so then it needs a `lasting_address`."""
        self.running = self.sluice.start("proxy", "--config", self.file, **options)
        self.wait_for_log("the proxy is running")
        self.addresses = dict(re.findall(r"listener (\S+) is on ([^\s,]+)", self.log))
        for listener in self.config["proxy"]["listeners"]:
            listener["listen"] = self.addresses[listener["name"]]
        self.save()
        self.address = next(iter(self.addresses.values()))
        self.port = int(self.address.rpartition(":")[2])
        return self

    def node_port(self, node_id):
        """With the default `node_ids`."""
        return self.port + 1 + node_id

    def wait_for_log(self, pattern):
        def said():
            ended = self.running.process.poll() is not None
            found = re.search(pattern, self.log)
            assert found or not ended, self.log
            return found

        return wait_until(said, f"the proxy to log {pattern!r}")

    def connect(self):
        """To the metrics port."""
        address = re.search(r"metrics are on http://([^/\s]+)", self.log)[1]
        return http.client.HTTPConnection(address, timeout=PATIENCE)

    def stop(self):
        """Send SIGTERM, and wait for a clean end."""
        self.running.process.send_signal(signal.SIGTERM)
        assert self.running.process.wait(PATIENCE) == 0, self.log

    def kill(self):
        self.running.process.kill()
        self.running.process.wait()

    def close(self):
        """Fails if the proxy has crashed, or a sanitizer has spoken."""
        if not hasattr(self, "running"):
            return
        if self.running.process.poll() is None:
            self.stop()
        assert self.running.process.returncode in (0, -signal.SIGKILL), self.log
        assert "Sanitizer" not in self.log, self.log
