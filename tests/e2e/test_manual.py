"""The README, docs/ and --help, followed as a reader would."""

import difflib
import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest
import yaml

from harness import manual, manual_site
from harness.manual import GUIDES, PAGES, REFERENCE
from harness.manual_shell import Shell, install_programs
from harness.sluice import BINARY
from localkafka import PASSWORD, ROOT
from localregistry import StandIn

# The commands that are not run, by how they start, and why.
NOT_RUN = {
    r"\./dev ": "it builds, installs or starts a broker. That it exists is checked below",
    r"cmake |ctest |export PATH=": "test_proxy_plugin.py builds the example so, in minutes",
    r"cd web$|npm run ": "it needs the checkout, and Vite runs until it is stopped",
}
# These also name the flags of ./dev and of other programs.
FOR_DEVELOPERS = {"docs/development.md", "docs/fuzzing.md", "docs/performance.md"}


# What differs from run to run in a read's closing line: its seconds, and a cursor's topic id.
VARYING = re.compile(r"\d+\.\d\d(?= s\))|(?<=--cursor c1\.)\S+")


def is_run(command):
    return not any(re.match(pattern, command.text) for pattern in NOT_RUN)


def commands_on(page):
    return [
        each for block in manual.blocks(page, "sh", "console") for each in manual.commands(*block)
    ]


@pytest.fixture(scope="module")
def addresses(secure_kafka):
    """What stands for each of the manual's brokers and registries, which hold the samples."""
    with StandIn() as plain, StandIn(pki=secure_kafka.pki) as secure:
        secure.store = plain.store
        topics = manual_site.create_topics(secure_kafka, manual_site.register(plain))
        yield {
            **dict.fromkeys(
                ["localhost:9092", "kafka-1:9092", "kafka-2:9092"], secure_kafka.address
            ),
            "kafka:9093": secure_kafka.listener("SSL"),
            "kafka:9094": secure_kafka.listener("SASL_SSL"),
            "http://localhost:8081": plain.url,
            **{f"https://registry{n}:8081": secure.url for n in ("", "-1", "-2")},
        }
        for topic in topics:
            topic.delete()


@pytest.fixture(scope="module")
def open_shell(secure_kafka, addresses, tmp_path_factory):
    """`open_shell(folder)` is a Shell among the sample files, where the server has two users."""
    env = {
        "PATH": install_programs(tmp_path_factory.mktemp("bin"), BINARY, sys.executable),
        "SLUICE_BROKERS": secure_kafka.address,
        "SSL_CERT_FILE": str(secure_kafka.pki.ca),
        "SR_PASSWORD": "example-password",
        "SECRET": PASSWORD,
        "TZ": "UTC",
    }
    first = Shell(tmp_path_factory.mktemp("home"), env, addresses)
    manual_site.write_files(first.folder, secure_kafka.pki)
    for name in ("sluice.yaml", "base.properties", "client.properties"):
        first.write(name, (first.folder / name).read_text())
    for command in (
        "sluice user add ada --role support --role payments --no-password --config sluice.yaml",
        "sluice user add intern --role support --no-password --config sluice.yaml",
        "sluice token create ada --config sluice.yaml > .sluice-token",
    ):
        follow(first, manual.Command(command))
    return lambda folder: Shell(shutil.copytree(first.folder, folder), env, addresses)


@pytest.fixture
def shell(open_shell, tmp_path):
    opened = open_shell(tmp_path / "home")
    yield opened
    opened.stop()


def follow(shell, command):
    """It has to succeed and print what is shown, unless what is shown is a refusal."""
    if command.text.startswith("kcat") and not shutil.which("kcat"):
        pytest.skip("kcat is not installed")
    result = shell.run(command.text)
    if result is None:
        return
    shown = command.shown
    if shown and shown.startswith("sluice: "):
        assert (result.status, result.stderr) == (2, shown), command.text
        return
    # curl's status for an answer of 400 or above.
    status = 22 if shown and "urn:sluice:problem" in shown else 0
    assert result.status == status, f"{command.text}\n{result.stderr}{result.stdout[:500]}"
    assert shown is None or result.stdout.rstrip("\n") == shown.rstrip("\n"), command.text
    assert "fell back" not in result.stderr or " orders " in command.text, result.stderr


@pytest.mark.parametrize("page", [p for p in REFERENCE if any(map(is_run, commands_on(p)))])
def test_a_pages_commands_work(shell, page):
    for language, body in manual.blocks(page, "sh", "console", "yaml"):
        if language != "yaml":
            for command in filter(is_run, manual.commands(language, body)):
                follow(shell, command)
            shell.stop()
        elif page == "docs/proxy.md" and "listeners:" in body and "clusters:" in body:
            shell.write("sluice.yaml", body)


def replay(shell, commands):
    """Return the commands, each with what it prints: standard output, then standard error.

    A command that fails must have `echo $?` after it. Otherwise its status is added to its output.
    """
    replayed, status = [], 0
    for command, following in zip(commands, [*commands[1:], None], strict=True):
        if command.text == "echo $?":
            replayed.append(manual.Command(command.text, f"{status}\n"))
            continue
        result = shell.run(command.text)
        status, printed = result.status, result.stdout + result.stderr
        if status != 0 and not (following and following.text == "echo $?"):
            printed += f"(status {status})\n"
        replayed.append(manual.Command(command.text, printed))
    return replayed


def transcript(commands):
    return "".join(f"$ {command.text}\n{command.shown}" for command in commands)


