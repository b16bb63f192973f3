package dev.flywheel.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Programs;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.tools.client.Cleanup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The servers and files of one measure. Every server starts on the server's core. */
final class Rig implements AutoCloseable {
  private static final Path MEMORY = Path.of("/dev/shm");
  private static final long ROOM_NEEDED = 4L << 30;

  private final Settings settings;
  private final Path folder;
  private final Cleanup deletion;
  private final List<Server> servers = new ArrayList<>();
  private final Set<Server> besideClient = new HashSet<>();
  private boolean baselineBuilt;

  Rig(Settings settings) throws IOException {
    this.settings = settings;
    // In memory where it fits: that suits nginx's cache, and keeps the disk's noise out of writes.
    folder =
        MEMORY.toFile().getUsableSpace() > ROOM_NEEDED
            ? Files.createTempDirectory(MEMORY, "flywheel-compare")
            : Files.createTempDirectory("flywheel-compare");
    deletion = Cleanup.deleting(folder);
  }

  Settings settings() {
    return settings;
  }

  Path folder() {
    return folder;
  }

  Server start(int port, Object... command) throws IOException {
    Server server = Server.start(pinned(Programs.command(command)), port, folder);
    servers.add(server);
    return server;
  }

  /** {@code serve} or {@code store} with one event loop, and otherwise only the given options. */
  FlywheelProcess flywheel(String subcommand, String... options) throws IOException {
    return flywheel(Server.freePort(), subcommand, options);
  }

  FlywheelProcess flywheel(int port, String subcommand, String... options) throws IOException {
    return launch(List.of(FlywheelProcess.launcher()), port, subcommand, options);
  }

  /** {@code serve} where io_uring cannot be set up, as in many containers. */
  FlywheelProcess withoutIoUring() throws IOException {
    String unusable = "JAVA_OPTS=-Dio.netty.iouring.numElementsIoVec=-1";
    return launch(List.of("env", unusable, FlywheelProcess.launcher()), Server.freePort(), "serve");
  }

  /** The same {@code serve} from the other build that the settings name. */
  FlywheelProcess baseline(String... options) throws IOException {
    String launcher = requireNonNull(settings.baseline).toAbsolutePath().toString();
    if (!baselineBuilt) {
      // A checkout may have to build first, which could take longer than a server gets to start.
      Programs.output(List.of(launcher, "--version"));
      baselineBuilt = true;
    }
    return launch(List.of(launcher), Server.freePort(), "serve", options);
  }

  /** Puts a server beside the client for good, to leave the server's core to another. */
  void moveToClientCore(Server server) throws IOException {
    Programs.pin(server.pid(), Integer.toString(settings.clientCore));
    besideClient.add(server);
  }

  String bothCores() {
    return settings.serverCore + "," + settings.clientCore;
  }

  private FlywheelProcess launch(
      List<String> launcher, int port, String subcommand, String... options) throws IOException {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(List.of(subcommand, "--threads=1"));
    command.addAll(List.of(options));
    FlywheelProcess process = FlywheelProcess.start(pinned(command), port, folder);
    servers.add(process.server());
    return process;
  }

  /** Lets the servers use the client's core too, for work that is not timed. */
  void widen() throws IOException {
    pin(bothCores());
  }

  void narrow() throws IOException {
    pin(Integer.toString(settings.serverCore));
  }

  Duration compilerTime() throws IOException {
    Duration total = Duration.ZERO;
    for (Server server : servers) {
      total = server.isAlive() ? total.plus(server.compilerTime()) : total;
    }
    return total;
  }

  private void pin(String cores) throws IOException {
    for (Server server : servers) {
      if (server.isAlive() && !besideClient.contains(server)) {
        Programs.pin(server.pid(), cores);
      }
    }
  }

  /** The command, on the server's core. */
  List<String> pinned(List<String> command) {
    List<String> taskset = Programs.command("taskset", "--cpu-list", settings.serverCore);
    return Stream.concat(taskset.stream(), command.stream()).toList();
  }

  @Override
  public void close() {
    for (int i = servers.size() - 1; i >= 0; i--) {
      servers.get(i).close();
    }
    deletion.close();
  }
}
