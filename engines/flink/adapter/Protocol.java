import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/** The messages of the adapter protocol. A list that was left out reads as empty, and a value is text or null. */
final class Protocol {
  private Protocol() {}

  private static <T> List<T> given(List<T> list) {
    return Objects.requireNonNullElse(list, List.of());
  }

  record Request(Table table, Op op, Query query) {}

  record Type(String kind, int precision, int scale, int length, List<Column> fields) {
    Type {
      fields = given(fields);
    }

    boolean has(String wanted) {
      return kind.equals(wanted) || fields.stream().anyMatch(field -> field.type().has(wanted));
    }

    Type child(int i) {
      return fields.get(i).type();
    }
  }

  record Column(String name, Type type, boolean required, @JsonProperty("default") String defaultValue) {}

  record PartitionField(String column, String transform, int width) {}

  record Table(
      List<String> namespace, String name, List<Column> columns, List<PartitionField> partitionBy, String location,
      boolean cached, boolean parallel) {
    Table {
      columns = given(columns);
      partitionBy = given(partitionBy);
    }

    int tasks() {
      return parallel ? 2 : 1;
    }
  }

  record Field(List<String> path, Type type) {}

  record Condition(Field field, String is, List<String> values, List<List<Condition>> of) {
    Condition {
      of = given(of);
      values = given(values);
    }
  }

  record Assignment(Column column, String value, String from) {}

  record Generate(long count, long from) {}

  record Op(
      String kind, int formatVersion, Map<String, String> properties, List<Column> columns, List<List<String>> rows,
      Generate generate, int files, List<Condition> where, List<Assignment> set, List<Field> key, Column column,
      String name, String snapshot, String branch) {
    Op {
      properties = Objects.requireNonNullElse(properties, Map.of());
      columns = given(columns);
      rows = given(rows);
      where = given(where);
      set = given(set);
      key = given(key);
    }
  }

  record Query(
      List<Column> columns, boolean count, List<Condition> where, String snapshot, String branch,
      boolean minMax, int limit, String of, String since) {
    Query {
      columns = given(columns);
      where = given(where);
    }
  }

  /** The adapter cannot ask this of Flink, and nothing was changed. */
  static class Unsupported extends RuntimeException {
    Unsupported(String why) {
      super(why);
    }
  }

  /** Flink itself has no way to say this. */
  static final class Lacks extends Unsupported {
    Lacks(String why) {
      super(why);
    }
  }

  /** What Flink itself raised. Anything else that is thrown is the adapter's fault. */
  static final class Raised extends RuntimeException {
    Raised(Throwable cause) {
      super(cause);
    }
  }
}
