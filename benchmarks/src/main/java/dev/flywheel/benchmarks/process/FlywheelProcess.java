package dev.flywheel.benchmarks.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flywheel.tools.client.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code flywheel serve} or {@code flywheel store}, started through the launcher as users do. */
public record FlywheelProcess(Server server, URI admin) implements Closeable {
  private static final Pattern HEAP_TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

  /** The launcher's path, which the scripts in {@code benchmarks/} pass on. */
  public static String launcher() {
    return System.getProperty("flywheel.launcher", "./flywheel");
  }

  /** Adds free ports to a command line and, unless it names an upstream, a new data folder. */
  public static FlywheelProcess start(List<String> command, Path folder) throws IOException {
    return start(command, Server.freePort(), folder);
  }

  /** The same on this port. It returns once the server is ready. */
  public static FlywheelProcess start(List<String> command, int port, Path folder)
      throws IOException {
    int adminPort;
    do {
      adminPort = Server.freePort();
    } while (adminPort == port);
    List<String> full = new ArrayList<>(command);
    full.addAll(List.of("--port=" + port, "--admin-port=" + adminPort));
    if (command.stream().noneMatch(word -> word.startsWith("--upstream="))) {
      full.add("--data-dir=" + Files.createTempDirectory(folder, "data"));
    }
    Server server = Server.start(full, port, folder);
    server.awaitPort(adminPort);
    URI admin = Server.loopback(adminPort);
    server.waitFor(() -> isReady(admin));
    return new FlywheelProcess(server, admin);
  }

  private static boolean isReady(URI admin) throws IOException {
    HttpURLConnection call = (HttpURLConnection) admin.resolve("/readyz").toURL().openConnection();
    try {
      return call.getResponseCode() == 200;
    } catch (SocketException notYet) {
      return false;
    } finally {
      call.disconnect();
    }
  }

  public Endpoint endpoint() {
    return Endpoint.of(server.uri());
  }

  public Metrics metrics() throws IOException {
    try (InputStream in = admin.resolve("/metrics").toURL().openStream()) {
      return new Metrics(new String(in.readAllBytes(), UTF_8));
    }
  }

  /** The bytes of the objects that survive a full collection, which this causes. */
  public long liveHeapBytes() throws IOException {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    String histogram = Programs.output(Programs.command(jcmd, server.pid(), "GC.class_histogram"));
    Matcher total = HEAP_TOTAL.matcher(histogram);
    if (!total.find()) {
      throw new IOException("jcmd gave no heap total: " + histogram.strip());
    }
    return Long.parseLong(total.group(1));
  }

  @Override
  public void close() {
    server.close();
  }
}
