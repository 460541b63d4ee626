import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.*;
import org.apache.kafka.common.protocol.types.*;
import org.apache.kafka.common.record.BaseRecords;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.coordinator.group.generated.CoordinatorRecordType;

/**
 * Prints every request and response at every version, as the Java client writes it: one JSON line
 * with the bytes and the field values. Each comes with its defaults and then with seeded values.
 * With the argument "records", it prints the records of __consumer_offsets instead.
 * With "errors", it prints the requests that a broker serves, each with its error response. With
 * "read", it prints the values of the responses on its input, which are lines of KEY VERSION HEX.
 */
public class MessagePeer {
  static final int ROUNDS = 6;
  static final Random random = new Random(7);

  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper();
    if (List.of(args).contains("records")) {
      printRecords(json);
      return;
    }
    if (List.of(args).contains("errors")) {
      printErrors(json);
      return;
    }
    if (List.of(args).contains("read")) {
      printResponses(json);
      return;
    }
    for (ApiMessageType api : ApiMessageType.values()) {
      for (short v = api.lowestSupportedVersion(); v <= api.highestSupportedVersion(true); v++) {
        for (int round = 0; round < 2 * ROUNDS; round++) {
          boolean request = round < ROUNDS;
          Message body = request ? api.newRequest() : api.newResponse();
          if (round % ROUNDS > 0) fill(body, v);
          short headerVersion = request ? api.requestHeaderVersion(v) : api.responseHeaderVersion(v);
          Message header = request ? new RequestHeaderData() : new ResponseHeaderData();
          fill(header, headerVersion);
          if (header instanceof RequestHeaderData h) {
            h.setRequestApiKey(api.apiKey()).setRequestApiVersion(v);
          }
          System.out.println(json.writeValueAsString(Map.of(
              "side", request ? "request" : "response", "key", api.apiKey(), "version", v,
              "bytes", serialize(header, headerVersion) + serialize(body, v),
              "header", dump(header, null, headerVersion), "body", dump(body, null, v))));
        }
      }
    }
  }

  static void printRecords(ObjectMapper json) throws Exception {
    for (CoordinatorRecordType type : CoordinatorRecordType.values()) {
      for (short v = type.lowestSupportedVersion(); v <= type.highestSupportedVersion(); v++) {
        for (int round = 0; round < 5 * ROUNDS; round++) {
          Message key = fill(type.newRecordKey(), (short) 0);
          Message value = fill(type.newRecordValue(), v);
          System.out.println(json.writeValueAsString(Map.of(
              "type", type.id(),
              "bytes", List.of(String.format("%04x", type.id()) + serialize(key, (short) 0),
                  String.format("%04x", v) + serialize(value, v)),
              "fields", List.of(dump(key, null, (short) 0), dump(value, null, v)))));
        }
      }
    }
  }

  static void printErrors(ObjectMapper json) throws Exception {
    Errors error = Errors.POLICY_VIOLATION;
    for (ApiKeys api : ApiKeys.brokerApis()) {
      for (short v = api.oldestVersion(); v <= api.latestVersion(true); v++) {
        // Java finds fault with some random requests, and has no answer to those.
        for (int left = 3 * ROUNDS, tries = 0; left > 0 && tries < 2000; tries++) {
          Message body = fill(api.messageType.newRequest(), v);
          String response;
          try {
            ByteBufferAccessor bytes = MessageUtil.toByteBufferAccessor(body, v);
            AbstractRequest request = AbstractRequest.parseRequest(api, v, bytes).request;
            response = serialize(request.getErrorResponse(0, error.exception("no")).data(), v);
          } catch (RuntimeException refused) {
            continue;
          }
          left--;
          System.out.println(json.writeValueAsString(Map.of(
              "api", api.name, "key", api.id, "version", v, "code", error.code(),
              "bytes", serialize(body, v), "request", dump(body, null, v),
              "response", readResponse(api.id, v, response))));
        }
      }
    }
  }

  static void printResponses(ObjectMapper json) throws Exception {
    for (Scanner in = new Scanner(System.in); in.hasNext(); ) {
      System.out.println(json.writeValueAsString(readResponse(in.nextShort(), in.nextShort(), in.next())));
    }
  }

  static Object readResponse(short key, short version, String hex) throws Exception {
    Message body = ApiMessageType.fromApiKey(key).newResponse();
    body.read(new ByteBufferAccessor(ByteBuffer.wrap(HexFormat.of().parseHex(hex))), version);
    return dump(body, null, version);
  }

  static String serialize(Message message, short version) {
    return hex(MessageUtil.toByteBufferAccessor(message, version).buffer());
  }

  static String hex(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  static String plain(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  /** The wire type of each field that a version has. */
  static Map<String, Type> schema(Object struct, short version) throws Exception {
    Map<String, Type> types = new HashMap<>();
    Schema[] all = (Schema[]) struct.getClass().getField("SCHEMAS").get(null);
    if (version >= all.length || all[version] == null) return types;
    for (BoundField field : all[version].fields()) {
      if (field.def.type instanceof TaggedFields tagged) {
        types.put("unknowntaggedfields", tagged);
        tagged.fields().values().forEach(each -> types.put(plain(each.name), each.type));
      } else {
        types.put(plain(field.def.name), field.def.type);
      }
    }
    return types;
  }

  static List<Field> members(Object struct) {
    List<Field> fields = new ArrayList<>();
    for (Field field : struct.getClass().getDeclaredFields()) {
      // The private ones are the unknown tags and the links of a collection.
      if (Modifier.isStatic(field.getModifiers()) || Modifier.isPrivate(field.getModifiers())) continue;
      field.setAccessible(true);
      fields.add(field);
    }
    return fields;
  }

  static Message fill(Message struct, short version) throws Exception {
    Map<String, Type> schema = schema(struct, version);
    for (Field field : members(struct)) {
      Type type = schema.get(plain(field.getName()));
      if (type == null || random.nextInt(8) == 0 && field.get(struct) != null) continue;
      // A schema does not say that a struct may be null, but then that is its default.
      boolean nullable = type.isNullable() || type instanceof Schema && field.get(struct) == null;
      // It calls all records nullable, which they are only in Fetch and Produce.
      if (field.getType() == BaseRecords.class) {
        nullable = struct.getClass().getName().matches(".*\\.(FetchResponse|ProduceRequest)Data.*");
      }
      boolean isNull = nullable && random.nextInt(4) == 0;
      field.set(struct, isNull ? null : value(field.getGenericType(), type, version));
    }
    if (schema.containsKey("unknowntaggedfields") && random.nextInt(3) == 0) {
      struct.unknownTaggedFields().add(new RawTaggedField(20, bytes()));
      struct.unknownTaggedFields().add(new RawTaggedField(200 + random.nextInt(50_000), bytes()));
    }
    return struct;
  }

  static byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(10) == 0 ? 130 : random.nextInt(5)];
    random.nextBytes(bytes);
    return bytes;
  }

  static Object value(java.lang.reflect.Type generic, Type type, short version) throws Exception {
    if (generic instanceof ParameterizedType list) {
      return elements(new ArrayList<>(), list, type, version);
    }
    Class<?> kind = (Class<?>) generic;
    if (kind == boolean.class) return random.nextBoolean();
    if (kind == byte.class || kind == Byte.class) return (byte) random.nextInt();
    if (kind == short.class || kind == Short.class) return (short) random.nextInt();
    if (type == Type.UINT16) return random.nextInt(65536);
    if (kind == int.class || kind == Integer.class) return random.nextInt();
    if (kind == long.class || kind == Long.class) return random.nextLong();
    if (kind == double.class) return random.nextGaussian();
    if (kind == Uuid.class) return new Uuid(random.nextLong(), random.nextLong());
    if (kind == String.class) return "\u00e8".repeat(random.nextInt(2)) + HexFormat.of().formatHex(bytes());
    if (kind == byte[].class) return bytes();
    if (kind == ByteBuffer.class) return ByteBuffer.wrap(bytes());
    if (kind == BaseRecords.class) return MemoryRecords.readableRecords(ByteBuffer.wrap(bytes()));
    Object made = kind.getConstructor().newInstance();
    if (made instanceof Message struct) return fill(struct, version);
    @SuppressWarnings("unchecked")
    Collection<Object> collection = (Collection<Object>) made;
    return elements(collection, (ParameterizedType) kind.getGenericSuperclass(), type, version);
  }

  static Object elements(Collection<Object> into, ParameterizedType of, Type type, short version)
      throws Exception {
    for (int left = random.nextInt(3); left > 0; left--) {
      into.add(value(of.getActualTypeArguments()[0], type.arrayElementType().get(), version));
    }
    return into;
  }

  /** Every number becomes the signed integer with the same bits, and all bytes become hex. */
  static Object dump(Object value, Type type, short version) throws Exception {
    if (value instanceof Double number) return Double.doubleToRawLongBits(number);
    if (type == Type.UINT16) return ((Integer) value).shortValue();
    if (value instanceof String text) return dump(text.getBytes(StandardCharsets.UTF_8), null, version);
    if (value instanceof byte[] bytes) return hex(ByteBuffer.wrap(bytes));
    if (value instanceof ByteBuffer buffer) return hex(buffer);
    if (value instanceof MemoryRecords records) return hex(records.buffer());
    if (value instanceof Uuid id) {
      return String.format("%016x%016x", id.getMostSignificantBits(), id.getLeastSignificantBits());
    }
    if (value instanceof RawTaggedField tag) return List.of(tag.tag(), dump(tag.data(), null, version));
    if (value instanceof Collection<?> items) {
      List<Object> list = new ArrayList<>();
      for (Object item : items) list.add(dump(item, null, version));
      return list;
    }
    if (value instanceof Message struct) {
      Map<String, Type> schema = schema(struct, version);
      Map<String, Object> fields = new HashMap<>();
      for (Field field : members(struct)) {
        String name = plain(field.getName());
        fields.put(name, dump(field.get(struct), schema.get(name), version));
      }
      fields.put("unknowntags", dump(struct.unknownTaggedFields(), null, version));
      return fields;
    }
    return value;
  }
}
