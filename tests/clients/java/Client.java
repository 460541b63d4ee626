import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Apache Kafka's client behind the commands of ../README.md. */
public final class Client {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ByteArrayDeserializer BYTES = new ByteArrayDeserializer();

  private final JsonNode command;
  private final String topic;
  private int seen;

  private Client(JsonNode command) {
    this.command = command;
    topic = text("topic");
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      try {
        new Client(JSON.readTree(line)).run();
      } catch (KafkaException | ExecutionException | IllegalStateException error) {
        say("error", explained(error));
      }
      say("done", true);
    }
  }

  private static void say(String kind, Object content) {
    System.out.writeBytes(
        (JSON.valueToTree(Map.of(kind, content)) + "\n").getBytes(StandardCharsets.UTF_8));
    System.out.flush();
  }

  private static String explained(Throwable error) {
    return error + (error.getCause() == null ? "" : ": " + explained(error.getCause()));
  }

  private static byte[] bytes(JsonNode text) throws IOException {
    return text.isNull() ? null : text.binaryValue();
  }

  private String text(String field) {
    return command.path(field).asText();
  }

  private Map<String, Object> settings() {
    return new HashMap<>(Map.of("bootstrap.servers", text("brokers")));
  }

  private void run() throws ExecutionException, InterruptedException, IOException {
    if (text("op").equals("produce")) {
      produce();
    } else if (text("op").equals("produce_rounds")) {
      produceRounds();
    } else if (!text("op").equals("consume")) {
      try (var admin = Admin.create(settings())) {
        administer(admin);
      }
    } else if (text("protocol").equals("share")) {
      share();
    } else {
      consume();
    }
  }

  private void produce() throws InterruptedException, IOException {
    var transaction = command.get("transaction");
    var settings = settings();
    settings.put("compression.type", text("codec"));
    settings.put("enable.idempotence", text("idempotent"));
    settings.put("linger.ms", 100);
    if (!transaction.isNull()) settings.put("transactional.id", transaction.get("id").asText());
    var plain = new ByteArraySerializer();
    try (var producer = new KafkaProducer<>(settings, plain, plain)) {
      if (!transaction.isNull()) {
        producer.initTransactions();
        producer.beginTransaction();
      }
      send(producer, command.get("records"));
      if (!transaction.isNull()) end(producer, transaction);
    }
  }

  private void produceRounds() throws InterruptedException, IOException {
    var transactional = command.hasNonNull("transactional_id");
    var settings = settings();
    settings.put("batch.size", text("batch_bytes"));
    settings.put("linger.ms", 100);
    if (transactional) settings.put("transactional.id", text("transactional_id"));
    var plain = new ByteArraySerializer();
    try (var producer = new KafkaProducer<>(settings, plain, plain)) {
      if (transactional) producer.initTransactions();
      for (var records : command.get("rounds")) {
        if (transactional) producer.beginTransaction();
        var written = send(producer, records);
        if (transactional && written) producer.commitTransaction();
        if (transactional && !written) producer.abortTransaction();
      }
    }
  }

  /** Returns whether every record was written. */
  private boolean send(KafkaProducer<byte[], byte[]> producer, JsonNode records)
      throws InterruptedException, IOException {
    var results = new ArrayList<Future<RecordMetadata>>();
    for (var given : records) {
      try {
        results.add(producer.send(record(given)));
      } catch (KafkaException error) {
        results.add(CompletableFuture.failedFuture(error));
      }
    }
    producer.flush();
    var written = true;
    for (var result : results) {
      try {
        var place = result.get();
        say("result", Map.of("partition", place.partition(), "offset", place.offset()));
      } catch (ExecutionException error) {
        say("result", Map.of("error", explained(error.getCause())));
        written = false;
      }
    }
    return written;
  }

  private ProducerRecord<byte[], byte[]> record(JsonNode given) throws IOException {
    var record =
        new ProducerRecord<>(
            topic,
            given.get("partition").asInt(),
            given.hasNonNull("timestamp") ? given.get("timestamp").asLong() : null,
            bytes(given.get("key")),
            bytes(given.get("value")));
    for (var header : given.get("headers")) {
      record.headers().add(header.get("name").asText(), bytes(header.get("value")));
    }
    return record;
  }

  private void end(KafkaProducer<byte[], byte[]> producer, JsonNode transaction) {
    var consumed = transaction.get("consumed");
    if (!consumed.isNull()) {
      var settings = settings();
      settings.put("group.id", consumed.get("group").asText());
      try (var consumer = new KafkaConsumer<>(settings, BYTES, BYTES)) {
        var place = new TopicPartition(consumed.get("topic").asText(), 0);
        var offset = new OffsetAndMetadata(consumed.get("offset").asLong());
        producer.sendOffsetsToTransaction(Map.of(place, offset), consumer.groupMetadata());
      }
    }
    if (transaction.get("commit").asBoolean()) {
      producer.commitTransaction();
    } else {
      producer.abortTransaction();
    }
  }

  private Map<TopicPartition, Long> places(String field) {
    var places = new HashMap<TopicPartition, Long>();
    for (var each : command.get(field).properties()) {
      var partition = Integer.parseInt(each.getKey());
      places.put(new TopicPartition(topic, partition), each.getValue().asLong());
    }
    return places;
  }

  private void consume() {
    var grouped = command.hasNonNull("group");
    var settings = settings();
    if (grouped) settings.put("group.id", text("group"));
    settings.put("group.protocol", text("protocol"));
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "earliest");
    settings.put("isolation.level", text("isolation"));
    settings.put("max.partition.fetch.bytes", text("fetch_bytes"));
    // So that the position never runs ahead of the count.
    settings.put("max.poll.records", 1);
    try (var consumer = new KafkaConsumer<>(settings, BYTES, BYTES)) {
      if (grouped) {
        consumer.subscribe(List.of(topic));
      } else {
        consumer.assign(places("start").keySet());
        places("start").forEach(consumer::seek);
      }
      var ends = places("until");
      poll(
          consumer::poll,
          () ->
              consumer.assignment().containsAll(ends.keySet())
                  && ends.keySet().stream().allMatch(p -> consumer.position(p) >= ends.get(p)));
      var offsets = new HashMap<Integer, Long>();
      if (grouped) {
        consumer.commitSync();
        for (var each : consumer.committed(consumer.assignment()).entrySet()) {
          if (each.getValue() == null) continue;
          offsets.put(each.getKey().partition(), each.getValue().offset());
        }
      } else {
        for (var place : consumer.assignment()) {
          offsets.put(place.partition(), consumer.position(place));
        }
      }
      say("offsets", offsets);
    }
  }

  private void share() {
    var settings = settings();
    settings.put("group.id", text("group"));
    try (var consumer = new KafkaShareConsumer<>(settings, BYTES, BYTES)) {
      consumer.subscribe(List.of(topic));
      poll(consumer::poll, () -> false);
      for (var outcome : consumer.commitSync().values()) {
        outcome.ifPresent(error -> say("error", explained(error)));
      }
    }
  }

  private void poll(
      Function<Duration, ConsumerRecords<byte[], byte[]>> source, BooleanSupplier atEnd) {
    var deadline = Instant.now().plusSeconds(command.get("seconds").asLong());
    var count = command.get("count");
    try {
      while (count.isNull() ? !atEnd.getAsBoolean() : seen < count.asInt()) {
        if (Instant.now().isAfter(deadline)) {
          say("timed_out", true);
          return;
        }
        source.apply(Duration.ofMillis(100)).forEach(this::print);
      }
    } catch (KafkaException | IllegalStateException error) {
      say("error", explained(error));
    }
  }

  private void print(ConsumerRecord<byte[], byte[]> record) {
    var fields = JSON.createObjectNode();
    fields.put("partition", record.partition()).put("offset", record.offset());
    fields.put("key", record.key()).put("value", record.value());
    fields.put("timestamp", record.timestamp());
    var headers = fields.putArray("headers");
    for (var header : record.headers()) {
      headers.addObject().put("name", header.key()).put("value", header.value());
    }
    say("record", fields);
    seen++;
  }

  private void administer(Admin admin) throws ExecutionException, InterruptedException {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    switch (text("op")) {
      case "create_topic" -> {
        var replicas = command.get("replicas").shortValue();
        var wanted = new NewTopic(topic, command.get("partitions").asInt(), replicas);
        admin.createTopics(List.of(wanted)).all().get();
      }
      case "delete_topic" -> admin.deleteTopics(List.of(topic)).all().get();
      case "set_config" -> {
        var entry = new ConfigEntry(text("name"), text("value"));
        var change = new AlterConfigOp(entry, AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all().get();
      }
      case "get_config" -> {
        var config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
        say("answer", config.get(text("name")).value());
      }
      case "list_groups" ->
          say("answer", admin.listGroups().all().get().stream().map(g -> g.groupId()).toList());
      case "describe_group" -> {
        var groups = admin.describeConsumerGroups(List.of(text("group"))).all().get();
        say("answer", groups.get(text("group")).groupState().toString());
      }
      case "describe_cluster" -> {
        var nodes = new HashMap<Integer, String>();
        for (var node : admin.describeCluster().nodes().get()) {
          nodes.put(node.id(), node.host() + ":" + node.port());
        }
        say("answer", nodes);
      }
      case "describe_quorum" -> {
        var voters = admin.describeMetadataQuorum().quorumInfo().get().voters();
        say("answer", voters.stream().map(voter -> voter.replicaId()).toList());
      }
      default -> say("error", "no such command: " + text("op"));
    }
  }
}
