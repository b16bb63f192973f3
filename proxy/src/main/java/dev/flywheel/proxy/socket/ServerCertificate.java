package dev.flywheel.proxy.socket;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import javax.net.ssl.X509KeyManager;

/** A certificate chain and its key, as they were in their files at one moment. */
public record ServerCertificate(Buffer chain, Buffer key) {
  public static ServerCertificate read(Listener.Tls files) throws IOException {
    return new ServerCertificate(
        Buffer.buffer(Files.readAllBytes(files.certificate())),
        Buffer.buffer(Files.readAllBytes(files.key())));
  }

  /**
   * Checks that the two belong together, which they do not halfway through a renewal.
   *
   * @return when the first certificate of the chain to expire does
   * @throws IOException with a message for the user, if they cannot be served
   */
  public Instant check(Vertx vertx) throws IOException {
    X509Certificate[] certificates;
    boolean match;
    try {
      X509KeyManager keys =
          (X509KeyManager) options().getKeyManagerFactory(vertx).getKeyManagers()[0];
      String rsa = keys.chooseServerAlias("RSA", null, null);
      String alias = rsa != null ? rsa : keys.chooseServerAlias("EC", null, null);
      certificates = alias == null ? new X509Certificate[0] : keys.getCertificateChain(alias);
      match = alias != null && signsFor(keys.getPrivateKey(alias), certificates[0]);
    } catch (Exception malformed) {
      throw new IOException(
          "they are not a PEM certificate and its private key: " + malformed.getMessage(),
          malformed);
    }
    if (!match) {
      throw new IOException("the key is not that of the certificate");
    }
    return Arrays.stream(certificates)
        .map(certificate -> certificate.getNotAfter().toInstant())
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  PemKeyCertOptions options() {
    return new PemKeyCertOptions().setCertValue(chain).setKeyValue(key);
  }

  private static boolean signsFor(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }
}
