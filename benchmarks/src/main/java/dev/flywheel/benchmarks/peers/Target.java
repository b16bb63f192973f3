package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.FlywheelProcess;
import dev.flywheel.benchmarks.process.Server;
import dev.flywheel.tools.client.Endpoint;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A server that speaks DynamoDB's API, and the data behind it.
 *
 * @param hitCheck null if it has no cache
 */
record Target(Server server, Endpoint endpoint, Dataset dataset, @Nullable HitCheck hitCheck) {
  /** {@code flywheel serve} on its bundled store. */
  static Target flywheel(Rig rig, int itemsPerKey) throws IOException {
    return proxy(rig.flywheel("serve"), itemsPerKey);
  }

  static Target proxy(FlywheelProcess proxy, int itemsPerKey) throws IOException {
    return proxy(proxy, Dataset.standard(proxy.endpoint(), itemsPerKey));
  }

  static Target proxy(FlywheelProcess proxy, Dataset dataset) {
    return new Target(proxy.server(), proxy.endpoint(), dataset, HitCheck.ofProxy(proxy));
  }

  /** nginx's cache, set up for replies of about this size. */
  static Target nginx(Rig rig, int itemsPerKey, int replyBytes) throws IOException {
    FlywheelProcess origin = rig.flywheel("store");
    Dataset dataset = Dataset.standard(origin.endpoint(), itemsPerKey);
    Server nginx = Nginx.caching(rig, origin.server(), replyBytes);
    return new Target(nginx, Endpoint.of(nginx.uri()), dataset, HitCheck.ofOrigin(origin));
  }

  static Target uncached(Server server) throws IOException {
    Endpoint endpoint = Endpoint.of(server.uri());
    return new Target(server, endpoint, Dataset.standard(endpoint), null);
  }

  boolean caches() {
    return hitCheck != null;
  }

  double misses() throws IOException {
    return hitCheck == null ? 0 : hitCheck.misses();
  }

  Contender under(Rig rig, String name, Function<Dataset, Reads> reads) throws IOException {
    return under(rig, name, reads, HttpLoad.Client.USUAL);
  }

  Contender under(Rig rig, String name, Function<Dataset, Reads> reads, HttpLoad.Client client)
      throws IOException {
    return new Contender(name, new HttpLoad(rig, this, reads.apply(dataset), client));
  }
}
