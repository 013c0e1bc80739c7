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
    if (table.namespace().size() != 1) {
      throw new Protocol.Unsupported("a name in Flink SQL has one level of namespace");
    }
    return Cluster.CATALOG + "." + Spell.name(table.namespace().get(0)) + "." + Spell.name(table.name());
  }

  static String read(Protocol.Table table, Protocol.Query query) {
    return "SELECT " + (query.count() ? "COUNT(*)" : names(query.columns())) + " FROM " + name(table)
        + (query.branch() != null ? hint("branch", query.branch()) : hint("snapshot-id", query.snapshot())) + where(query.where());
  }

  static String write(Protocol.Table table, Protocol.Op op) {
    String target = name(table) + hint("branch", op.branch());
    return switch (op.kind()) {
      case "create" -> create(table, op);
      case "insert" -> "INSERT INTO " + target + " (" + names(op.columns()) + ") SELECT * FROM " + GIVEN;
      case "delete" -> "DELETE FROM " + target + where(op.where());
      case "update" -> "UPDATE " + target + " SET " + Spell.list(op.set(),
          set -> Spell.name(set.column().name()) + " = " + Spell.literal(set.column().type(), set.value())) + where(op.where());
      default -> "ALTER TABLE " + name(table) + " " + alteration(op);
    };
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
      default -> throw new Protocol.Unsupported("Flink SQL has no statement for " + op.kind());
    };
  }

  private static String create(Protocol.Table table, Protocol.Op op) {
    if (table.partitionBy().stream().anyMatch(field -> !field.transform().equals("identity"))) {
      throw new Protocol.Unsupported("Flink SQL can partition only by identity");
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
      throw new Protocol.Unsupported("Flink SQL can declare neither a default nor a uuid");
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
    return value == null ? "" : " /*+ OPTIONS" + options(Map.of(key, value)) + " */";
  }

  private static String where(List<Protocol.Condition> conditions) {
    List<String> tests = conditions.stream()
        .map(test -> String.join(".", test.field().path().stream().map(Spell::name).toList()) + " "
            + OPERATORS.get(test.is()).formatted(Spell.list(test.values(), value -> Spell.literal(test.field().type(), value))))
        .toList();
    return tests.isEmpty() ? "" : " WHERE " + String.join(" AND ", tests);
  }
}
