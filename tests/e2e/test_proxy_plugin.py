"""The example plug-in, built against the installed package alone, and refused libraries."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient, NewTopic

from harness import Record, unique, wait_until
from harness.kafka import only
from harness.sluice import BINARY
from localkafka import ROOT

pytestmark = pytest.mark.not_under_tsan

BUILD = Path(os.environ.get("SLUICE_BUILD") or BINARY.parent.parent)
EXAMPLES = ROOT / "examples"

THROWING = """
#include <sluice/proxy/plugin.h>
SLUICE_PLUGIN(registry) { throw std::runtime_error("no licence file"); }
"""
FORGED = """
extern "C" const unsigned sluice_plugin_abi[] = {%s, 0, 0};
extern "C" void sluice_plugin_register() { __builtin_trap(); }
"""
FROM_A_LATER_RELEASE = """
namespace sluice { void novelty(); }
extern "C" void sluice_plugin_register() { sluice::novelty(); }
"""


def run(*command, **options):
    """With nothing in the environment that could lead to the build's files."""
    env = {"PATH": os.defpath}
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tool(name):
    """One of the programs that the build used."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    return re.search(rf"^CMAKE_{name}:\w+=(.*)$", cache, re.MULTILINE)[1]


def symbols(*arguments):
    """The strong symbols, without their parameters."""
    listed = run(tool("NM"), "--defined-only", "--demangle", *arguments)
    return set(re.findall(r"^\w+ [BDRT] ([^[(\n]+)", listed, re.MULTILINE))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The package, which has been moved since it was installed."""
    folder = tmp_path_factory.mktemp("package")
    run(tool("COMMAND"), "--install", BUILD, "--prefix", folder / "first")
    yield (folder / "first").rename(folder / "moved")
    shutil.rmtree(folder)


def build_example(name, prefix, folder):
    """The folder that a copy of it has been built in."""
    source = shutil.copytree(EXAMPLES / name, folder / "source")
    build = source.parent / "build"
    tools = [f"-DCMAKE_{name}={tool(name)}" for name in ("CXX_COMPILER", "MAKE_PROGRAM")]
    run(tool("COMMAND"), "-GNinja", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *tools)
    run(tool("COMMAND"), "--build", build, "--parallel", "2")
    return build


@pytest.fixture(scope="module")
def example(prefix, tmp_path_factory):
    return build_example("topic_quota", prefix, tmp_path_factory.mktemp("example"))


@pytest.fixture
def library(prefix, tmp_path):
    """`library(source, *flags)` compiles one."""

    def make(source, *flags):
        made = tmp_path / "libodd.so"
        usual = ["-std=c++23", "-shared", "-fPIC", f"-I{prefix}/include", "-o", made, "-xc++", "-"]
        run(tool("CXX_COMPILER"), *flags, *usual, input=source)
        return made

    return make


@pytest.fixture
def refusal(proxy, sluice, dead_address):
    """`refusal(*plugins)` is why the proxy does not start. That names the last of them."""

    def start(*plugins):
        unstarted = proxy(dead_address, start=False, proxy={"plugins": list(map(str, plugins))})
        error = sluice.run("proxy", "--config", unstarted.file).error
        assert f"the plug-in {plugins[-1]}: " in error
        return error

    return start


def test_the_installed_binary_runs(prefix, sluice):
    assert run(prefix / "bin" / "sluice", "--version") == sluice.run("--version").stdout


def test_the_example_passes_its_own_test(example):
    assert "100% tests passed" in run(tool("CTEST_COMMAND"), "--test-dir", example, "-VV")


def test_the_example_guards_a_real_cluster(example, proxy, kafka):
    team = unique("team")
    quota = {"type": "topic_quota", "prefix": team, "limit": 2}
    front = proxy(
        kafka.address,
        start=False,
        proxy={"plugins": ["libtopic_quota.so"]},
        listener={"filters": [quota]},
    )
    shutil.copy(example / "libtopic_quota.so", front.folder)
    admin = AdminClient(kafka.client_settings() | {"bootstrap.servers": front.start().address})

    def create(*names):
        return admin.create_topics([NewTopic(name, 1) for name in names])

    kafka.topic(name=f"{team}.a")
    only(create(f"{team}.b"))
    wait_until(lambda: f"{team}.b" in kafka.topic_names(), "the topic to show")
    with pytest.raises(KafkaException) as refused:
        only(create(f"{team}.c"))
    only(create(unique("other")))

    assert refused.value.args[0].code() == KafkaError.POLICY_VIOLATION
    assert refused.value.args[0].str() == f"at most 2 topics may start with {team}"
    assert f"{team}.c" not in kafka.topic_names()
    assert front.metric("sluice_proxy_filter_events_total", event="refused") == 1


@pytest.fixture(scope="module")
def plugins(prefix, tmp_path_factory):
    return [
        str(build_example("tenants", prefix, tmp_path_factory.mktemp("tenants")) / "libtenants.so")
    ]


