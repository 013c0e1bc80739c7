import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import org.apache.thrift.TProcessor;
import org.apache.thrift.TProcessorFactory;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;

/**
 * Keeps other users of the machine from the metastore. Engines' clients can send no secret short of Kerberos, so they
 * are known by where they connect from. Any other caller must first send the run's token.
 */
final class Guard extends TProcessorFactory {
  private static final String ESTABLISHED = "01";

  private final byte[] token = System.getenv("ICETRIAL_TOKEN").getBytes(UTF_8);
  private final long user = new com.sun.security.auth.module.UnixSystem().getUid();

  Guard(TProcessor processor) {
    super(processor);
  }

  /** Runs once for each connection, on that connection's own thread. */
  @Override
  public TProcessor getProcessor(TTransport transport) {
    Socket socket = ((TSocket) transport).getSocket();
    try {
      boolean near = socket.getLocalAddress().isLoopbackAddress() ? isOwnUser(socket) : isOtherContainer(socket);
      if (near || sendsToken(socket)) {
        return super.getProcessor(transport);
      }
    } catch (IOException failure) {
      System.err.println("refused a caller: " + failure);
    }
    transport.close();
    return (in, out) -> false;
  }

  private boolean sendsToken(Socket socket) throws IOException {
    socket.setSoTimeout(10_000);
    byte[] offered = socket.getInputStream().readNBytes(token.length);
    socket.setSoTimeout(0);
    return MessageDigest.isEqual(token, offered);
  }

  private boolean isOwnUser(Socket socket) throws IOException {
    if (!socket.getInetAddress().equals(socket.getLocalAddress())) {
      return false;
    }
    if (!Files.exists(Path.of("/proc/net/tcp"))) {
      Process lsof = new ProcessBuilder("/usr/sbin/lsof", "-nP", "-Fn", "-a", "-u" + user, "-iTCP:" + socket.getPort()).start();
      String connection = String.format("n127.0.0.1:%d->127.0.0.1:%d", socket.getPort(), socket.getLocalPort());
      return new String(lsof.getInputStream().readAllBytes(), UTF_8).lines().anyMatch(connection::equals);
    }
    String from = String.format("0100007F:%04X", socket.getPort());
    String to = String.format("0100007F:%04X", socket.getLocalPort());
    // A listing may skip a socket while others come and go.
    for (int attempt = 0; attempt < 5; attempt++) {
      for (String listing : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
        for (String[] row : rows(listing)) {
          // A socket that its owner has closed is listed as root's.
          if (row[1].endsWith(from) && row[2].endsWith(to) && row[3].equals(ESTABLISHED)) {
            return Long.parseLong(row[7]) == user;
          }
        }
      }
    }
    return false;
  }

  /** Whatever comes from the host has the gateway's address, or one outside the run's network. */
  private static boolean isOtherContainer(Socket socket) throws IOException {
    int peer = number(socket.getInetAddress());
    int own = number(socket.getLocalAddress());
    for (String[] route : rows("/proc/net/route")) {
      if (route[2].equals(String.format("%08X", Integer.reverseBytes(peer)))) {
        return false;
      }
    }
    return peer != own && NetworkInterface.getByInetAddress(socket.getLocalAddress()).getInterfaceAddresses().stream()
        .filter(address -> address.getAddress().equals(socket.getLocalAddress()))
        .anyMatch(address -> Integer.numberOfLeadingZeros(peer ^ own) >= address.getNetworkPrefixLength());
  }

  private static int number(InetAddress address) throws IOException {
    if (address.getAddress().length != Integer.BYTES) {
      throw new IOException("the run's network has no IPv6");
    }
    return ByteBuffer.wrap(address.getAddress()).getInt();
  }

  private static String[][] rows(String listing) throws IOException {
    List<String> lines = Files.exists(Path.of(listing)) ? Files.readAllLines(Path.of(listing)) : List.of();
    return lines.stream().skip(1).map(line -> line.trim().split("\\s+")).toArray(String[][]::new);
  }
}