@pytest.mark.parametrize("page", GUIDES)
def test_a_guide_shows_what_its_commands_print(shell, addresses, page):
    """A file's block names it in its first line. An `sh` block starts a service, which stays up."""
    if "$ kcat" in manual.text(page) and not shutil.which("kcat"):
        pytest.skip("kcat is not installed")
    shown = printed = ""
    for language, body in manual.blocks(page, "console", "sh", "yaml", "properties"):
        if language == "console":
            commands = manual.commands(language, body)
            shown += transcript(commands)
            printed += transcript(replay(shell, commands))
        elif language == "sh":
            assert shell.run(body.strip()) is None, "a command that ends must show its output"
        else:
            shell.write(re.match(r"# (\S+)\n", body)[1], body)
    assert shown
    for documented, real in addresses.items():
        printed = printed.replace(real, documented)
    changes = difflib.unified_diff(shown.splitlines(), printed.splitlines(), lineterm="", n=1)
    if VARYING.sub("", shown) != VARYING.sub("", printed):
        pytest.fail("\n".join(changes), pytrace=False)


@pytest.mark.parametrize("name", manual.helps(), ids=lambda name: name or "sluice")
def test_help_has_examples_that_work(shell, name):
    examples = manual.examples(manual.helps()[name])
    assert examples
    for example in examples:
        assert f"sluice {name}" in example.text
        follow(shell, example)


def test_each_excuse_is_needed():
    texts = [command.text for page in PAGES for command in commands_on(page)]
    assert [each for each in NOT_RUN if not any(re.match(each, text) for text in texts)] == []


def test_each_dev_command_exists_and_is_documented():
    usage = subprocess.run([ROOT / "dev", "help"], capture_output=True, text=True, check=True)
    named = {name for page in PAGES for name in re.findall(r"\./dev (\w+)", manual.text(page))}
    assert named == set(re.findall(r"^  (\w+)", usage.stdout, re.MULTILINE))


def whole_file(example):
    """An example may be some sections of a file, or some keys of a listener."""
    given = yaml.safe_load(textwrap.dedent(example))
    usual = yaml.safe_load(manual.blocks("docs/configuration.md", "yaml")[0][1])
    if "clusters" in given:
        return given
    if given.keys() & {"listen", "filters"}:
        given = {"proxy": {"listeners": [usual["proxy"]["listeners"][0] | given]}}
    return {"clusters": usual["clusters"], "roles": usual["roles"]} | given


@pytest.mark.parametrize("page", [page for page in PAGES if manual.blocks(page, "yaml")])
def test_a_pages_configurations_are_valid(sluice, pki, tmp_path, page):
    manual_site.write_files(tmp_path, pki)
    for _, example in manual.blocks(page, "yaml"):
        config = whole_file(example)
        # No plug-in is built here, so the filters that one would add go too.
        if config.get("proxy", {}).pop("plugins", None):
            for listener in config["proxy"]["listeners"]:
                del listener["filters"]
        (tmp_path / "example.yaml").write_text(yaml.safe_dump(config))
        env = {"SR_PASSWORD": "example-password"}
        result = sluice.run("config", "check", "--offline", tmp_path / "example.yaml", env=env)
        assert result.status == 0, f"{example}{result.stderr}"


def test_each_command_and_flag_is_documented():
    written = "".join(manual.text(page) for page in REFERENCE if page not in FOR_DEVELOPERS)
    named = set(manual.FLAG.findall(written))
    for name, text in manual.helps().items():
        assert f"sluice {name}" in written
        assert manual.flags(text) - named == set(), name


@pytest.mark.parametrize("page", sorted(set(PAGES) - FOR_DEVELOPERS))
def test_the_flags_in_a_pages_text_exist(page):
    declared = {name: manual.flags(text) for name, text in manual.helps().items()}
    for span in re.findall(r"`([^`\n]+)`", manual.prose(page)):
        if span.startswith("-"):
            known = set().union(*declared.values())
        elif span.startswith("sluice "):
            known = declared[
                max(filter(span.removeprefix("sluice ").startswith, declared), key=len)
            ]
        else:
            continue
        # A flag that ends in a hyphen stands for all that start so.
        assert {flag for flag in manual.FLAG.findall(span) if flag[-1] != "-"} <= known, span


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_resolve(page):
    for link in manual.links(page):
        if link.startswith("https://"):
            continue
        path, _, anchor = link.partition("#")
        target = os.path.normpath((ROOT / page).parent / path) if path else ROOT / page
        assert os.path.exists(target), link
        assert not anchor or anchor in manual.anchors(target), link


def test_the_readme_lists_every_page():
    assert set(PAGES) - set(manual.links("README.md")) == {"README.md"}


def test_the_manuals_index_lists_every_page():
    listed = {f"docs/{link}" for link in manual.links("docs/README.md")}
    assert set(PAGES) - listed == {"README.md", "docs/README.md"}


def test_the_compatibility_page_has_the_versions_that_are_pinned():
    pins = {
        r"Apache Kafka (\S+)": ("tools/pom.xml", "<kafka.version>{}<"),
        r"Apicurio ([\d.]+)": ("tools/registry-pom.xml", "<version>{}.Final<"),
        r"\| franz-go \| (\S+)": ("tests/clients/go/go.mod", "franz-go v{}\n"),
        r"\| Sarama \| (\S+)": ("tests/clients/go/go.mod", "sarama v{}\n"),
        r"\| KafkaJS \| (\S+)": ("tests/clients/kafkajs/package.json", '"kafkajs": "{}"'),
    }
    for pattern, (file, pin) in pins.items():
        version = re.search(pattern, manual.text("docs/compatibility.md"))[1]
        assert pin.format(version) in manual.text(file)
