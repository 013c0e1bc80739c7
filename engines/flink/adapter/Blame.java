import java.util.List;
import java.util.Map;
import org.apache.flink.util.SerializedThrowable;

/** Decides whether a failure is Flink's refusal or the adapter's fault. */
final class Blame {
  /** Signs of a bad statement, of a part that the install lacks, or of an outage. */
  private static final List<String> OURS = List.of(
      "SqlParserException", "No match found for function signature", "Cannot apply '", "Cast function cannot convert",
      "Column types of query result and sink", "KryoException", "CalciteException: Illegal",
      "ClassNotFoundException", "NoClassDefFoundError", "OutOfMemoryError", "NoResourceAvailableException",
      "Insufficient number of network buffers", "java.net.", "SSLHandshakeException", "NoHttpResponseException",
      "Unable to execute HTTP request", "No space left on device");

  private Blame() {}

  /** Returns the fields of the answer that say how the call ended. */
  static Map<String, String> of(Throwable failure) {
    if (failure instanceof Protocol.Unsupported) {
      String whose = failure instanceof Protocol.Lacks ? "engine" : "";
      return Map.of("status", "unsupported", "class", whose, "message", failure.getMessage());
    }
    boolean ours = !(failure instanceof Protocol.Raised);
    // Flink wraps a cause in several layers that say only that a job failed.
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      ours |= OURS.stream().anyMatch(cause.toString()::contains);
      root = cause;
    }
    // A cause that came from a task is a copy, whose message starts with its class.
    String[] text = (root instanceof SerializedThrowable ? root.getMessage() : root.toString()).split(": ", 2);
    String name = text[0].substring(text[0].lastIndexOf('.') + 1);
    String message = text[text.length - 1].split("\n\\s+at ", 2)[0];
    if (ours) {
      failure.printStackTrace();
      return Map.of("status", "fault", "message", name + ": " + message);
    }
    return Map.of("status", "refused", "class", name, "message", message);
  }
}
