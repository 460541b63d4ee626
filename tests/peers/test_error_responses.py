"""The answer to a refused request, against Java's `AbstractRequest.getErrorResponse`.

Every value has to be Java's, except for the text of messages and what `DIFFERENCES` lists.
"""

import copy
import json
import re
import zipfile

import pytest

from localkafka import ROOT
from localkafka.java import JARS
from test_wire import java, parsed, run

DRIVER = ROOT / "build" / "bin" / "driver_chain_errors"
MESSAGE = "not here"


def answers(cases, message):
    lines = [f"{c['key']} {c['version']} {c['code']} :{c['bytes']} {message}" for c in cases]
    written = zip(cases, run(DRIVER, lines=lines), strict=True)
    lines = [f"{case['key']} {case['version']} {response}" for case, response in written]
    return parsed(java("MessagePeer", "read", lines=lines))


@pytest.fixture(scope="module")
def cases():
    """Requests, each with Java's `response` and with `ours` as Java reads it."""
    made = parsed(java("MessagePeer", "errors"))
    return [case | {"ours": ours} for case, ours in zip(made, answers(made, MESSAGE), strict=True)]


def by_partition(topics, name, partitions, index):
    """Java groups the partitions in a hash map, which loses order, repeats and empty topics."""
    return {
        (topic[name], topic.get("topicid"), partition[index], json.dumps(partition, sort_keys=True))
        for topic in topics
        for partition in topic[partitions]
    }


def produce(case, theirs, ours):
    for side in theirs, ours:
        side["responses"] = by_partition(side["responses"], "name", "partitionresponses", "index")


def write_txn_markers(case, theirs, ours):
    for side in theirs, ours:
        side["markers"] = {
            marker["producerid"]: by_partition(
                marker["topics"], "name", "partitions", "partitionindex"
            )
            for marker in side["markers"]
        }


def fetch(case, theirs, ours):
    """Java's answer looks like an empty topic to an application. Ours always has the code on each
    partition, and only there if the request opens a session. It grants no session."""
    request, code = case["request"], case["code"]
    wanted = [
        (topic["topic"], topic["topicid"], [(p["partition"], code) for p in topic["partitions"]])
        for topic in request["topics"]
    ]
    assert wanted == [
        (t["topic"], t["topicid"], [(p["partitionindex"], p["errorcode"]) for p in t["partitions"]])
        for t in ours["responses"]
    ]
    if case["version"] >= 13:
        ours["responses"] = []
    if request["sessionepoch"] <= 0 and any(partitions for _, _, partitions in wanted):
        theirs["errorcode"] = 0
    theirs["sessionid"] = 0


def metadata(case, theirs, ours):
    """A topic that was asked for by id keeps its null name, as in a broker's usual answer."""
    for topic in ours["topics"]:
        topic["name"] = topic["name"] or ""


def create_delegation_token(case, theirs, ours):
    """Java names an anonymous owner for the token that it did not make."""
    theirs.update({name: "" for name in theirs if "principal" in name})


def list_partition_reassignments(case, theirs, ours):
    """Java lists the partitions, which have no room for a code."""
    theirs["topics"] = []


def describe_user_scram_credentials(case, theirs, ours):
    """Java leaves the users' names out."""
    for result, user in zip(theirs["results"], case["request"]["users"] or [], strict=True):
        result["user"] = user["name"]


DIFFERENCES = {
    "Produce": produce,
    "WriteTxnMarkers": write_txn_markers,
    "Fetch": fetch,
    "Metadata": metadata,
    "CreateDelegationToken": create_delegation_token,
    "ListPartitionReassignments": list_partition_reassignments,
    "DescribeUserScramCredentials": describe_user_scram_credentials,
}


def take_messages(value):
    """Removes the error messages from a response, and returns them."""
    if isinstance(value, list):
        return [message for item in value for message in take_messages(item)]
    if not isinstance(value, dict):
        return []
    own = [value.pop("errormessage")] if "errormessage" in value else []
    return own + take_messages(list(value.values()))


def test_every_version_that_a_broker_serves_is_checked(cases):
    served = set()
    with zipfile.ZipFile(next(JARS.glob("kafka-clients-*.jar"))) as jar:
        for name in filter(re.compile(r"common/message/\w+Request\.json").match, jar.namelist()):
            api = json.loads(re.sub(r"(?m)^\s*//.*", "", jar.read(name).decode()))
            if "broker" in api.get("listeners", []):
                bounds = [int(version) for version in api["validVersions"].split("-")]
                served |= {(api["apiKey"], v) for v in range(bounds[0], bounds[-1] + 1)}
    assert {(case["key"], case["version"]) for case in cases} == served


def test_the_same_things_fail_in_the_same_places(cases):
    for case in cases:
        theirs, ours = copy.deepcopy((case["response"], case["ours"]))
        take_messages([theirs, ours])
        if allow := DIFFERENCES.get(case["api"]):
            allow(case, theirs, ours)
        assert ours == theirs, "{api} v{version}".format(**case)


def test_the_message_goes_wherever_java_puts_one(cases):
    checked = set()
    for case in cases:
        theirs, ours = map(take_messages, copy.deepcopy((case["response"], case["ours"])))
        if places := len(list(filter(None, theirs))):
            assert ours.count(MESSAGE.encode().hex()) >= places, "{api} v{version}".format(**case)
            checked.add(case["api"])
    assert {"CreateTopics", "FindCoordinator", "DescribeAcls"} <= checked


@pytest.mark.parametrize(
    ("given", "sent"), [("", None), ("x" * 40_000, "78" * 1024)], ids=["no", "long"]
)
def test_no_message_is_null_and_a_long_one_is_cut(cases, given, sent):
    case = next(case for case in cases if case["api"] == "DescribeAcls")
    assert answers([case], given)[0]["errormessage"] == sent
