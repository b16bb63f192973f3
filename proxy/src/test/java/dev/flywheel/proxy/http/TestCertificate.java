package dev.flywheel.proxy.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.flywheel.proxy.socket.Listener;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate from the JDK's keytool, and a client that trusts it. */
record TestCertificate(Listener.Tls files, SSLContext client) {
  private static final String PASSWORD = "password";

  static final TestCertificate ONE =
      assertDoesNotThrow(() -> create(Files.createTempDirectory(Path.of("target"), "tls")));

  private static TestCertificate create(Path folder) throws Exception {
    String options = "-genkeypair -alias a -keyalg RSA -dname CN=localhost -keystore store";
    List<String> command = new ArrayList<>(List.of(options.split(" ")));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-storepass", PASSWORD));
    assertThat(new ProcessBuilder(command).directory(folder.toFile()).start().waitFor()).isZero();

    KeyStore store = KeyStore.getInstance(folder.resolve("store").toFile(), PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext client = SSLContext.getInstance("TLS");
    client.init(null, trust.getTrustManagers(), null);
    return new TestCertificate(
        new Listener.Tls(
            pem(folder, "CERTIFICATE", store.getCertificate("a").getEncoded()),
            pem(folder, "PRIVATE KEY", store.getKey("a", PASSWORD.toCharArray()).getEncoded())),
        client);
  }

  Socket secure(Socket tcp) throws IOException {
    return client.getSocketFactory().createSocket(tcp, "localhost", tcp.getPort(), false);
  }

  private static Path pem(Path folder, String kind, byte[] bytes) throws IOException {
    String text = Base64.getMimeEncoder().encodeToString(bytes);
    return Files.writeString(
        folder.resolve(kind),
        "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(kind, text, kind));
  }
}
