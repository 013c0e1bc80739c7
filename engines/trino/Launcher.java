import io.trino.server.Server;

/** Starts Trino, whose own launcher is not published as a library. */
public final class Launcher {
  private Launcher() {}

  public static void main(String[] args) throws Exception {
    Trust.install();
    new Server().start(Server.class.getPackage().getImplementationVersion());
  }
}
