"""`./dev package` and `./dev install`: what they make works away from the checkout."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import FETCHERS, Kafka, Proxy, Running, Server, Sluice
from harness.secure import Authority, Clients
from harness.sluice import BINARY
from localkafka import ROOT, Cluster, shared_cluster

CMAKE_CACHE = ROOT / "build" / "CMakeCache.txt"
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|util|nss_\w+))\.so\.\d")
ORDERS = [
    {"id": 1, "status": "PAID", "note": "oak"},
    {"id": 2, "status": "FAILED", "note": "Birch"},
    {"id": 3, "status": "PAID", "note": "elm"},
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def dev(*args):
    return run(ROOT / "dev", *args, env=os.environ | {"SLUICE_BINARY": str(BINARY)})


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def tool(name):
    """One of the programs that the build used."""
    return re.search(rf"^CMAKE_{name}:\w+=(.*)$", CMAKE_CACHE.read_text(), re.MULTILINE)[1]


def build_environment():
    return Path(tool("CXX_COMPILER")).parent.parent


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


class Packaged(Sluice):
    """Runs a package's program in an empty environment, and notes each path that it asks for."""

    def __init__(self, program, folder):
        super().__init__(folder, "")
        self._trace = folder / "trace"
        # With --daemonize the program is our child, and gets our signals.
        strace = [need("strace"), "--daemonize", "--follow-forks", "--seccomp-bpf", "--trace=%file"]
        strace += ["--signal=none", "--quiet=all", "--output-append-mode", "-o", self._trace]
        self._command = [shutil.which("env"), "-C", folder, *strace, program]

    def start(self, *args, env=None, **streams):
        self._started.append(Running([*self._command, *map(str, args)], env or {}, **streams))
        return self._started[-1]

    @property
    def paths(self):
        """Those that were missing too."""
        return set(map(os.path.normpath, re.findall(r'"(/[^"]*)"', self._trace.read_text())))


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package") / "the dist"
    dev("package", folder)
    yield folder
    shutil.rmtree(folder.parent)


@pytest.fixture(scope="module")
def prefix(dist):
    """The tarball, unpacked and then moved."""
    run("tar", "-xf", *dist.glob("*.tar.gz"), "-C", dist.parent)
    (unpacked,) = dist.parent.glob("sluice-*-linux-x86_64")
    return unpacked.rename(dist.parent / "my tools")


@pytest.fixture
def sluice(prefix, tmp_path):
    """Afterwards the test fails if the program has so much as looked at the build's files."""
    (tmp_path / "link").symlink_to(prefix / "bin" / "sluice")
    with contextlib.closing(Packaged(tmp_path / "link", tmp_path)) as packaged:
        yield packaged
    paths = set(map(Path, packaged.paths))
    assert prefix / "lib/sluice/libssl.so.3" in paths
    for folder in (ROOT, build_environment()):
        assert [path for path in paths if path.is_relative_to(folder)] == []
    libraries = [path for path in paths if re.search(r"\.so(\.\d+)*$", path.name) and path.exists()]
    foreign = [path.name for path in libraries if not path.is_relative_to(prefix.parent.parent)]
    assert [name for name in foreign if not GLIBC.fullmatch(name)] == []


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    reuse = os.environ.get("SLUICE_REUSE_KAFKA") == "1"
    cluster = shared_cluster() if reuse else Cluster(tmp_path_factory.mktemp("kafka"))
    cluster.start()
    yield Kafka(cluster)
    if not reuse:
        cluster.kill()


@pytest.fixture(scope="module")
def orders(kafka):
    return kafka.topic(*map(json.dumps, ORDERS))


@pytest.fixture
def proxy(sluice, kafka, tmp_path):
    with contextlib.ExitStack() as made:

        def start(**parts):
            one = Proxy(sluice, tmp_path / "proxy", kafka.address, **parts)
            return made.enter_context(contextlib.closing(one)).start()

        yield start


@pytest.mark.parametrize(
    "search",
    [
        ["--contains", "birch"],
        ["--regex", "b.rch"],
        ["--where", "$.status = FAILED"],
        ["--script", "return value.id % 2 == 0"],
    ],
    ids=lambda search: search[0],
)
def test_it_searches(sluice, kafka, orders, search):
    assert sluice.run("read", orders, "-b", kafka.address, *search).values == [ORDERS[1]]


def test_librdkafka_finds_the_packages_kerberos_module(sluice, prefix, kafka, orders):
    result = sluice.run("read", orders, "-b", kafka.address, "--fetcher", "librdkafka")
    assert result.values == ORDERS
    assert f"{prefix}/lib/sluice/sasl2/libgssapiv2.so" in sluice.paths


