import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Flink SQL's statements. */
final class Sql {
  /** The view that holds an insert's rows, since VALUES refuses or bends many of them. */
  static final String GIVEN = "given";

  private static final Map<String, String> OPERATORS = Map.of(
      "eq", "= %s", "ne", "<> %s", "lt", "< %s", "le", "<= %s", "gt", "> %s", "ge", ">= %s",
      "in", "IN (%s)", "is-null", "IS NULL", "not-null", "IS NOT NULL");

  private Sql() {}

  static String name(Protocol.Table table) {
    return name(table, "");
  }

  private static String name(Protocol.Table table, String suffix) {
    if (table.namespace().size() != 1) {
      throw new Protocol.Unsupported("a name in Flink SQL has one level of namespace");
    }
    return Cluster.CATALOG + "." + Spell.name(table.namespace().get(0)) + "." + Spell.name(table.name() + suffix);
  }

  static String read(Protocol.Table table, Protocol.Query query) {
    String selected = query.count() ? "COUNT(*)"
        : Spell.list(query.columns(), column -> (query.minMax() ? "MIN(%1$s), MAX(%1$s)" : "%s").formatted(Spell.name(column.name())));
    return "SELECT " + selected + " FROM " + source(table, query) + where(query.where()) + (query.limit() > 0 ? " LIMIT " + query.limit() : "");
  }

  private static String source(Protocol.Table table, Protocol.Query query) {
    return switch (query.of()) {
      case null -> name(table) + (query.branch() != null ? hint("branch", query.branch()) : hint("snapshot-id", query.snapshot()));
      case "appends" -> name(table) + hint(Map.of("start-snapshot-id", query.since(), "end-snapshot-id", query.snapshot()));
      // Flink also lists partitions that have only delete files.
      case "partitions" -> name(table, "$partitions") + " WHERE file_count > 0";
      default -> name(table, "$" + query.of());
    };
  }

  static String write(Protocol.Table table, Protocol.Op op) {
    String target = name(table) + hint("branch", op.branch());
    return switch (op.kind()) {
      case "create" -> create(table, op);
      case "insert" -> "INSERT INTO " + target + " (" + names(op.columns()) + ") SELECT * FROM " + GIVEN;
      case "delete" -> "DELETE FROM " + target + where(op.where());
      case "update" -> "UPDATE " + target + " SET " + Spell.list(op.set(), Sql::assignment) + where(op.where());
      default -> "ALTER TABLE " + name(table) + " " + alteration(op);
    };
  }

  private static String assignment(Protocol.Assignment set) {
    String value = Spell.literal(set.column().type(), set.value());
    if (set.from() != null) {
      String operator = set.column().type().kind().equals("string") ? " || " : " + ";
      value = Spell.name(set.from()) + (set.value() == null ? "" : operator + value);
    }
    return Spell.name(set.column().name()) + " = " + value;
  }

  private static String alteration(Protocol.Op op) {
    return switch (op.kind()) {
      case "set-properties" -> "SET " + options(op.properties());
      case "upgrade" -> "SET " + options(Map.of("format-version", String.valueOf(op.formatVersion())));
      case "rollback" -> "SET " + options(Map.of("current-snapshot-id", op.snapshot()));
      case "add-column" -> "ADD " + definition(op.column());
      case "widen-column" -> "MODIFY " + definition(new Protocol.Column(op.column().name(), op.column().type(), op.column().required(), null));
      case "drop-column" -> "DROP " + Spell.name(op.column().name());
      case "rename-column" -> "RENAME " + Spell.name(op.column().name()) + " TO " + Spell.name(op.name());
      default -> throw new Protocol.Unsupported("the adapter has no statement for " + op.kind());
    };
  }

  private static String create(Protocol.Table table, Protocol.Op op) {
    if (table.partitionBy().stream().anyMatch(field -> !field.transform().equals("identity"))) {
      throw new Protocol.Lacks("Flink SQL can partition only by identity");
    }
    Map<String, String> options = new TreeMap<>(op.properties());
    options.put("format-version", String.valueOf(op.formatVersion()));
    if (table.location() != null) {
      options.put("location", table.location());
    }
    String partitions = Spell.list(table.partitionBy(), field -> Spell.name(field.column()));
    return "CREATE TABLE " + name(table) + " (" + Spell.list(table.columns(), Sql::definition) + ")"
        + (partitions.isEmpty() ? "" : " PARTITIONED BY (" + partitions + ")") + " WITH " + options(options);
  }

  private static String definition(Protocol.Column column) {
    if (column.defaultValue() != null || column.type().has("uuid")) {
      throw new Protocol.Lacks("Flink SQL can declare neither a default nor a uuid");
    }
    return Spell.name(column.name()) + " " + Spell.type(column.type()) + (column.required() ? " NOT NULL" : "");
  }

  private static String names(List<Protocol.Column> columns) {
    return Spell.list(columns, column -> Spell.name(column.name()));
  }

  private static String options(Map<String, String> options) {
    return "(" + Spell.list(new TreeMap<>(options).entrySet(), option -> quoted(option.getKey()) + " = " + quoted(option.getValue())) + ")";
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static String hint(String key, String value) {
    return value == null ? "" : hint(Map.of(key, value));
  }

  private static String hint(Map<String, String> options) {
    return " /*+ OPTIONS" + options(options) + " */";
  }

  private static String where(List<Protocol.Condition> conditions) {
    return conditions.isEmpty() ? "" : " WHERE " + predicate(conditions);
  }

  private static String predicate(List<Protocol.Condition> conditions) {
    return String.join(" AND ", conditions.stream().map(Sql::test).toList());
  }

  private static String test(Protocol.Condition test) {
    if (!test.of().isEmpty()) {
      return (test.is().equals("not") ? "NOT (" : "(") + String.join(" OR ", test.of().stream().map(Sql::predicate).toList()) + ")";
    }
    return String.join(".", test.field().path().stream().map(Spell::name).toList()) + " "
        + OPERATORS.get(test.is()).formatted(Spell.list(test.values(), value -> Spell.literal(test.field().type(), value)));
  }
}
