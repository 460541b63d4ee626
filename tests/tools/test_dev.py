"""Setting up on a machine that has no package manager."""

import functools
import hashlib
import http.server
import os
import re
import shutil
import subprocess
import threading

import pytest

from localkafka import ROOT

RELEASE = re.search(r"micromamba_release=(\S+)", (ROOT / "tools" / "env.sh").read_text())[1]
UTILITIES = "bash dirname mkdir flock cmp uname curl head sha256sum chmod mv rm cp"

# Stands in for micromamba: it notes the verb and makes the folder.
MANAGER = b"""#!/usr/bin/env bash
echo "$1" >>"$HOME/calls"
mkdir -p "$5/conda-meta"
"""


@pytest.fixture
def releases(tmp_path):
    """A loopback server laid out like the release page. Gives its address and the binary's path."""
    binary = tmp_path / "releases" / RELEASE / "micromamba-linux-64"
    binary.parent.mkdir(parents=True)
    binary.write_bytes(MANAGER)
    binary.with_suffix(".sha256").write_text(hashlib.sha256(MANAGER).hexdigest() + "\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=binary.parents[1])
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", binary
        server.shutdown()


class Clone:
    """The set-up scripts in a folder of their own, with only basic utilities on PATH."""

    def __init__(self, folder, url):
        self.folder = folder / "a clone"
        self.state = self.folder / ".dev"
        shutil.copytree(ROOT / "tools", self.folder / "tools")
        path = folder / "bin"
        path.mkdir()
        for name in UTILITIES.split():
            os.symlink(shutil.which(name) or pytest.skip(f"{name} is not installed"), path / name)
        self._env = {"PATH": str(path), "HOME": str(folder), "SLUICE_MICROMAMBA_URL": url}
        self._calls = folder / "calls"

    def install(self):
        command = ["bash", "-c", 'source "$0"; use_lint_env', self.folder / "tools" / "env.sh"]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, check=False)

    def calls(self):
        return self._calls.read_text().split() if self._calls.exists() else []


@pytest.fixture
def clone(tmp_path, releases):
    return Clone(tmp_path, releases[0])


def test_an_environment_is_made_once_and_follows_its_list(clone):
    assert clone.install().returncode == 0
    assert clone.install().returncode == 0
    assert clone.calls() == ["create"]
    with (clone.folder / "tools" / "lint-env.yml").open("a") as packages:
        packages.write("  - another\n")
    assert clone.install().returncode == 0
    assert clone.calls() == ["create", "install"]


def test_a_download_that_differs_from_its_checksum_is_not_run(clone, releases):
    releases[1].write_bytes(MANAGER + b"# changed\n")
    done = clone.install()
    assert done.returncode == 2
    assert "checksum" in done.stderr
    assert not (clone.state / "bin" / "micromamba").exists()
    assert clone.calls() == []


def test_a_missing_checksum_is_an_error(clone, releases):
    releases[1].with_suffix(".sha256").unlink()
    done = clone.install()
    assert done.returncode == 2
    assert "could not download" in done.stderr
