import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.Row;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;
import org.apache.flink.types.variant.Variant;

/** Converts between the protocol's text and Flink's values. */
final class Values {
  private Values() {}

  /** Returns the rows of an insert or a merge, as text. */
  static List<List<String>> rows(Protocol.Op op) {
    if (op.generate() == null) {
      return op.rows();
    }
    return LongStream.range(op.generate().from(), op.generate().from() + op.generate().count())
        .mapToObj(n -> op.columns().stream()
            .map(column -> List.of("int", "long", "string").contains(column.type().kind()) ? String.valueOf(n) : null).toList())
        .toList();
  }

  static RowData row(List<Protocol.Column> columns, List<String> values) throws IOException {
    var row = new GenericRowData(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      row.setField(i, internal(columns.get(i).type(), values.get(i)));
    }
    return row;
  }

  static LocalTime millisecondTime(String value) {
    if (!value.endsWith("000")) {
      throw new Protocol.Lacks("Flink holds a time in milliseconds");
    }
    return LocalTime.parse(value);
  }

  private static Object internal(Protocol.Type type, String value) throws IOException {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case "boolean" -> Boolean.valueOf(value);
      case "int" -> Integer.valueOf(value);
      case "long" -> Long.valueOf(value);
      case "float" -> Float.valueOf(value);
      case "double" -> Double.valueOf(value);
      case "decimal" -> DecimalData.fromBigDecimal(new BigDecimal(value), type.precision(), type.scale());
      case "date" -> Math.toIntExact(LocalDate.parse(value).toEpochDay());
      case "time" -> millisecondTime(value).get(ChronoField.MILLI_OF_DAY);
      case "timestamp", "timestamp_ns", "timestamptz", "timestamptz_ns" ->
          TimestampData.fromLocalDateTime(LocalDateTime.parse(value.replace("+00:00", "")));
      case "string" -> StringData.fromString(value);
      case "uuid", "fixed", "binary" -> HexFormat.of().parseHex(value.replace("-", ""));
      case "variant" -> BinaryVariantInternalBuilder.parseJson(value, false);
      case "list", "map", "struct" -> nested(type, Server.JSON.readTree(value));
      default -> throw new Protocol.Unsupported("Flink has no value of type " + type.kind());
    };
  }

  private static Object nested(Protocol.Type type, JsonNode node) throws IOException {
    List<String> children = new ArrayList<>();
    node.forEach(child -> children.add(child.isContainerNode() ? child.toString() : child.textValue()));
    if (type.kind().equals("struct")) {
      return row(type.fields(), children);
    }
    Object[] items = new Object[children.size()];
    for (int i = 0; i < items.length; i++) {
      items[i] = internal(type.fields().getLast().type(), children.get(i));
    }
    if (type.kind().equals("list")) {
      return new GenericArrayData(items);
    }
    Map<Object, Object> map = new LinkedHashMap<>();
    for (var entry : node.properties()) {
      map.put(internal(type.child(0), entry.getKey()), items[map.size()]);
    }
    return new GenericMapData(map);
  }

  static String text(Protocol.Type type, Object value) throws IOException {
    Object plain = plain(type, value);
    return plain == null || plain instanceof String ? (String) plain : Server.JSON.writeValueAsString(plain);
  }

  /** Returns null, text, or a list of such. */
  private static Object plain(Protocol.Type type, Object value) {
    List<Object> children = new ArrayList<>();
    switch (value) {
      case Row row -> {
        for (int i = 0; i < row.getArity(); i++) {
          children.add(plain(type.child(i), row.getField(i)));
        }
      }
      case Object[] items -> Arrays.stream(items).forEach(item -> children.add(plain(type.child(0), item)));
      case Map<?, ?> map ->
          map.forEach((key, item) -> children.add(Arrays.asList(plain(type.child(0), key), plain(type.child(1), item))));
      case null, default -> {
        return leaf(type, value);
      }
    }
    return children;
  }

  private static String leaf(Protocol.Type type, Object value) {
    return switch (value) {
      case null -> null;
      case byte[] bytes when type.kind().equals("uuid") && bytes.length == 16 ->
          new UUID(ByteBuffer.wrap(bytes).getLong(0), ByteBuffer.wrap(bytes).getLong(8)).toString();
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case BigDecimal decimal -> decimal.toPlainString();
      case Variant variant -> Cluster.ask(variant::toJson);
      default -> value.toString();
    };
  }
}
