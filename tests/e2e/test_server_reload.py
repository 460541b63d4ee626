"""Starting, reloading and stopping `sluice serve`."""

import json
import os
import re
import signal

import pytest
import yaml

from harness import wait_until


def clusters(api):
    return [cluster["name"] for cluster in api.get("/clusters").ok["clusters"]]


def test_a_bad_file_keeps_the_old_configuration(serve, kafka):
    topic = kafka.topic('{"pin":"1234"}')
    server = serve(masks=[{"name": "pins", "topics": topic.name, "value": ["$.pin"]}])
    good = server.file.read_text()
    for text in [good.replace("masks:", "mask:"), good.replace("$.pin", "yes"), "", "{"]:
        server.file.write_text(text)
        assert not server.reload(save=False)
    server.file.unlink()
    assert not server.reload(save=False)
    assert re.search(r"kept the old configuration: .*line \d+: .*did you mean masks\?", server.log)
    assert server.anonymous.read(topic).values == ['{"pin":"***"}']
    assert server.reload()


def test_masks_roles_and_clusters_change(serve, kafka):
    topic = kafka.topic('{"pin":"1234"}')
    server = serve(roles={"r": [{"allow": "messages.read"}]})
    user = server.user("r")
    assert user.read(topic).values == ['{"pin":"1234"}']

    server.config["masks"] = [{"name": "pins", "topics": topic.name, "value": ["$.pin"]}]
    server.config["clusters"]["second"] = {"bootstrap": kafka.address}
    assert server.reload()
    assert user.read(topic, cluster="second").values == ['{"pin":"***"}']
    assert clusters(user) == ["main", "second"]

    server.config["roles"]["r"][0]["cluster"] = "second"
    assert server.reload()
    assert clusters(user) == ["second"]
    assert user.read(topic).problem == (403, "forbidden")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_with_status_0(serve, number):
    running = serve().running
    running.process.send_signal(number)
    assert running.finish().status == 0


def test_a_hangup_while_it_starts_is_a_reload(serve):
    server = serve(start=False)
    server.file.unlink()
    os.mkfifo(server.file)
    running = server.sluice.start("serve", "--config", server.file)
    with server.file.open("w") as pipe:
        running.process.send_signal(signal.SIGHUP)
        server.file.unlink()
        server.save()
        pipe.write(yaml.safe_dump(server.config))
    wait_until(lambda: "reloaded the configuration" in running.stderr, "the reload")


@pytest.mark.parametrize("place", ["home", "xdg", "flag"])
def test_it_needs_no_file(serve, sluice, kafka, tmp_path, place):
    folder, flags, env = {
        "home": (tmp_path / ".local/state/sluice", [], {"XDG_STATE_HOME": ""}),
        "xdg": (tmp_path / "xdg/sluice", [], {"XDG_STATE_HOME": str(tmp_path / "xdg")}),
        "flag": (tmp_path / "given", ["--data-dir", tmp_path / "given"], {}),
    }[place]
    topic = kafka.topic(json.dumps({"a": 1}))
    server = serve(start=False)
    flags += ["-b", kafka.address, "--listen", "127.0.0.1:0"]
    server.running = sluice.start("serve", *flags, env=env)
    server.url = wait_until(lambda: re.search(r"listening on (\S+)\n", server.log), "the server")[1]
    assert clusters(server.anonymous) == ["default"]
    assert server.reload(save=False)
    assert len(server.anonymous.read(topic, cluster="default").records) == 1
    assert list(folder.iterdir())


def test_flags_that_a_file_would_override_are_refused(serve, dead_address):
    server = serve(start=False)
    for flags in [("-b", dead_address), ("-X", "a=b"), ("-F", "f"), ("--registry", dead_address)]:
        assert "the file says how to connect" in server.command("serve", *flags).error
    assert "every cluster" in server.command("serve", "--cluster", "main").error
    assert "--listen: a port needs its host" in server.command("serve", "--listen", "80").error
