"""A full disk under the store, under the copies of uploads, and under the command's output."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import unique, wait_until
from harness.disks import DISKS, KIB, MIB
from harness.producing import stored
from harness.scripts import export_lines
from harness.server import PASSWORD, PERMISSIONS
from localkafka import free_port

CANARY = "canary"
# More than is kept in memory.
LINES = [f"{number:01000}" for number in range(6000)]


@pytest.fixture(params=DISKS)
def disk(request, sluice, tmp_path):
    (tmp_path / "disk").mkdir()
    with contextlib.closing(request.param(sluice, tmp_path / "disk")) as made:
        yield made


@pytest.fixture
def server(serve, disk):
    return serve(server={"data_dir": str(disk.path / "data")})


@pytest.fixture(scope="module")
def topic(kafka):
    return kafka.topic(CANARY)


def assert_sound(disk, tmp_path):
    """Nothing may be using the store."""
    copy = shutil.copytree(disk.outside / "data", tmp_path / unique("copy"))
    with contextlib.closing(sqlite3.connect(copy / "sluice.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def draft(name):
    return {"name": name, "cluster": "main", "search": {"topics": ["t"]}}


def test_nothing_is_served_or_changed_until_there_is_room(server, disk, kafka, tmp_path):
    topic = kafka.topic(CANARY)
    api = server.user(*PERMISSIONS, name="root", password=PASSWORD)
    kept = api.post("/searches", draft("kept")).ok
    route = f"/clusters/main/topics/{topic}"
    replay = {"topic": str(topic), "to": str(topic), "records": [{"partition": 0, "offset": 0}]}
    before = server.audit()
    with disk.full(server.running):
        for answer in [
            api.read(topic),
            api.read(topic, route="prints"),
            api.read(topic, route="exports", form="json"),
            api.get(f"{route}/partitions/0/records/0"),
            api.post(f"{route}/records", {"value": "x"}),
            api.post(f"{route}/uploads", b"{}\nx\n", {"Content-Type": "application/octet-stream"}),
            api.post("/clusters/main/replays", replay),
            api.post("/searches", draft("lost")),
            api.delete(f"/searches/{kept['id']}"),
            api.post("/users", {"name": "new"}),
            api.post("/tokens", {}),
            api.get("/audit"),
            server.anonymous.post("/session", {"name": "root", "password": PASSWORD}),
        ]:
            assert answer.problem == (503, "audit")
            assert disk.cause in answer.json["detail"]
            assert CANARY.encode() not in answer.raw
            assert "Set-Cookie" not in answer.headers
        assert disk.cause in api.run("read", topic).error
        assert disk.cause in server.command("user", "add", "new", "--no-password").error
        assert not server.reload()
        assert disk.cause in server.log
        assert server.metric("sluice_audit_failures_total") >= 15
        assert api.get("/searches").ok == {"searches": [kept]}
        assert server.audit() == before

    assert api.read(topic).values == [CANARY]
    assert [user["name"] for user in api.get("/users").ok["users"]] == ["root"]
    assert [entry["outcome"] for entry in server.audit(action="read")] == ["started", "done"]
    assert server.reload()
    assert server.running.interrupt().status == 0
    assert_sound(disk, tmp_path)


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_what_was_served_as_the_disk_filled_is_in_the_trail(server, disk, topic, tmp_path, ending):
    def until_refused(worker):
        served, saved = 0, []
        for turn in range(200):
            read = server.anonymous.read(topic)
            save = server.anonymous.post("/searches", draft(f"{worker}-{turn}"))
            served += read.status == 200 and read.values == [CANARY]
            saved += [save.json["name"]] if save.status == 201 else []
            if read.status != 200:
                assert read.problem == (503, "audit")
                return served, saved
        raise AssertionError("the disk never filled")

    with disk.full(server.running, room=512 * KIB), ThreadPoolExecutor(4) as pool:
        served, saved = zip(*pool.map(until_refused, range(4)), strict=True)
        getattr(server.running.process, ending)()
        assert server.running.finish().status == (0 if ending == "terminate" else -9)
        assert_sound(disk, tmp_path)

    server.start()
    assert len(server.audit(action="read", outcome="started")) == sum(served) > 0
    names = [search["name"] for search in server.anonymous.get("/searches").ok["searches"]]
    assert sorted(names) == sorted(name for its in saved for name in its)
    assert len(server.audit(action="search.save", outcome="done")) == len(names)
    assert server.anonymous.read(topic).values == [CANARY]


def test_a_follower_goes_on_but_gets_no_topic_that_is_not_in_the_trail(server, disk, kafka):
    prefix = unique("grows")
    first = kafka.topic(name=f"{prefix}.a")
    follower = server.user("messages.read").read(f"{prefix}.*", follow=True)
    follower.take(1, "progress")
    with disk.full(server.running):
        first.produce("recorded")
        assert follower.take(1)[0]["value"] == "recorded"
        kafka.topic(CANARY, name=f"{prefix}.b")
        assert (follower.end["error"]["code"], follower.values) == ("audit", ["recorded"])


@pytest.mark.parametrize("is_new", [True, False], ids=["new", "existing"])
def test_a_store_that_cannot_be_opened_says_why(serve, disk, tmp_path, is_new):
    server = serve(start=False, server={"data_dir": str(disk.path / "data")})
    if not is_new:
        server.user(name="early")
    with disk.full():
        assert disk.cause in server.command("serve").error
        assert disk.cause in server.command("user", "add", "lost", "--no-password").error
    server.start().user(name="late")
    names = [user["name"] for user in server.command("user", "list", "--output", "json").records]
    assert names == (["late"] if is_new else ["early", "late"])
    assert server.running.interrupt().status == 0
    assert_sound(disk, tmp_path)


def test_a_server_whose_log_cannot_be_written_goes_on(serve, topic):
    address = f"127.0.0.1:{free_port()}"
    server = serve(start=False, server={"listen": address})
    server.url = f"http://{address}"
    with open("/dev/full", "wb") as full:
        running = server.sluice.start("serve", "--config", server.file, stderr=full)

    def is_up():
        assert running.process.poll() is None
        with contextlib.suppress(ConnectionError):
            return server.page("/healthz")

    wait_until(is_up, "the server")
    assert server.anonymous.read("no such name").status == 400
    assert server.anonymous.read(topic).values == [CANARY]
    assert running.interrupt().status == 0


def open_files(running, folder):
    found = []
    for link in Path(f"/proc/{running.process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            found += [link] if link.readlink().is_relative_to(folder) else []
    return found


def test_an_upload_or_a_replay_with_no_room_sends_nothing(serve, disk, kafka, tmp_path):
    server = serve(start=False).start(env={"TMPDIR": str(disk.path)})
    source, target, file = kafka.topic(*LINES), kafka.topic(), tmp_path / "lines"
    file.write_text("\n".join(LINES))
    places = [{"partition": 0, "offset": offset} for offset in range(len(LINES))]
    replay = {"topic": str(source), "to": str(target), "records": places}
    with disk.full(server.running, room=MIB):
        error = server.anonymous.run("produce", target, file).error
        assert disk.cause in error
        assert "0 records sent" in error
        refused = server.anonymous.post("/clusters/main/replays", replay)
        assert refused.problem == (503, "unavailable")
        assert disk.cause in refused.json["detail"]
        assert str(disk.path) not in error + refused.json["detail"]
        assert f"{disk.path}: {disk.cause}" in server.log
        wait_until(lambda: not open_files(server.running, disk.path), "the copies to go")
        assert stored(target) == []
    assert server.anonymous.run("produce", target, file).status == 0
    assert server.anonymous.post("/clusters/main/replays", replay).ok["sent"] == len(LINES)
    assert target.end_offsets() == [2 * len(LINES)]
    assert list(disk.outside.iterdir()) == []


def test_a_command_with_no_room_for_its_copy_does_nothing(sluice, disk, kafka, tmp_path):
    target, export = kafka.topic(), tmp_path / "export"
    export.write_text("".join(json.dumps(line) + "\n" for line in export_lines(*LINES * 4)))
    env = {"TMPDIR": str(disk.path)}

    def produce():
        with subprocess.Popen(["cat", export], stdout=subprocess.PIPE) as pipe:
            flags = ["/dev/stdin", "--input", "export", "-b", kafka.address]
            return sluice.run("produce", target, *flags, env=env, stdin=pipe.stdout)

    with disk.full(room=MIB):
        for result in produce(), sluice.run("read", "--file", export, env=env):
            assert f"{disk.path}: {disk.cause}" in result.error
            assert result.stdout == ""
    assert stored(target) == []


@pytest.mark.parametrize("remote", [False, True], ids=["local", "server"])
def test_output_that_is_cut_short_fails_with_no_cursor(serve, sluice, disk, kafka, remote):
    topic, file = kafka.topic(*LINES[:1000]), disk.outside / "output"
    source = ["--server", serve().url] if remote else ["-b", kafka.address]
    with disk.full(room=100 * KIB), file.open("wb") as output:
        result = sluice.run("read", topic, *source, "--output", "value", "--stats", stdout=output)
    assert f"cannot write the output: {disk.cause}" in result.error
    assert (result.stats["stop"], result.stats.get("cursor")) == ("error", None)
    assert file.stat().st_size > 0
    assert "\n".join(LINES).startswith(file.read_text())


def test_a_group_commits_nothing_that_was_not_written(sluice, kafka, topic):
    group = unique("group")
    with open("/dev/full", "wb") as full:
        flags = ["-b", kafka.address, "--group", group, "--from", "-1h"]
        assert "No space left" in sluice.run("read", topic, *flags, stdout=full).error
    assert not any(topic.committed(group).values())


def test_every_command_that_prints_fails(serve, sluice, kafka, registry, topic):
    server = serve(start=False)
    server.user(name="ada")
    registry.register("t-value", '"string"')
    broker, store = ["-b", kafka.address], ["--config", server.file]
    with open("/dev/full", "wb") as full:
        for command in [
            ["read", topic, "--count", *broker],
            ["read", topic, "--output", "csv", "--contains", "nothing", *broker],
            ["produce", topic, "--value", "x", "--dry-run", *broker],
            ["topics", *broker],
            ["groups", "--output", "table", *broker],
            ["serdes", topic, *broker],
            ["schemas", "--registry", registry.url],
            ["schemas", "t-value", "--registry", registry.url],
            ["audit", *store],
            ["user", "list", *store],
            ["token", "list", *store],
            ["token", "create", "ada", *store],
            ["--help"],
            ["read", "--help"],
            ["--version"],
        ]:
            result = sluice.run(*command, stdout=full)
            assert (result.status, "No space left" in result.stderr) == (2, True), command
    tokens = server.command("token", "list", "--output", "json").records
    assert len(tokens) == 1, "a token that nobody was shown is revoked"
