package dev.flywheel.proxy.fleet.link;

import io.netty.handler.ssl.NotSslRecordException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Puts the client's and the server's errors into an operator's words. */
final class RedisFailures {
  private RedisFailures() {}

  static Link.Failure explain(Throwable failure) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    // A server that does not know a command quotes its arguments, which may hold the password.
    String text =
        String.valueOf(causes.get(causes.size() - 1).getMessage())
            .replaceAll("\\p{Cntrl}", " ")
            .replaceFirst(",? with args beginning with.*", "");
    if (causes.stream().anyMatch(UnknownHostException.class::isInstance)) {
      return new Link.Failure("its host name is unknown", false);
    }
    if (text.contains("certificate_required")) {
      return new Link.Failure("it asks for a client certificate: set tls-auth-clients no", true);
    }
    if (causes.stream().anyMatch(SSLException.class::isInstance)) {
      return new Link.Failure(
          "TLS failed: "
              + (causes.stream().anyMatch(NotSslRecordException.class::isInstance)
                  ? "it does not speak TLS"
                  : text),
          causes.stream()
              .anyMatch(
                  cause ->
                      cause instanceof CertificateException
                          || cause instanceof NotSslRecordException));
    }

    if (text.contains("NOAUTH")) {
      return new Link.Failure("it needs a password", true);
    }
    if (text.matches(".*(WRONGPASS|ERR AUTH|ERR invalid password).*")) {
      return new Link.Failure("it refuses the user name or password", true);
    }
    if (text.matches(".*(NOPERM|ERR.*(ACL|can't run|can't access)).*")) {
      return new Link.Failure("the user lacks a right that docs/fleet.md lists: " + text, true);
    }
    return new Link.Failure(
        text.equals("CONNECTION_CLOSED") ? "it closed the connection" : text, false);
  }
}
