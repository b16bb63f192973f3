package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Server;
import java.io.IOException;
import java.net.URI;

/** {@code flywheel serve} with the usual data, and the URL of its port for DAX's protocol. */
record DaxPort(Target target, URI url) {
  static DaxPort start(Rig rig) throws IOException {
    int port = Server.freePort();
    FlywheelProcess proxy =
        rig.flywheel("serve", "--dax-port=" + port, "--state-dir=" + rig.folder().resolve("state"));
    return new DaxPort(Target.proxy(proxy, 1), URI.create("dax://127.0.0.1:" + port));
  }
}
