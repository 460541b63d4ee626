"""Assistants: the official MCP client on the server's endpoint and on `sluice mcp`."""

import asyncio
import contextlib
import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from harness import Record, Server, Sluice, unique
from harness.sluice import BINARY
from harness.waiting import PATIENCE

CANARY = "zq7canary41"
CITIES = ["Oslo", "Lima", "Oslo", "Rome", "Oslo", "Lima"]
NEWEST = "2026-07-28"
META = {"_meta": {"io.modelcontextprotocol/protocolVersion": NEWEST}}


class Site:
    """A server where `ada` may read two topics of three, and a mask covers the first."""

    def __init__(self, kafka, sluice, folder):
        self.stem = unique("a")
        orders = [
            Record(
                json.dumps({"city": city, "cents": 2**64 + n, "pin": CANARY}),
                f"k{n}",
                headers=[("token", CANARY)],
            )
            for n, city in enumerate(CITIES)
        ]
        notes = [json.dumps({"n": n, "text": f"{n}" + "é" * 3000 * (n < 40)}) for n in range(1100)]
        topics = [
            kafka.topic(*records, name=f"{self.stem}.{name}")
            for name, records in [("orders", orders), ("notes", notes), ("secrets", [CANARY])]
        ]
        self.orders, self.notes, self.secrets = (topic.name for topic in topics)
        self.group, self.hidden_group = unique("g"), unique("g")
        topics[0].commit(self.group, {0: 2})
        topics[2].commit(self.hidden_group, {0: 0})
        mask = {"name": "pins", "topics": [self.orders], "value": ["$.pin"], "headers": ["token"]}
        roles = {"support": [{"allow": ["messages.read"], "topics": [self.orders, self.notes]}]}
        self.server = Server(sluice, folder, kafka.address, masks=[mask], roles=roles).start()
        self.ada = self.server.user("support", name="ada")


@pytest.fixture(scope="module")
def site(kafka, tmp_path_factory, dead_address):
    folder = tmp_path_factory.mktemp("mcp")
    sluice = Sluice(folder, dead_address)
    try:
        made = Site(kafka, sluice, folder / "server")
        yield made
        made.server.close()
    finally:
        sluice.close()


@contextlib.asynccontextmanager
async def over_http(site):
    async with (
        httpx.AsyncClient(headers=site.ada.headers, timeout=PATIENCE, trust_env=False) as http,
        streamable_http_client(f"{site.server.url}/mcp", http_client=http) as streams,
    ):
        yield streams[:2]


def over_stdio(site):
    arguments = ["mcp", "--server", site.server.url]
    env = {"SLUICE_TOKEN": site.ada.token}
    return stdio_client(StdioServerParameters(command=str(BINARY), args=arguments, env=env))


async def use_each_tool(client, site):
    """Return all the text that came."""
    seen = []

    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        (content,) = result.content
        seen.append(content.text)
        answer = json.loads(content.text)
        assert result.isError == ("error" in answer)
        return answer

    tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == ["topics", "fields", "search", "summarise", "lag"]
    assert all(tool.annotations.readOnlyHint for tool in tools)

    topics = (await call("topics"))["topics"]
    assert [(t["name"], t["masked"]) for t in topics] == [(site.notes, False), (site.orders, True)]

    orders = {"topics": [site.orders]}
    fields = {field["path"]: field for field in (await call("fields", **orders))["fields"]}
    assert fields["$.city"]["top"][0] == {"value": "Oslo", "count": 3}
    assert fields["$.pin"]["top"] == [{"value": "***", "count": 6}]

    found = await call("search", conditions=["$.city = Lima"], **orders)
    assert (found["complete"], found["masks"]) == (True, ["pins"])
    assert [json.loads(record["value"])["pin"] for record in found["records"]] == ["***", "***"]
    anywhere = {"mode": "contains", "text": CANARY, "anywhere": True}
    assert (await call("search", topics=["*"], filter=anywhere, sort="time"))["records"] == []

    summary = await call("summarise", by=["$.city"], stats=["sum:$.cents"], top=1, **orders)
    assert summary["groups"] == [
        {"by": ["Oslo"], "count": 3, "stats": {"sum:$.cents": 3 * 2**64 + 6}}
    ]

    lag = await call("lag", group=site.group)
    assert (lag["lag"], lag["partitions"][0]["committed"]) == (4, 2)

    for tool, arguments, code in [
        ("summarise", {"by": ["$.pin"]} | orders, "masked"),
        ("search", {"conditions": ["header:token exists"]} | orders, "masked"),
        ("fields", {"topics": [site.secrets]}, "forbidden"),
        ("lag", {"group": site.hidden_group}, "not-found"),
    ]:
        assert (await call(tool, **arguments))["error"]["code"] == code
    return "\n".join(seen)


