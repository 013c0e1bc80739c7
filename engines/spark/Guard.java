import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.Status;

/** Refuses each Spark Connect call that lacks the run's token. Spark 3 has no setting for that. */
public final class Guard implements ServerInterceptor {
  private static final Metadata.Key<String> AUTHORIZATION = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final String token = System.getenv().getOrDefault("ICETRIAL_TOKEN", "");

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    String offered = String.valueOf(headers.get(AUTHORIZATION));
    if (!token.isEmpty() && MessageDigest.isEqual(("Bearer " + token).getBytes(UTF_8), offered.getBytes(UTF_8))) {
      return next.startCall(call, headers);
    }
    call.close(Status.UNAUTHENTICATED.withDescription("the bearer token is missing or wrong"), new Metadata());
    return new ServerCall.Listener<>() {};
  }
}
