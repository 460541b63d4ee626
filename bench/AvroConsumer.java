import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Prints the records of a registry Avro topic in which one field has one value.
 *
 * <p>Usage: AvroConsumer HOST:PORT TOPIC REGISTRY FIELD VALUE FETCH_BYTES [PROPERTIES]
 *
 * <p>It joins no group, uses Avro's fast reader, and reuses one decoder and one record.
 */
public final class AvroConsumer {
  private static final int FRAME_BYTES = 5;

  private final String registry;
  private final Map<Integer, GenericDatumReader<GenericRecord>> readers = new HashMap<>();
  private BinaryDecoder decoder;
  private GenericRecord record;

  private AvroConsumer(String registry) {
    this.registry = registry;
  }

  public static void main(String[] args) throws IOException {
    Properties settings = new Properties();
    if (args.length > 6) {
      try (InputStream file = Files.newInputStream(Path.of(args[6]))) {
        settings.load(file);
      }
    }
    settings.put("bootstrap.servers", args[0]);
    settings.put("max.partition.fetch.bytes", args[5]);
    settings.put("fetch.max.bytes", Integer.MAX_VALUE);
    settings.put("fetch.max.wait.ms", 10);
    settings.put("max.poll.records", 10_000);
    // The default of 64 KiB switches the kernel's own tuning off.
    settings.put("receive.buffer.bytes", -1);
    settings.put("enable.metrics.push", false);
    settings.put("metric.reporters", "");

    var bytes = new ByteArrayDeserializer();
    try (var consumer = new KafkaConsumer<>(settings, bytes, bytes);
        var out = new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8))) {
      new AvroConsumer(args[2]).search(consumer, args[1], args[3], args[4], out);
    }
  }

  private void search(
      KafkaConsumer<byte[], byte[]> consumer, String topic, String field, String value, Writer out)
      throws IOException {
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    consumer.assign(partitions);
    consumer.seekToBeginning(partitions);
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
      for (ConsumerRecord<byte[], byte[]> message : consumer.poll(Duration.ofSeconds(1))) {
        GenericRecord decoded = decode(message.value());
        if (value.equals(decoded.get(field).toString())) {
          out.write(decoded + "\n");
        }
      }
    }
  }

  /** The result is overwritten by the next call. */
  private GenericRecord decode(byte[] value) throws IOException {
    int id = ByteBuffer.wrap(value).getInt(1);
    GenericDatumReader<GenericRecord> reader = readers.get(id);
    if (reader == null) {
      Schema schema = fetchSchema(id);
      GenericData data = new GenericData().setFastReaderEnabled(true);
      reader = new GenericDatumReader<>(schema, schema, data);
      readers.put(id, reader);
    }
    decoder =
        DecoderFactory.get().binaryDecoder(value, FRAME_BYTES, value.length - FRAME_BYTES, decoder);
    record = reader.read(record, decoder);
    return record;
  }

  private Schema fetchSchema(int id) throws IOException {
    try (InputStream answer = URI.create(registry + "/schemas/ids/" + id).toURL().openStream()) {
      return new Schema.Parser().parse(new ObjectMapper().readTree(answer).get("schema").asText());
    }
  }
}