@pytest.mark.parametrize("transport", [over_http, over_stdio])
def test_the_official_client_runs_each_tool_and_gets_nothing_masked(site, transport):
    async def session():
        async with (
            asyncio.timeout(4 * PATIENCE),
            transport(site) as streams,
            ClientSession(*streams) as client,
        ):
            assert (await client.initialize()).serverInfo.name == "sluice"
            return await use_each_tool(client, site)

    before = len(site.server.audit())
    # The browser's tests may have left an event loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        seen = thread.submit(asyncio.run, session()).result()
    trail = site.server.audit()[before:]
    assert {entry["user"] for entry in trail} == {"ada"}
    assert [(e["action"], e.get("reason", "")) for e in trail if e["outcome"] != "started"] == [
        ("mcp.fields", ""),
        ("mcp.search", ""),
        ("mcp.search", ""),
        ("mcp.summarise", ""),
        ("mcp.summarise", "masked"),
        ("mcp.search", "masked"),
        ("mcp.fields", "forbidden"),
        ("mcp.lag", "not-found"),
    ]
    reads = site.server.command("audit", "--action", "read").records
    assert reads[-(len(trail) - 1) :] == trail[:-1]
    for text in [seen, json.dumps(trail), site.server.log]:
        assert CANARY not in text


def request(method, params=None, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}}


def tool_call(tool, id=1, **arguments):
    return request("tools/call", {"name": tool, "arguments": arguments}, id)


def answer_in(response):
    return json.loads(response["result"]["content"][0]["text"])


def ask(api, tool, **arguments):
    return answer_in(api.post("/mcp", tool_call(tool, **arguments)).ok)


def pages(api, tool, items, **arguments):
    """The items of each page, up to the one that is complete."""
    answer = ask(api, tool, **arguments)
    found = [answer[items]]
    while "next" in answer:
        assert (answer["complete"], len(answer["notes"])) == (False, 1)
        answer = ask(api, tool, **arguments | answer["next"])
        found.append(answer[items])
    assert answer["complete"]
    return found


def test_a_summary_names_a_target_that_no_match_has(site):
    answer = ask(site.ada, "summarise", topics=[site.orders], by=["$.ctiy"])
    assert answer["read"]["absent"] == ["$.ctiy"]
    assert "No match has" in answer["notes"][0]


def test_answers_are_paged_with_no_gap_or_repeat(site):
    def paged(tool, items, member, size, **arguments):
        found = pages(site.ada, tool, items, pageSize=size, **arguments)
        return [[item[member] for item in page] for page in found]

    orders = {"topics": [site.orders]}
    assert paged("topics", "topics", "name", 1) == [[site.notes], [site.orders]]
    assert paged("lag", "groups", "name", 1) == [[site.group]]
    assert paged("search", "records", "offset", 4, **orders) == [[0, 1, 2, 3], [4, 5]]
    assert paged("search", "records", "offset", 4, newest=True, **orders) == [[5, 4, 3, 2], [1, 0]]
    assert paged("search", "records", "offset", 3, sort="time", **orders) == [[0, 1, 2], [3, 4, 5]]
    by_city = paged("summarise", "groups", "by", 2, by=["$.city"], **orders)
    assert by_city == [[["Oslo"], ["Lima"]], [["Rome"]]]
    paths = paged("fields", "fields", "path", 3, **orders)
    assert paths == [["$.city", "$.cents", "$.pin"], ["key", "header:token"]]


