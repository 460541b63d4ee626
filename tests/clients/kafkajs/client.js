// KafkaJS behind the commands of ../README.md.

import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import process from "node:process";
import { createInterface } from "node:readline";
import { clearTimeout, setTimeout } from "node:timers";
import kafkajs from "kafkajs";

const { CompressionTypes, ConfigResourceTypes, Kafka, Partitioners, logLevel } = kafkajs;
const CODECS = { none: CompressionTypes.None, gzip: CompressionTypes.GZIP };

const say = (event) => process.stdout.write(JSON.stringify(event) + "\n");
const encoded = (bytes) => bytes?.toString("base64") ?? null;
const decoded = (text) => (text === null ? null : Buffer.from(text, "base64"));

async function connected(client, work) {
  await client.connect();
  try {
    return await work(client);
  } finally {
    await client.disconnect();
  }
}

function toMessage({ partition, key, value, timestamp, headers }) {
  const named = {};
  for (const header of headers) (named[header.name] ??= []).push(decoded(header.value));
  const time = timestamp ?? undefined;
  return { partition, key: decoded(key), value: decoded(value), timestamp: time, headers: named };
}

// The library reports on the whole call, and gives the first offset in each partition.
async function send(sender, { topic, records, codec }) {
  try {
    const messages = records.map(toMessage);
    const answers = await sender.send({ topic, messages, compression: CODECS[codec] });
    const next = Object.fromEntries(answers.map((each) => [each.partition, +each.baseOffset]));
    for (const { partition } of records) say({ result: { partition, offset: next[partition]++ } });
  } catch (error) {
    records.forEach(() => say({ result: { error: String(error) } }));
  }
}

function produce(kafka, command) {
  const { idempotent, transaction } = command;
  const producer = kafka.producer({
    idempotent,
    transactionalId: transaction?.id,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  return connected(producer, async () => {
    if (!transaction) return send(producer, command);
    const open = await producer.transaction();
    await send(open, command);
    if (transaction.consumed) {
      const { group, topic, offset } = transaction.consumed;
      const topics = [{ topic, partitions: [{ partition: 0, offset: String(offset) }] }];
      await open.sendOffsets({ consumerGroupId: group, topics });
    }
    await (transaction.commit ? open.commit() : open.abort());
  });
}

function fromMessage(partition, { offset, key, value, timestamp, headers }) {
  return {
    partition,
    offset: +offset,
    key: encoded(key),
    value: encoded(value),
    timestamp: +timestamp,
    headers: Object.entries(headers ?? {}).flatMap(([name, values]) =>
      [values].flat().map((each) => ({ name, value: encoded(each) })),
    ),
  };
}

// Resolves to the positions, when the command says to stop.
function read(consumer, { topic, group, start, count, until, seconds }) {
  const positions = {};
  let seen = 0;
  let stopped = false;
  return new Promise((resolve) => {
    const timer = setTimeout(() => stop({ timed_out: true }), seconds * 1000);
    function stop(event) {
      if (event && !stopped) say(event);
      stopped = true;
      clearTimeout(timer);
      resolve(positions);
    }
    consumer.on(consumer.events.CRASH, ({ payload }) => stop({ error: String(payload.error) }));
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload }) => {
      if (stopped) return;
      positions[payload.partition] = +payload.lastOffset + 1;
      if (until && Object.entries(until).every(([n, end]) => (positions[n] ?? 0) >= end)) stop();
    });
    async function eachBatch({ batch, resolveOffset }) {
      for (const message of batch.messages) {
        if (stopped) return;
        say({ record: fromMessage(batch.partition, message) });
        resolveOffset(message.offset);
        positions[batch.partition] = +message.offset + 1;
        if (++seen === count) stop();
      }
    }
    consumer
      .run({ eachBatch, eachBatchAutoResolve: count === null })
      .catch((error) => stop({ error: String(error) }));
    for (const [partition, offset] of Object.entries(group ? {} : start)) {
      consumer.seek({ topic, partition: +partition, offset: String(offset) });
    }
  });
}

async function consume(kafka, command) {
  const { topic, group } = command;
  const consumer = kafka.consumer({
    // The library cannot read outside a group.
    groupId: group ?? randomUUID(),
    readUncommitted: command.isolation === "read_uncommitted",
    maxBytesPerPartition: command.fetch_bytes,
    maxWaitTimeInMs: 200,
    retry: { restartOnFailure: async () => false },
  });
  const positions = await connected(consumer, async () => {
    await consumer.subscribe({ topic, fromBeginning: true });
    return read(consumer, command);
  });
  if (!group) return say({ offsets: positions });
  const [{ partitions }] = await connected(kafka.admin(), (admin) =>
    admin.fetchOffsets({ groupId: group, topics: [topic] }),
  );
  const known = partitions.filter(({ offset }) => +offset >= 0);
  say({ offsets: Object.fromEntries(known.map(({ partition, offset }) => [partition, +offset])) });
}

async function administer(admin, { op, topic, group, name, value, partitions, replicas }) {
  const resource = { type: ConfigResourceTypes.TOPIC, name: topic };
  switch (op) {
    case "create_topic": {
      const topics = [{ topic, numPartitions: partitions, replicationFactor: replicas }];
      // Its wait fails if the broker that it asks has not heard of the topic yet.
      return admin.createTopics({ topics, waitForLeaders: false });
    }
    case "delete_topic":
      return admin.deleteTopics({ topics: [topic] });
    case "set_config":
      return admin.alterConfigs({ resources: [{ ...resource, configEntries: [{ name, value }] }] });
    case "get_config": {
      const found = await admin.describeConfigs({
        resources: [{ ...resource, configNames: [name] }],
      });
      return say({ answer: found.resources[0].configEntries[0].configValue });
    }
    case "list_groups":
      return say({ answer: (await admin.listGroups()).groups.map((each) => each.groupId) });
    case "describe_group":
      return say({ answer: (await admin.describeGroups([group])).groups[0].state });
    case "describe_cluster": {
      const { brokers } = await admin.describeCluster();
      const nodes = brokers.map(({ nodeId, host, port }) => [nodeId, `${host}:${port}`]);
      return say({ answer: Object.fromEntries(nodes) });
    }
    default:
      return say({ error: `no such command: ${op}` });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  const kafka = new Kafka({ brokers: command.brokers.split(","), logLevel: logLevel.NOTHING });
  try {
    if (command.op === "produce") await produce(kafka, command);
    else if (command.op === "consume") await consume(kafka, command);
    else await connected(kafka.admin(), (admin) => administer(admin, command));
  } catch (error) {
    say({ error: String(error) });
  }
  say({ done: true });
}
