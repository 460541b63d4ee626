"""librdkafka behind the commands of README.md."""

import base64
import json
import sys
import time

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
)

PATIENCE = 60


def say(**event):
    print(json.dumps(event), flush=True)


def encoded(data):
    return None if data is None else base64.b64encode(data).decode()


def decoded(text):
    return None if text is None else base64.b64decode(text)


def produce(settings, topic, records, codec, idempotent, transaction):
    own = {"compression.type": codec, "enable.idempotence": idempotent, "linger.ms": 100}
    if transaction:
        own["transactional.id"] = transaction["id"]
    producer = Producer(settings | own)
    if transaction:
        producer.init_transactions(PATIENCE)
        producer.begin_transaction()
    send(producer, topic, records)
    if transaction:
        end_transaction(settings, producer, transaction)


def produce_rounds(settings, topic, rounds, batch_bytes, transactional_id):
    own = {"enable.idempotence": True, "batch.size": batch_bytes, "linger.ms": 100}
    if transactional_id:
        own["transactional.id"] = transactional_id
    producer = Producer(settings | own)
    if transactional_id:
        producer.init_transactions(PATIENCE)
    for records in rounds:
        if transactional_id:
            producer.begin_transaction()
        written = send(producer, topic, records, abort_on_error=bool(transactional_id))
        if transactional_id and written:
            producer.commit_transaction(PATIENCE)


def abort(producer):
    """A batch that was in flight can return to the queue after a try has purged it."""
    while True:
        try:
            return producer.abort_transaction(1)
        except KafkaException as error:
            if not error.args[0].retriable():
                raise


def send(producer, topic, records, abort_on_error=False):
    """Returns whether every record was written."""
    # Records that wait for a topic's metadata may be split between batches.
    producer.list_topics(topic, PATIENCE)
    results = {}
    for index, record in enumerate(records):

        def note(error, message, index=index):
            place = {"partition": message.partition(), "offset": message.offset()}
            results[index] = {"error": str(error)} if error else place

        try:
            producer.produce(
                topic,
                decoded(record["value"]),
                decoded(record["key"]),
                partition=record["partition"],
                timestamp=record["timestamp"] or 0,
                headers=[(each["name"], decoded(each["value"])) for each in record["headers"]],
                on_delivery=note,
            )
        except KafkaException as error:
            results[index] = {"error": str(error)}

    def failed():
        return any("error" in result for result in results.values())

    if abort_on_error:
        # A failed transaction sends no more, so a whole flush could wait until it times out.
        while producer.flush(0.05) and not failed():
            pass
        if failed():
            abort(producer)
    producer.flush()
    for index in range(len(records)):
        say(result=results[index])
    return not failed()


def end_transaction(settings, producer, transaction):
    if consumed := transaction["consumed"]:
        consumer = Consumer(settings | {"group.id": consumed["group"]})
        group = consumer.consumer_group_metadata()
        consumer.close()
        place = TopicPartition(consumed["topic"], 0, consumed["offset"])
        producer.send_offsets_to_transaction([place], group, PATIENCE)
    (producer.commit_transaction if transaction["commit"] else producer.abort_transaction)(PATIENCE)


def consume(settings, topic, group, protocol, start, isolation, fetch_bytes, count, until, seconds):
    own = {
        # The library wants a name even when it joins no group.
        "group.id": group or "unused",
        "group.protocol": protocol,
        "enable.auto.commit": False,
        "auto.offset.reset": "earliest",
        "isolation.level": isolation,
        "max.partition.fetch.bytes": fetch_bytes,
        "check.crcs": True,
    }
    consumer = Consumer(settings | own)

    def by_partition(places):
        return {str(place.partition): place.offset for place in places if place.offset >= 0}

    def positions():
        return by_partition(consumer.position(consumer.assignment()))

    def finished():
        if until is None:
            return seen >= count
        return all(positions().get(partition, 0) >= end for partition, end in until.items())

    try:
        if group:
            consumer.subscribe([topic])
        else:
            consumer.assign([TopicPartition(topic, int(n), offset) for n, offset in start.items()])
        seen = 0
        deadline = time.monotonic() + seconds
        while not finished():
            if time.monotonic() > deadline:
                say(timed_out=True)
                break
            if (message := consumer.poll(0.05)) is None:
                continue
            if message.error():
                say(error=str(message.error()))
                break
            say(record=described(message))
            seen += 1
        if group and positions():
            consumer.commit(asynchronous=False)
            say(offsets=by_partition(consumer.committed(consumer.assignment(), PATIENCE)))
        else:
            say(offsets=positions())
    finally:
        consumer.close()


def described(message):
    return {
        "partition": message.partition(),
        "offset": message.offset(),
        "key": encoded(message.key()),
        "value": encoded(message.value()),
        "headers": [{"name": n, "value": encoded(v)} for n, v in message.headers() or []],
        "timestamp": message.timestamp()[1],
    }


def only(futures):
    (future,) = futures.values()
    return future.result()


def administer(admin, op, command):
    topic = command.get("topic")
    match op:
        case "create_topic":
            only(admin.create_topics([NewTopic(topic, command["partitions"], command["replicas"])]))
        case "delete_topic":
            only(admin.delete_topics([topic]))
        case "set_config":
            how = AlterConfigOpType.SET
            entry = ConfigEntry(command["name"], command["value"], incremental_operation=how)
            resource = ConfigResource("topic", topic, incremental_configs=[entry])
            only(admin.incremental_alter_configs([resource]))
        case "get_config":
            entries = only(admin.describe_configs([ConfigResource("topic", topic)]))
            say(answer=entries[command["name"]].value)
        case "list_groups":
            say(answer=[group.group_id for group in admin.list_consumer_groups().result().valid])
        case "describe_group":
            say(answer=only(admin.describe_consumer_groups([command["group"]])).state.name)
        case "describe_cluster":
            nodes = admin.describe_cluster().result().nodes
            say(answer={node.id: f"{node.host}:{node.port}" for node in nodes})
        case _:
            say(error=f"no such command: {op}")


def run(op, brokers, **command):
    settings = {"bootstrap.servers": brokers}
    if op == "produce":
        produce(settings, **command)
    elif op == "produce_rounds":
        produce_rounds(settings, **command)
    elif op == "consume":
        consume(settings, **command)
    else:
        administer(AdminClient(settings), op, command)


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            run(**json.loads(line))
        except KafkaException as error:
            say(error=str(error))
        say(done=True)
