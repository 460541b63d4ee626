"""Every route against every permission."""

import json
from dataclasses import dataclass

import openapi_spec_validator
import pytest

from harness import unique
from harness.server import OPENAPI, OPERATIONS, PASSWORD, PERMISSIONS

READ, UNMASKED, WRITE, EXPORT, AUDIT, ADMIN = PERMISSIONS
ANYONE, SIGNED_IN = None, [set()]
READ_OR_WRITE = [{READ}, {WRITE}]
DRAFT = {"name": "{fresh}", "cluster": "main", "search": {"topics": ["{topic}"]}}
REPLAY = {"records": [{"partition": 0, "offset": 0}], "to": "{target}", "allowUnmasked": True}
CLUSTER = "/clusters/{cluster}"
TOPIC = CLUSTER + "/topics/{topic}"


@dataclass(frozen=True)
class Row:
    """`needs` lists the sets of permissions, any of which lets a caller through to `status`."""

    method: str
    path: str
    needs: list | None
    body: object = None
    status: int = 200


TABLE = [
    Row("GET", "/openapi.yaml", ANYONE),
    Row("GET", "/session", ANYONE),
    Row("POST", "/session", ANYONE, {"name": "has-password", "password": PASSWORD}),
    Row("DELETE", "/session", SIGNED_IN, status=400),  # A token has no session to end.
    Row("PUT", "/session/password", SIGNED_IN, {}, 400),
    Row("GET", "/clusters", SIGNED_IN),
    Row("GET", CLUSTER + "/topics", READ_OR_WRITE),
    Row("GET", TOPIC, READ_OR_WRITE),
    Row("GET", TOPIC + "/serdes", READ_OR_WRITE),
    Row("POST", CLUSTER + "/reads", [{READ}], {"topics": ["{topic}"]}),
    Row("POST", CLUSTER + "/reads", [{READ}], {"topics": ["{topic}*"]}),
    Row("POST", CLUSTER + "/reads", [{READ}], {"topics": ["{masked}"]}),
    Row(
        "POST",
        CLUSTER + "/reads",
        [{READ, UNMASKED}],
        {"topics": ["{masked}"], "conditions": ["$.pin = 1"]},
    ),
    Row("POST", CLUSTER + "/prints", [{READ}], {"topics": ["{topic}"]}),
    Row("POST", CLUSTER + "/exports", [{READ, EXPORT}], {"topics": ["{topic}"], "form": "export"}),
    Row("POST", CLUSTER + "/exports", [{READ, EXPORT}], {"topics": ["{masked}*"], "form": "csv"}),
    Row(
        "POST",
        CLUSTER + "/exports",
        [{READ, EXPORT, UNMASKED}],
        {"topics": ["{masked}"], "form": "export"},
    ),
    Row(
        "POST",
        CLUSTER + "/exports",
        [{READ, EXPORT, UNMASKED}],
        {"topics": ["{masked}*"], "form": "export"},
    ),
    Row("GET", TOPIC + "/partitions/{partition}/records/{offset}", [{READ}]),
    Row("POST", TOPIC + "/records", [{WRITE}], {"value": "v"}),
    Row("POST", TOPIC + "/uploads", [{WRITE}], b"{}\nline\n"),
    Row("POST", TOPIC + "/uploads/{upload}/cancel", [{WRITE}], status=404),
    Row("POST", CLUSTER + "/replays", [{READ, WRITE}], {"topic": "{topic}"} | REPLAY),
    Row("POST", CLUSTER + "/replays", [{READ, WRITE, UNMASKED}], {"topic": "{masked}"} | REPLAY),
    Row("GET", CLUSTER + "/groups", READ_OR_WRITE),
    Row("GET", CLUSTER + "/groups/{group}", [{READ}]),
    Row("GET", CLUSTER + "/subjects", READ_OR_WRITE),
    Row("GET", CLUSTER + "/subjects/{subject}", READ_OR_WRITE),
    # A tool's refusal is in its result: see test_mcp.py.
    Row("POST", "/mcp", SIGNED_IN, {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    Row("GET", "/searches", SIGNED_IN),
    Row("POST", "/searches", SIGNED_IN, DRAFT, 201),
    Row("PUT", "/searches/{id}", SIGNED_IN, DRAFT, 404),
    Row("DELETE", "/searches/{id}", SIGNED_IN, status=404),
    Row("GET", "/users", [{ADMIN}]),
    Row("POST", "/users", [{ADMIN}], {"name": "{fresh}"}, 201),
    Row("PATCH", "/users/{name}", [{ADMIN}], {"roles": []}),
    Row("DELETE", "/users/{name}", [{ADMIN}], status=204),
    Row("GET", "/tokens", SIGNED_IN),
    Row("POST", "/tokens", SIGNED_IN, {}, 201),
    Row("POST", "/tokens", [{ADMIN}], {"user": "{name}"}, 201),
    Row("DELETE", "/tokens/{id}", SIGNED_IN, status=404),
    Row("GET", "/audit", [{AUDIT}]),
]

# No permission, each alone, all but each, and all.
HOLDINGS = [
    set(),
    *({one} for one in PERMISSIONS),
    *(set(PERMISSIONS) - {one} for one in PERMISSIONS),
    set(PERMISSIONS),
]


def filled(template, names):
    if isinstance(template, str):
        return template.format(**names)
    if isinstance(template, list):
        return [filled(item, names) for item in template]
    if isinstance(template, dict):
        return {key: filled(item, names) for key, item in template.items()}
    return template


def test_the_openapi_file_is_valid_and_served(serve):
    openapi_spec_validator.validate(OPENAPI)
    assert b"operationId: read\n" in serve().anonymous.get("/openapi.yaml").raw


def test_every_operation_has_a_row():
    # A unit test holds the server's own routes equal to these.
    assert {(row.method, row.path) for row in TABLE} == set(OPERATIONS)


@pytest.fixture
def stage(serve, kafka, registry):
    """A server's options, and what the rows' paths and bodies stand for."""
    topic, masked, group = kafka.topic("v"), kafka.topic('{"pin":1}'), unique("g")
    topic.commit(group, {0: 1})
    registry.register("depot.Pallet", json.dumps("string"), "AVRO")
    names = {"cluster": "main", "topic": topic.name, "masked": masked.name, "group": group}
    names |= {
        "target": kafka.topic().name,
        "subject": "depot.Pallet",
        "partition": 0,
        "offset": 0,
        "id": 999_999,
        "upload": 999_999,
    }
    mask = {"name": "pins", "topics": [masked.name], "value": ["$.pin"]}
    return {"cluster": {"registry": registry.url}, "masks": [mask]}, names


def attempt(api, row, names):
    names = names | {"fresh": unique("n")}
    answer = api.call(row.method, filled(row.path, names), filled(row.body, names))
    assert answer.raw is not None
    return answer


def test_each_route_lets_through_exactly_those_with_its_permissions(serve, stage):
    options, names = stage
    server = serve(**options)
    admin = server.user(ADMIN, name="has-password", password=PASSWORD)
    callers = [(None, server.anonymous)] + [(held, server.user(*held)) for held in HOLDINGS]
    wrong, refusals = [], 0
    for row in TABLE:
        for held, api in callers:
            name = unique("u")
            if "{name}" in row.path + str(row.body):
                assert admin.post("/users", {"name": name}).ok
            answer = attempt(api, row, names | {"name": name})
            if row.needs is ANYONE or (held is not None and any(n <= held for n in row.needs)):
                expected = row.status
            else:
                # A group that one may not see is answered as one that does not exist.
                hidden = "{group}" in row.path and held and WRITE in held
                expected = 401 if held is None else 404 if hidden else 403
            refusals += expected >= 400
            if answer.status != expected:
                wrong.append(f"{row.method} {row.path} {row.body} with {held}: {answer}")
    assert not wrong, "\n".join(wrong)
    assert len(server.audit(outcome="refused")) == refusals


def test_the_anonymous_user_has_all_but_unmasked_and_admin(serve, stage):
    options, names = stage
    server = serve(**options)
    held = set(PERMISSIONS) - {UNMASKED, ADMIN}
    for row in TABLE:
        # Only a stored user can have a token.
        if row.needs is not ANYONE and (row.method, row.path) != ("POST", "/tokens"):
            answer = attempt(server.anonymous, row, names | {"name": "nobody"})
            allowed = any(needed <= held for needed in row.needs)
            assert (answer.status not in (401, 403)) == allowed, (row, answer)


@pytest.mark.parametrize(
    "elsewhere", [{"topics": ["another*"]}, {"cluster": "other"}, {"environment": "staging"}]
)
def test_a_grant_for_somewhere_else_opens_no_topic(serve, kafka, stage, elsewhere):
    options, names = stage
    options["cluster"]["environment"] = "production"
    server = serve(
        start=False,
        roles={"narrow": [{"allow": [READ, UNMASKED, WRITE, EXPORT]} | elsewhere]},
        **options,
    )
    server.config["clusters"]["other"] = {"bootstrap": kafka.address, "environment": "staging"}
    server.save()
    api = server.start().user("narrow")
    for row in TABLE:
        if not row.path.startswith(CLUSTER):
            continue
        answer = attempt(api, row, names)
        if row.path in (CLUSTER + "/topics", CLUSTER + "/groups") or "subjects" in row.path:
            assert names["topic"].encode() not in answer.raw, row
        else:
            assert answer.status in (403, 404), (row, answer)