def test_answers_are_small_and_say_what_they_lack(site):
    notes = {"topics": [site.notes]}
    records = ask(site.ada, "search", **notes)["records"]
    assert [record["cut"] for record in records] == [["value"]] * 10
    assert max(len(record["value"].encode()) for record in records) <= 1000

    long = {"by": ["$.text"], "toOffset": 39, "pageSize": 200} | notes
    first, second = pages(site.ada, "summarise", "groups", **long)
    assert len(first + second) == 40
    assert all(group["cut"] for group in first + second)

    sample = ask(site.ada, "fields", **notes)
    assert (sample["complete"], sample["fields"][0]["records"]) == (False, 1000)
    assert "the newest 1000 records" in sample["notes"][0]
    whole = ask(site.ada, "fields", offset=0, **notes)
    assert (whole["complete"], whole["fields"][0]["records"]) == (True, 1100)

    timeline = ask(site.ada, "search", topics=[site.orders, site.secrets], sort="time")
    assert (timeline["complete"], len(timeline["records"])) == (False, 6)
    assert "failedTopics" in timeline["notes"][0]
    assert [failed["topic"] for failed in timeline["read"]["failedTopics"]] == [site.secrets]


def test_a_search_that_fails_at_a_record_says_how_to_go_past(site):
    script = {"mode": "script", "text": "if (value.city == 'Rome') throw 1; return true"}
    asked = {"topics": [site.orders], "filter": script}
    response = site.ada.post("/mcp", tool_call("search", **asked)).ok
    failed = answer_in(response)
    assert (response["result"]["isError"], failed["complete"]) == (True, False)
    assert "put failedAt in pass" in failed["notes"][0]
    rest = ask(site.ada, "search", **asked | failed["next"] | {"pass": [failed["failedAt"]]})
    assert [record["offset"] for record in failed["records"] + rest["records"]] == [0, 1, 2, 4, 5]


def test_a_wrong_argument_is_named_to_the_assistant(site):
    orders = {"topics": [site.orders]}
    for tool, arguments, said in [
        ("search", {"condition": ["key exists"]}, "did you mean conditions?"),
        ("search", {"follow": True}, "an unknown member"),
        ("search", {"skip": 3}, "skip: a search goes on by its cursor"),
        ("search", {"pageSize": 201}, "pageSize: expected a whole number from 1 to 200"),
        ("search", {"pageSize": 200, "preview": 2000}, "preview: times pageSize"),
        ("search", {"maxTime": "none"}, "maxTime: the most is 5m"),
        ("search", {"cluster": "other"}, "there is no such cluster"),
        ("summarise", {}, "by: give by, stats or both"),
    ]:
        assert said in ask(site.ada, tool, **orders, **arguments)["error"]["detail"]


def test_the_servers_ceiling_binds_a_tool_and_a_cluster_is_chosen(serve, kafka, site):
    server = serve(start=False, server={"limits": {"max_scan": 4}})
    server.config["clusters"]["other"] = {"bootstrap": kafka.address}
    server.save()
    api = server.start().anonymous
    asked = {"topics": [site.orders], "by": ["topic"]}
    assert "give main or other as cluster" in ask(api, "summarise", **asked)["error"]["detail"]

    summary = ask(api, "summarise", cluster="main", **asked)
    assert [(group["count"], group["partial"]) for group in summary["groups"]] == [(4, True)]
    assert not summary["complete"]
    assert "only a part of the range" in summary["notes"][0]

    relay = api.start("mcp", "--cluster", "other", stdin=subprocess.PIPE)
    (response,) = send(relay, tool_call("summarise", **asked)).finish().records
    assert answer_in(response)["groups"] == summary["groups"]
    assert server.audit()[-1]["cluster"] == "other"


