import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.*;
import org.apache.kafka.common.record.Record;

/**
 * "write" prints seeded record batches as lines of hex. "read" takes such lines, and prints what
 * the Java client finds in each as a line of JSON. "old" prints both, for formats 0 and 1.
 */
public class BatchPeer {
  static final Random random = new Random(11);

  public static void main(String[] args) throws Exception {
    if (args[0].equals("write")) {
      write();
      return;
    }
    ObjectMapper json = new ObjectMapper();
    if (args[0].equals("old")) {
      for (byte magic = 0; magic < 2; magic++) {
        for (String codec : List.of("none", "gzip", "snappy", "lz4")) {
          MemoryRecords set = oldSet(magic, codec);
          List<Object> records = new ArrayList<>();
          for (RecordBatch batch : set.batches()) records.addAll((List<?>) dump(batch).get("records"));
          System.out.println(json.writeValueAsString(Map.of("bytes", hex(set.buffer()), "records", records)));
        }
      }
      return;
    }
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      ByteBuffer bytes = ByteBuffer.wrap(HexFormat.of().parseHex(line));
      System.out.println(json.writeValueAsString(dump(MemoryRecords.readableRecords(bytes).firstBatch())));
    }
  }

  static void write() {
    for (CompressionType codec : CompressionType.values()) {
      // The largest spans several blocks of every codec.
      for (int count : new int[] {1, 2, 3, 5, 20, 70, 200, 2500}) {
        System.out.println(hex(batch(codec, count).buffer()));
      }
    }
    for (ControlRecordType type : List.of(ControlRecordType.ABORT, ControlRecordType.COMMIT)) {
      EndTransactionMarker marker = new EndTransactionMarker(type, 3);
      System.out.println(hex(MemoryRecords.withEndTransactionMarker(9, 1000, 2, 77, (short) 1, marker).buffer()));
    }
    ByteBuffer emptied = ByteBuffer.allocate(DefaultRecordBatch.RECORD_BATCH_OVERHEAD);
    DefaultRecordBatch.writeEmptyHeader(emptied, RecordBatch.MAGIC_VALUE_V2, 77, (short) 1, 4, 10, 19, 2,
        TimestampType.CREATE_TIME, 1000, true, false);
    System.out.println(hex(emptied.flip()));
  }

  static MemoryRecords batch(CompressionType codec, int count) {
    boolean transactional = random.nextBoolean();
    long offset = random.nextLong(1L << 50);
    MemoryRecordsBuilder builder = new MemoryRecordsBuilder(
        ByteBuffer.allocate(1024), RecordBatch.MAGIC_VALUE_V2, Compression.of(codec).build(),
        count % 3 == 2 ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME, offset,
        1_760_000_000_000L, transactional ? random.nextInt(1000) : -1, (short) (transactional ? 5 : -1),
        transactional ? 40 : -1, transactional, false, random.nextInt(9), Integer.MAX_VALUE);
    for (int i = 0; i < count; i++) {
      Header[] headers = new Header[random.nextInt(4)];
      Arrays.setAll(headers, n -> new RecordHeader("h\u00e8".repeat(random.nextInt(3)), bytes()));
      builder.appendWithOffset(offset, random.nextLong(1L << random.nextInt(1, 62)), bytes(), bytes(), headers);
      offset += random.nextInt(10) == 0 ? random.nextInt(1, 100_000) : 1;
    }
    return builder.build();
  }

  static MemoryRecords oldSet(byte magic, String codec) {
    TimestampType time = magic == 1 && codec.equals("gzip") ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME;
    MemoryRecordsBuilder builder = MemoryRecords.builder(
        ByteBuffer.allocate(1024), magic, Compression.of(codec).build(), time, 700, 1_760_000_000_000L);
    for (int i = 0; i < 50; i++) builder.appendWithOffset(700 + 2 * i, 1000 - i, bytes(), bytes());
    return builder.build();
  }

  static byte[] bytes() {
    int[] sizes = {-1, 0, 1, 10, 63, 64, 200};
    int size = random.nextInt(500) == 0 ? 9000 : sizes[random.nextInt(sizes.length)];
    if (size < 0) return null;
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i++) bytes[i] = (byte) (random.nextInt(3) * 127);
    return bytes;
  }

  static String hex(ByteBuffer buffer) {
    if (buffer == null) return null;
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  static Map<String, Object> dump(RecordBatch batch) {
    batch.ensureValid();
    List<Object> records = new ArrayList<>();
    String marker = "none";
    for (Record record : batch) {
      List<Object> headers = new ArrayList<>();
      for (Header header : record.headers()) {
        headers.add(Arrays.asList(hex(StandardCharsets.UTF_8.encode(header.key())),
            header.value() == null ? null : hex(ByteBuffer.wrap(header.value()))));
      }
      records.add(Arrays.asList(record.offset(), record.timestamp(), hex(record.key()), hex(record.value()), headers));
      if (batch.isControlBatch()) marker = ControlRecordType.parse(record.key()).name().toLowerCase(Locale.ROOT);
    }
    return Map.of(
        "offsets", List.of(batch.baseOffset(), batch.lastOffset()),
        "producer", List.of(batch.producerId(), batch.producerEpoch(), batch.baseSequence()),
        "leaderEpoch", batch.partitionLeaderEpoch(),
        "maxTimestamp", batch.maxTimestamp(),
        "logAppendTime", batch.timestampType() == TimestampType.LOG_APPEND_TIME,
        "transactional", batch.isTransactional(),
        "codec", batch.compressionType().id,
        "marker", marker,
        "records", records);
  }
}