def test_it_serves_the_console_and_the_api(sluice, kafka, orders, tmp_path):
    with contextlib.closing(Server(sluice, tmp_path / "server", kafka.address).start()) as server:
        assets = re.findall(r'"(/assets/[^"]+)"', server.page("/"))
        assert {Path(asset).suffix for asset in assets} >= {".js", ".css"}
        assert all(server.page(asset) for asset in assets)
        assert list(map(json.loads, server.anonymous.read(orders).values)) == ORDERS


def test_it_proxies(proxy, kafka):
    topic = kafka.topic()
    masks = [{"name": "pins", "topics": ["*"], "value": ["$.pin"]}]
    clients = Clients(proxy(listener={"filters": [{"type": "mask"}]}, masks=masks).address, {})
    assert clients.produce(topic, '{"pin":1234}') is None
    assert clients.consume(topic) == '{"pin":"***"}'


def assert_trusts_the_machine(sluice, authority, command, works):
    """It refuses a stranger after reading the system's bundle, and heeds OpenSSL's variables."""
    assert re.search("certificate", sluice.run(*command).error)
    assert [path for path in sluice.paths if re.match(r"/etc/(ssl|pki)/.*\.(crt|pem)$", path)]
    assert not [path for path in sluice.paths if re.match("/nonexistent/.*cert", path)]
    folder = Path(authority).with_name("hashed")
    folder.mkdir()
    shutil.copy(authority, folder / "authority.pem")
    run("openssl", "rehash", folder)
    for env in ({"SSL_CERT_FILE": str(authority)}, {"SSL_CERT_DIR": f"/absent:{folder}"}):
        assert works(sluice.run(*command, env=env))


@pytest.mark.parametrize("fetcher", FETCHERS)
def test_tls_to_a_broker_trusts_the_machine(sluice, proxy, orders, tmp_path, fetcher):
    authority = Authority(tmp_path)
    front = proxy(listener={"tls": authority.listener()})
    command = ["read", orders, "-b", front.address, "--fetcher", fetcher]
    command += ["-X", "security.protocol=SSL"]
    assert_trusts_the_machine(sluice, authority.ca, command, lambda read: read.values == ORDERS)


def test_https_trusts_the_machine(sluice, kafka, tmp_path):
    authority = Authority(tmp_path)
    server = Server(
        sluice, tmp_path / "server", kafka.address, server={"tls": authority.listener()}
    )
    command = ["topics", "--server", server.start().url]
    assert_trusts_the_machine(sluice, authority.ca, command, lambda listed: listed.status == 0)


PLUGIN_PROJECT = """
cmake_minimum_required(VERSION 3.28)
project(odd LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(sluice REQUIRED COMPONENTS test_kit)
add_library(odd MODULE odd.cpp)
target_link_libraries(odd PRIVATE sluice::plugin)
"""
PLUGIN = """
#include <sluice/proxy/plugin.h>
#include <cstdio>
SLUICE_PLUGIN(registry) { std::fputs("the plug-in is loaded\\n", stderr); }
"""


