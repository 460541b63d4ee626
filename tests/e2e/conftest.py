"""Fixtures for tests that run the binary against real brokers.

Each kind of cluster starts when a test first asks for it. With SLUICE_REUSE_KAFKA=1 the tests use
those of `./dev kafka up` and `./dev registry up` instead, and leave them running.
"""

import contextlib
import functools
import itertools
import os
import shutil
import socket

import pytest

pytest.register_assert_rewrite("harness")

from harness import FETCHERS, Export, Kafka, Proxy, Reader, Relay, Server, Sluice  # noqa: E402
from harness.browser import Console  # noqa: E402
from harness.staged_broker import StagedBroker  # noqa: E402
from localkafka import Cluster, Pki, shared_cluster  # noqa: E402
from localregistry import Apicurio, StandIn, shared_registry  # noqa: E402

REUSE = os.environ.get("SLUICE_REUSE_KAFKA") == "1"


def run_cluster(tmp_path_factory, **kind):
    cluster = shared_cluster(**kind) if REUSE else Cluster(tmp_path_factory.mktemp("kafka"), **kind)
    cluster.start()
    try:
        yield Kafka(cluster)
    finally:
        if not REUSE:
            cluster.kill()
            for node in cluster.nodes.values():
                shutil.rmtree(node.data)


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """One node, in plain text."""
    yield from run_cluster(tmp_path_factory)


@pytest.fixture(scope="session")
def secure_kafka(tmp_path_factory):
    """One node with every localkafka.Listener, an authorizer and certificates in `.pki`."""
    yield from run_cluster(tmp_path_factory, secure=True)


@pytest.fixture
def new_kafka(tmp_path_factory):
    """One node that no other test has used."""
    yield from run_cluster(tmp_path_factory)


@pytest.fixture(scope="module")
def three_nodes(tmp_path_factory):
    """Three nodes, which tests may stop."""
    yield from run_cluster(tmp_path_factory, nodes=3)


@pytest.fixture
def registry():
    """An empty stand-in for a Schema Registry: see localregistry.StandIn."""
    with StandIn() as running:
        yield running


@pytest.fixture(scope="session")
def real_registry(tmp_path_factory):
    """Apicurio. It is shared between tests, so each makes subjects of its own."""
    running = shared_registry() if REUSE else Apicurio(tmp_path_factory.mktemp("registry"))
    running.start()
    yield running
    if not REUSE:
        running.kill()


@pytest.fixture(params=["registry", "real_registry"])
def any_registry(request):
    """Runs the test on the stand-in and on the real one."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def pki(tmp_path_factory):
    """Certificates for a stand-in, which need no broker."""
    made = Pki(tmp_path_factory.mktemp("pki"))
    made.generate()
    return made


def pytest_generate_tests(metafunc):
    """A test that takes `fetcher` runs once for each value of --fetcher, unless it is marked."""
    if "fetcher" in metafunc.fixturenames:
        is_alike = metafunc.definition.get_closest_marker("any_fetcher")
        metafunc.parametrize("fetcher", FETCHERS[:1] if is_alike else FETCHERS, indirect=True)


@pytest.fixture
def fetcher(request):
    return request.param


@pytest.fixture(scope="session")
def dead_address():
    """A port that is ours and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def sluice(tmp_path, dead_address):
    """`sluice.run(*args)` and `sluice.start(*args)`. Whatever still runs afterwards is killed."""
    runner = Sluice(tmp_path, dead_address)
    yield runner
    runner.close()


@pytest.fixture
def hurried(sluice):
    """For a test that waits for one of the binary's limits on time: see Sluice.hurry."""
    sluice.hurry()


@pytest.fixture
def read(sluice, kafka, fetcher):
    """`read(topic, *flags)` and `read.start(...)` on `kafka`, once for each source."""
    return Reader(sluice, fetcher, kafka.address)


@pytest.fixture
def read_once(sluice, kafka):
    """As `read`, but with the choice of source left open, so the test runs once."""
    return Reader(sluice, None, kafka.address)


@pytest.fixture
def serve(sluice, kafka, tmp_path):
    """`serve(masks=..., roles=..., server=...)` starts a harness.Server on `kafka`."""
    made = []

    def make(start=True, **sections):
        made.append(Server(sluice, tmp_path / f"server{len(made)}", kafka.address, **sections))
        return made[-1].start() if start else made[-1]

    yield make
    for server in made:
        server.close()


@pytest.fixture
def proxy(sluice, tmp_path):
    """`proxy(brokers, listener=..., proxy=..., cluster=..., roles=...)` starts a harness.Proxy."""
    with contextlib.ExitStack() as made:
        numbers = itertools.count()

        def make(brokers, start=True, **parts):
            one = Proxy(sluice, tmp_path / f"proxy{next(numbers)}", brokers, **parts)
            made.callback(one.close)
            return one.start() if start else one

        yield make


@pytest.fixture
def exported(sluice, tmp_path):
    """`exported(*records)` saves them for scripts to search: see harness.Export."""
    return functools.partial(Export, sluice, tmp_path)


@pytest.fixture
def relay(kafka):
    """A relay in front of `kafka`. Read through it with `read.at(relay.address)`."""
    with contextlib.closing(Relay(kafka)) as running:
        yield running


@pytest.fixture
def staged():
    """A harness.staged_broker.StagedBroker."""
    with contextlib.closing(StagedBroker()) as running:
        yield running


@pytest.fixture
def open_console(browser, serve):
    """`open_console(server, path="/", user=None, theme="light", timezone="UTC")` is a Console.

    Afterwards the test fails if a page had a fault. Asking for `serve` makes servers outlive pages.
    """
    opened = []

    def make(server, path="/", **options):
        opened.append(Console(browser, server, **options))
        return opened[-1].go(path)

    yield make
    faults = [fault for console in opened for fault in console.close()]
    if faults:
        pytest.fail("\n".join(["the browser reported:", *faults]), pytrace=False)
