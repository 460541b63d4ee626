"""A share group's member, one request at a time."""

import base64
import uuid

from harness import wait_until, wire


def id_of(topic):
    with wire.Wire(topic.kafka.address) as direct:
        return direct.call("Metadata", 12, topics=[{"name": topic.name}])["topics"][0]["topic_id"]


class Member:
    """Joins `group` over `connection`, and reads partition 0."""

    def __init__(self, connection, topic, group):
        name = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        self.connection, self.epoch = connection, 0
        self.member = {"group_id": group, "member_id": name}
        self.topics = [{"topic_id": id_of(topic), "partitions": [{}]}]
        state = {"member_epoch": 0, "subscribed_topic_names": [topic.name]}

        def assigned():
            # The first to ask for a coordinator makes a new broker set one up.
            connection.call("FindCoordinator", 3, key=group)
            answer = connection.call("ShareGroupHeartbeat", 1, **self.member, **state)
            state["member_epoch"] = answer["member_epoch"]
            return answer["assignment"] and answer["assignment"]["topic_partitions"]

        wait_until(assigned, "an assignment")

    def fetch(self, version=1):
        """The partition's answer, if there is anything in it."""
        asked = {"max_wait_ms": 100, "min_bytes": 1, "max_records": 100, "batch_size": 100}
        asked |= {"share_session_epoch": self.epoch, "topics": self.topics}
        answer = self.connection.call("ShareFetch", version, **self.member, **asked)
        assert answer["error_code"] == 0
        self.epoch += 1
        partitions = [each for topic in answer["responses"] for each in topic["partitions"]]
        return next((each for each in partitions if each["records"] or each["error_code"]), None)

    def first_answer(self, version=1):
        return wait_until(lambda: self.fetch(version), "the share group to get something")