def test_a_plug_in_builds_against_it_and_loads(proxy, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PLUGIN_PROJECT)
    (tmp_path / "odd.cpp").write_text(PLUGIN)
    build = tmp_path / "build"
    flags = [f"-DCMAKE_{name}={tool(name)}" for name in ("CXX_COMPILER", "MAKE_PROGRAM")]
    flags += ["-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    for args in ([tmp_path, "-B", build, *flags], ["--build", build]):
        run(tool("COMMAND"), *args, env={"PATH": os.defpath})
    found = re.findall(r"sluice_\w+_library:\w+=(.*)", (build / "CMakeCache.txt").read_text())
    assert {Path(library).parent for library in found} == {prefix / "lib" / "sluice"}
    assert "the plug-in is loaded" in proxy(proxy={"plugins": [str(build / "libodd.so")]}).log


def test_no_file_names_the_build_environment(prefix):
    name = os.fsencode(build_environment())
    assert [file for file in files_in(prefix) if name in (prefix / file).read_bytes()] == []


def test_each_component_has_its_licence(prefix):
    documents = prefix / "share" / "doc" / "sluice"
    notices = (documents / "NOTICES.md").read_text()
    places = dict(re.findall(r"^\| (\S+) \|.* `(licenses/.+)` \|$", notices, re.MULTILINE))
    expected = set(json.loads((ROOT / "web" / "package.json").read_text())["dependencies"])
    expected |= {"quickjs", "cli11", "libboost-headers", "msgpack-cxx", "apache-kafka"}
    shipped = {f"lib/{path.name}" for path in prefix.glob("lib/sluice/*.so.*")}
    for record in (build_environment() / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if shipped.intersection(package["files"]):
            expected.add(package["name"])
    assert {"openssl", "librdkafka", "@fontsource-variable/inter"} <= expected <= places.keys()
    for place in places.values():
        assert any(text.read_bytes().strip() for text in (documents / place).iterdir()), place
    assert (documents / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_the_units_run_commands_that_take_the_sample_configuration(sluice, prefix):
    samples = prefix / "share" / "sluice"
    assert sluice.run("config", "check", "--offline", samples / "sluice.yaml").status == 0
    units = "".join(unit.read_text() for unit in sorted(samples.glob("systemd/*.service")))
    assert re.findall("^ExecStart=(.*)", units, re.MULTILINE) == [
        f"sluice {command} --config /etc/sluice/sluice.yaml" for command in ("proxy", "serve")
    ]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sluice pro", ["produce", "proxy"]),
        ("sluice token ", ["create", "list", "revoke"]),
        ("sluice read orders --jsonp", ["--jsonpath"]),
        ("sluice user add ada --no-p", ["--no-password"]),
        ("sluice read --contains ", []),
    ],
)
def test_bash_completes(prefix, line, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        [[ $(complete -p sluice) =~ -F\\ ([^ ]+) ]]
        "${BASH_REMATCH[1]}" sluice "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}" """
    completions = prefix / "share/bash-completion/completions/sluice"
    assert sorted(run("bash", "-ec", script, completions, *line.split(" ")).split()) == offered


def test_completions_need_a_known_shell(sluice):
    assert "bash, zsh or fish" in sluice.run("completions", "tcsh").error


def test_the_checksums_are_right(dist):
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=dist)
    assert re.findall(r"\.(\w+): OK", checked) == ["gz", "deb"]


def test_the_deb_has_the_same_in_debians_places(dist, prefix):
    (deb,) = dist.glob("*.deb")
    root = dist.parent / "deb root"
    run(need("dpkg-deb"), "--raw-extract", deb, root)
    control = dict(re.findall(r"^(\S+): (.*)", run("dpkg-deb", "--field", deb), re.MULTILINE))
    assert (control["Package"], control["Architecture"]) == ("sluice", "amd64")
    assert control["Version"] == run(root / "usr/bin/sluice", "--version", env={}).split()[-1]
    needs = run(tool("READELF"), "-V", prefix / "bin/sluice", *prefix.glob("lib/sluice/*.so.*"))
    glibc = max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs)))
    assert control["Depends"] == f"libc6 (>= 2.{glibc})"
    assert glibc <= 28, "docs/installing.md promises 2.28"
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/sluice/sluice.yaml\n"
    run("md5sum", "--check", "--quiet", "DEBIAN/md5sums", cwd=root)

    moved = ("share/sluice/", "share/zsh/")
    same = {f"usr/{name}" for name in files_in(prefix) if not name.startswith(moved)}
    assert files_in(root) == same | {
        *(f"DEBIAN/{name}" for name in ("control", "conffiles", "md5sums")),
        *(f"DEBIAN/{name}" for name in ("postinst", "prerm", "postrm")),
        "etc/sluice/sluice.yaml",
        "usr/lib/systemd/system/sluice-proxy.service",
        "usr/lib/systemd/system/sluice-server.service",
        "usr/lib/sysusers.d/sluice.conf",
        "usr/share/doc/sluice/copyright",
        "usr/share/zsh/vendor-completions/_sluice",
    }
    assert "usr/share/fish/vendor_completions.d/sluice.fish" in same
    listing = run("dpkg-deb", "--contents", deb).splitlines()
    assert {tuple(line.split()[:2]) for line in listing} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")
    }


def test_install_replaces_an_earlier_release_and_leaves_the_rest(prefix, dist):
    target = dist.parent / "my prefix"
    earlier = {
        "bin/sluice": "old",
        "bin/other": "another program",
        "lib/sluice/libgone.so.1": "old",
        "share/sluice/files.txt": "bin/sluice\nlib/sluice/libgone.so.1\n",
    }
    for name, content in earlier.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_text(content)
    assert dev("install", target) == f"{target}/bin/sluice\n"
    listed = set((target / "share/sluice/files.txt").read_text().splitlines())
    assert listed == files_in(prefix) == files_in(target) - {"bin/other"}
    assert (target / "bin/other").read_text() == "another program"
    assert run(target / "bin/sluice", "--version", env={}) == run(BINARY, "--version")


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["install"], "usage: ./dev install PREFIX"),
        (["install", "/dev/null/prefix"], "cannot write to /dev/null/prefix"),
        (["package", "/dev/null/dist"], "cannot write to /dev/null/dist"),
        (["package", "--fast"], "usage: ./dev package [FOLDER]"),
    ],
)
def test_a_mistake_is_named_before_the_build(args, complaint):
    done = subprocess.run([ROOT / "dev", *args], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, f"dev: {complaint}")
