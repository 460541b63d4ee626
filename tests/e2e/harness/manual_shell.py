"""Running the manual's commands in bash, with its addresses mapped to servers of the test's."""

import os
import re
import shutil
import signal
import subprocess

from harness.sluice import Running
from harness.waiting import wait_until

BASH = [shutil.which("bash"), "-a", "-e", "-o", "pipefail", "-c"]
ADDRESS = re.compile(
    r"\w+://[\w.:-]+|\b(?:[a-z][\w.-]*|\d+(?:\.\d+){3}):\d{2,5}\b|\S+\.example\.\w+"
)
BOUND = re.compile(r"(?<=listen |etrics )\S+:\d+|(?<=listen: |etrics: )\S+:\d+")
ANY_PORT = "127.0.0.1:0"
# The manual's addresses of Sluice itself: the command that serves each, and where its log has it.
OWN = {
    "http://127.0.0.1:8080": ("serve", r"listening on (\S+)"),
    "http://localhost:8080": ("serve", r"listening on (\S+)"),
    "https://sluice.example.org": ("serve", r"listening on (\S+)"),
    "127.0.0.1:9192": ("proxy", r"listener \S+ is on ([^\s,]+)"),
    "http://127.0.0.1:9190": ("proxy", r"metrics are on (http://[^/\s]+)"),
}
USUAL = {
    "serve": "sluice serve --config sluice.yaml",
    "proxy": "sluice proxy --config sluice.yaml --metrics 127.0.0.1:9190",
}


class Shell:
    """One reader's terminal, in a folder that is also their home. Variables carry over.

    `addresses` maps the manual's brokers and registries. A command with any other is never run.
    """

    def __init__(self, folder, env, addresses):
        self.folder = folder
        self._env = env | {"HOME": str(folder)}
        self._addresses = addresses | {ANY_PORT: ANY_PORT}
        self._services = {}

    def write(self, name, text):
        (self.folder / name).write_text(self._mapped(text))

    def run(self, command):
        """Return its Result. A server or a proxy runs on until `stop`, and gives None."""
        command = re.sub(r" +# .*", "", command)
        if service := re.match(r"sluice (serve|proxy)\b", command):
            return self._start(service[1], command)
        # `export` would hide a failure, and with -a every variable is exported anyway.
        script = self._mapped(command.removeprefix("export "))
        with (self.folder / "password.txt").open() as typed:
            running = self._spawn(f"{script}\nenv -0 > ~/.variables", stdin=typed)
        try:
            result = running.finish()
        finally:
            running.close()
        if result.status == 0:
            saved = (self.folder / ".variables").read_text().split("\0")[:-1]
            self._env = dict(variable.split("=", 1) for variable in saved)
        return result

    def stop(self, *names):
        """Stop these services, or all, which have to end well."""
        for running in [self._services.pop(name) for name in names or list(self._services)]:
            try:
                running.process.send_signal(signal.SIGTERM)
                result = running.finish()
            finally:
                running.close()
            assert result.status == 0, result

    def _spawn(self, script, stdin=subprocess.DEVNULL):
        return Running([*BASH, f"cd\n{script}"], self._env, stdin=stdin)

    def _start(self, name, command):
        if name in self._services:
            self.stop(name)
        # The default port is not the test's to take. A proxy's file always names its own.
        if "--listen" not in command and (name == "serve" or "--config" not in command):
            command += f" --listen {ANY_PORT}"
        running = self._services[name] = self._spawn("exec " + self._mapped(command))

        def is_up():
            assert running.process.poll() is None, f"{command}: {running.stderr}"
            return re.search(r"listening on \S+\n|the proxy is running", running.stderr)

        wait_until(is_up, command)

    def _mapped(self, text):
        text = re.sub(r"advertise: \S+", "advertise: localhost", BOUND.sub(ANY_PORT, text))
        return ADDRESS.sub(lambda found: self._address(found[0]), text)

    def _address(self, documented):
        if documented not in OWN:
            assert documented in self._addresses, f"no server of the test stands for {documented}"
            return self._addresses[documented]
        name, logged = OWN[documented]
        if name not in self._services:
            # The page takes it for granted, and a user of it too.
            self._start(name, USUAL[name])
            self._env.setdefault(
                "SLUICE_TOKEN", (self.folder / ".sluice-token").read_text().strip()
            )
        return re.search(logged, self._services[name].stderr)[1]


def install_programs(folder, binary, python):
    """Return a PATH with `sluice` on it. Python's own SQLite shell stands in for `sqlite3`."""
    (folder / "sluice").symlink_to(binary.resolve())
    (folder / "sqlite3").write_text(f'#!/bin/sh\nexec "{python}" -m sqlite3 "$@"\n')
    (folder / "sqlite3").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"