def test_a_view_does_not_move_the_mask_past_a_plug_in(plugins, proxy, kafka, sluice):
    filters = [
        {"type": "mask"},
        {"type": "tenant_reads", "tenant": "blue"},
        {"type": "view", "topics": ["*"], "contains": "oak"},
    ]
    masks = [{"name": "tenants", "topics": ["*"], "headers": ["tenant"]}]
    front = proxy(
        kafka.address, proxy={"plugins": plugins}, listener={"filters": filters}, masks=masks
    )
    topic = kafka.topic(*[Record(wood, headers=[("tenant", "blue")]) for wood in ("elm", "oak")])
    assert sluice.run("read", topic, "-b", front.address).values == ["oak"]


def test_a_record_filter_in_a_plug_in_binds_both_ways(plugins, proxy, kafka, sluice):
    filters = [{"type": kind, "tenant": "blue"} for kind in ("tenant_reads", "tenant_writes")]
    front = proxy(kafka.address, proxy={"plugins": plugins}, listener={"filters": filters})
    topic = kafka.topic()

    def write(address, tenant, value):
        flags = ["-b", address, "--header", f"tenant={tenant}", "--value", value]
        return sluice.run("produce", topic, *flags).status

    assert write(front.address, "blue", "ours") == 0
    assert write(front.address, "green", "refused") != 0
    assert write(kafka.address, "green", "theirs") == 0
    assert sluice.run("read", topic, "-b", front.address).values == ["ours"]
    assert sluice.run("read", topic, "-b", kafka.address).values == ["ours", "theirs"]


def test_a_plug_ins_complaint_names_the_line(example, proxy, sluice, dead_address):
    unstarted = proxy(
        dead_address,
        start=False,
        proxy={"plugins": [str(example / "libtopic_quota.so")]},
        listener={"filters": [{"type": "topic_quota", "prefix": "a", "limit": "many"}]},
    )
    error = sluice.run("proxy", "--config", unstarted.file).error
    assert re.search(r"line \d+: limit must be a whole number", error)


def test_the_binary_exports_what_the_headers_declare_and_no_more(prefix):
    files = [file for file in (prefix / "include").rglob("*.h") if file.name != "test_kit.h"]
    headers = "\n".join(file.read_text() for file in files)
    types = set(re.findall(r"^(?:class|struct) (\w+) [:{]", headers, re.MULTILINE))
    functions = set(re.findall(r"^[\w[][^(=\n]* (\w+)\([^{;]*;", headers, re.MULTILINE))

    def is_public(symbol):
        found = re.fullmatch(r"sluice::(?:proxy::|wire::)?(\w+)(::~?\w+)?", symbol)
        return found and found[1] in (types if found[2] else functions)

    public = set(filter(is_public, symbols(*prefix.glob("lib*/sluice/*.a"))))
    assert {"sluice::wire::FetchRequest::layout", "sluice::wire::describe"} <= public
    exported = symbols("--dynamic", prefix / "bin" / "sluice")
    assert {symbol for symbol in exported if symbol.startswith("sluice::")} == public
    assert not [symbol for symbol in exported if symbol.startswith(("JS_", "js_", "boost::asio"))]


def test_a_missing_file_is_refused(refusal, tmp_path):
    assert "there is no such file" in refusal(tmp_path / "absent.so")


def test_a_folder_is_refused(refusal, tmp_path):
    assert "it is not a file" in refusal(tmp_path)


def test_a_file_that_is_no_library_is_refused(refusal):
    assert "cannot load it as a shared library: invalid ELF" in refusal(ROOT / "CMakeLists.txt")


def test_a_library_that_is_no_plug_in_is_refused(refusal, library):
    assert "it has no SLUICE_PLUGIN" in refusal(library("int unrelated;"))


def test_another_abi_version_is_refused_before_it_registers(refusal, library):
    assert "it has ABI version 999, and this proxy has" in refusal(library(FORGED % 999))


def test_other_message_definitions_are_refused(refusal, library, prefix):
    header = (prefix / "include" / "sluice" / "proxy" / "plugin.h").read_text()
    version = re.search(r"version = (\d+)", header)[1]
    assert "other definitions of Kafka's messages" in refusal(library(FORGED % version))


def test_another_standard_library_is_refused(refusal, library):
    assert "another C++ standard library" in refusal(library(THROWING, "-D_GLIBCXX_DEBUG"))


def test_a_symbol_of_another_release_is_named(refusal, library):
    error = refusal(library(FROM_A_LATER_RELEASE))
    assert re.search(r"undefined symbol: \w+novelty\w+; build it again", error)


def test_a_type_that_is_taken_is_refused(refusal, example, tmp_path):
    first = example / "libtopic_quota.so"
    error = refusal(first, shutil.copy(first, tmp_path / "libagain.so"))
    assert re.search("cannot register its filters: .*topic_quota", error)


def test_a_registration_that_throws_is_refused(refusal, library):
    assert "cannot register its filters: no licence file" in refusal(library(THROWING))


def test_the_guide_shows_the_examples_code():
    guide = (ROOT / "docs" / "writing-a-filter.md").read_text()
    sources = "".join(file.read_text() for file in EXAMPLES.glob("*/*") if file.is_file())
    blocks = re.findall(r"```(?:cpp|cmake)\n(.*?)```", guide, re.DOTALL)
    assert blocks
    assert [block for block in blocks if block not in sources] == []
