import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Flink SQL's names, types and literals. */
final class Spell {
  private Spell() {}

  static <T> String list(Collection<T> items, Function<T, String> spell) {
    return items.stream().map(spell).collect(Collectors.joining(", "));
  }

  static String name(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  static String text(String text) {
    text = text.replace("'", "''");
    if (text.chars().noneMatch(Character::isISOControl)) {
      return "'" + text + "'";
    }
    var out = new StringBuilder("U&'");
    for (char c : text.toCharArray()) {
      out.append(Character.isISOControl(c) || c == '\\' ? "\\%04X".formatted((int) c) : String.valueOf(c));
    }
    return out + "'";
  }

  /** The type that Flink gives to a column of this type. */
  static String type(Protocol.Type type) {
    return switch (type.kind()) {
      case "boolean", "int", "float", "double", "date", "time", "string", "variant" -> type.kind().toUpperCase();
      case "long" -> "BIGINT";
      case "decimal" -> "DECIMAL(" + type.precision() + ", " + type.scale() + ")";
      case "timestamp" -> "TIMESTAMP(6)";
      case "timestamp_ns" -> "TIMESTAMP(9)";
      case "timestamptz" -> "TIMESTAMP_LTZ(6)";
      case "timestamptz_ns" -> "TIMESTAMP_LTZ(9)";
      case "uuid" -> "BINARY(16)";
      case "fixed" -> "BINARY(" + type.length() + ")";
      case "binary" -> "BYTES";
      case "list", "map" -> (type.kind().equals("map") ? "MAP<" : "ARRAY<") + list(type.fields(), field -> type(field.type())) + ">";
      case "struct" -> "ROW<" + list(type.fields(), field -> name(field.name()) + " " + type(field.type())) + ">";
      default -> throw new Protocol.Lacks("Flink SQL has no type for " + type.kind());
    };
  }

  /** Spells a value to compare with or assign. Flink's typed literals refuse some valid dates, so these are casts. */
  static String literal(Protocol.Type type, String value) {
    if (value == null) {
      return cast("NULL", type);
    }
    return switch (type.kind()) {
      case "boolean" -> value;
      case "int", "long" -> cast(value, type);
      case "time" -> "TIME " + text(Values.millisecondTime(value).format(DateTimeFormatter.ISO_LOCAL_TIME));
      case "timestamp", "timestamp_ns", "timestamptz", "timestamptz_ns" -> cast(text(value.replace('T', ' ').replace("+00:00", "")), type);
      case "uuid", "fixed", "binary" -> cast("X" + text(value.replace("-", "")), type);
      case "list", "map", "struct", "variant" -> throw new Protocol.Unsupported("Flink SQL cannot spell every " + type.kind());
      default -> cast(text(value), type);
    };
  }

  private static String cast(String value, Protocol.Type type) {
    return "CAST(" + value + " AS " + type(type) + ")";
  }
}