def test_the_endpoint_keeps_to_the_transports_rules(site):
    def post(body, headers=None, api=site.ada):
        return api.call("POST", "/mcp", body, headers, root="")

    def failure(*args):
        answer = post(*args)
        return answer.status, answer.json["error"]["code"]

    ping = request("ping")
    assert post(ping).ok == {"jsonrpc": "2.0", "id": 1, "result": {}}
    assert post({"jsonrpc": "2.0", "method": "notifications/initialized"}).status == 202
    assert post(ping, api=site.server.anonymous).problem == (401, "unauthenticated")
    assert post(ping, {"Origin": "http://elsewhere.example"}).problem == (403, "cross-site")
    assert post(ping, {"Origin": site.server.url}).status == 200
    for method in ["GET", "DELETE"]:
        assert site.ada.call(method, "/mcp", root="").problem == (405, "method")

    for asked, given in [("2025-06-18", "2025-06-18"), ("1999-01-01", "2025-11-25")]:
        result = post(request("initialize", {"protocolVersion": asked})).ok["result"]
        assert result["protocolVersion"] == given

    assert failure(b'{"jsonrpc"') == (400, -32700)
    assert failure([ping]) == (400, -32600)
    assert failure(ping | {"id": None}) == (400, -32600)
    assert failure(request("resources/list")) == (200, -32601)
    assert failure(tool_call("produce")) == (200, -32602)
    assert failure(ping, {"MCP-Protocol-Version": "1999-01-01"}) == (400, -32022)
    stated = {"MCP-Protocol-Version": NEWEST, "Mcp-Method": "resources/list"}
    assert failure(request("resources/list", META), stated) == (404, -32601)
    assert failure(request("tools/list", META), stated) == (400, -32020)


def send(running, *messages):
    for message in messages:
        text = message if isinstance(message, str) else json.dumps(message)
        running.process.stdin.write(text.encode() + b"\n")
    return running


def test_the_relay_answers_each_line_and_says_why_it_cannot(site, sluice, dead_address):
    relay = site.ada.start("mcp", stdin=subprocess.PIPE)
    note = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    result = send(relay, note, "", "{", *(request("ping", id=f"p{n}") for n in range(20))).finish()
    assert result.status == 0
    responses = {response["id"]: response for response in result.records}
    assert responses.keys() == {None, *(f"p{n}" for n in range(20))}
    assert responses[None]["error"]["code"] == -32700

    for url, said in [(site.server.url, "set $SLUICE_TOKEN"), (f"http://{dead_address}", "server")]:
        relay = sluice.start("mcp", "--server", url, stdin=subprocess.PIPE)
        result = send(relay, request("ping")).finish()
        assert said in result.records[0]["error"]["message"]
        assert said in result.stderr
    assert "-b does not go with --server" in site.ada.run("mcp", "-b", dead_address).error


def test_a_request_that_states_its_version_needs_no_handshake(site):
    calls = [
        request("server/discover", META, 1),
        request("tools/list", META, 2),
        request("tools/call", META | {"name": "topics"}, 3),
        request("tools/call", META | {"name": "tøpics\n"}, 4),
    ]
    result = send(site.ada.start("mcp", stdin=subprocess.PIPE), *calls).finish()
    found, listed, called, unknown = sorted(result.records, key=lambda response: response["id"])
    assert NEWEST in found["result"]["supportedVersions"]
    assert (len(listed["result"]["tools"]), listed["result"]["cacheScope"]) == (5, "private")
    assert (called["result"]["resultType"], answer_in(called)["total"]) == ("complete", 2)
    assert unknown["error"]["message"] == "there is no such tool"


def test_a_cancelled_call_is_dropped_and_gets_no_answer(sluice):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(PATIENCE)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        relay = sluice.start("mcp", "--server", url, stdin=subprocess.PIPE)
        send(relay, tool_call("topics", id=7))
        cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}
        with silent.accept()[0]:
            result = send(relay, cancel).finish()
    assert (result.status, result.stdout, result.stderr) == (0, "", "")


def test_straight_against_a_cluster_the_tools_have_no_masks_and_leave_nothing(
    site, sluice, kafka, tmp_path
):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    env = {"TMPDIR": str(scratch)}
    running = sluice.start("mcp", "-b", kafka.address, stdin=subprocess.PIPE, env=env)
    send(running, tool_call("summarise", topics=[site.orders], by=["$.pin"]))
    (group,) = answer_in(running.take(1)[0])["groups"]
    assert (group["by"], group["count"]) == ([CANARY], 6)
    send(running, tool_call("topics", names=[f"{site.stem}.*"]))
    assert answer_in(running.take(1)[0])["total"] == 3

    running.process.send_signal(signal.SIGTERM)
    assert running.process.wait(PATIENCE) == 0
    assert list(scratch.iterdir()) == []
