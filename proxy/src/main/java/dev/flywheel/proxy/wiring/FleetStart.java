package dev.flywheel.proxy.wiring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.flywheel.cache.CachingBackend;
import dev.flywheel.protocol.Unawaited;
import dev.flywheel.proxy.fleet.Fleet;
import dev.flywheel.proxy.fleet.link.Link;
import dev.flywheel.proxy.fleet.link.RedisAddress;
import dev.flywheel.proxy.fleet.link.RedisLink;
import dev.flywheel.proxy.fleet.member.FleetSettings;
import dev.flywheel.proxy.fleet.member.Identity;
import dev.flywheel.proxy.socket.EventLoops;
import dev.flywheel.proxy.upstream.Credentials;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A member's start: it begins to join its fleet, and leaves when the resources are closed. */
public final class FleetStart {
  private static final System.Logger LOG = System.getLogger(FleetStart.class.getName());

  // How long the start waits for a server that neither answers nor refuses.
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration OPTIONAL_PATIENCE = Duration.ofSeconds(2);

  private static final Duration LEAVE_PATIENCE = Duration.ofSeconds(3);

  final CompletableFuture<Void> joined = new CompletableFuture<>();
  private final Fleet fleet;
  private final FleetChoice options;
  private final RedisAddress address;
  private @Nullable MemberFile file;

  /**
   * Returns once it has joined, or has found that it cannot yet. A wrong login throws {@link
   * OptionError}.
   */
  FleetStart(
      FleetChoice options,
      CachingBackend cache,
      Credentials credentials,
      String region,
      Resources resources) {
    this.options = options;
    address = options.server().address();
    FleetSettings settings = options.settings(cache.admin().settings().maxBytes());
    // An event loop of its own, so that busy ones cannot pass for a lost link.
    Vertx vertx = EventLoops.startInBackground();
    resources.onClose(() -> vertx.close().await());
    RedisLink link =
        new RedisLink(vertx, options.server().clients(vertx, credentials, region), options.name());
    SecureRandom random = new SecureRandom();
    long id = random.nextLong();
    Identity identity =
        new Identity(
            id,
            predecessors(id, options.state(), resources),
            FleetStart.class.getPackage().getImplementationVersion(),
            hostName());
    fleet =
        new Fleet(
            cache.member(),
            link,
            settings,
            identity,
            link.timeline(),
            InstantSource.system(),
            random);
    Unawaited.logFailureOf(fleet.join().thenAccept(joined::complete));
    resources.onClose(this::leave);
    if (file != null && file.followsUnheardWrites()) {
      LOG.log(
          Level.INFO,
          "Fleet: a member in this --state-dir ended before it had joined, so all caches are emptied of what it may have changed.");
      cache.admin().flush(null);
    }
    if (file != null) {
      Unawaited.logFailureOf(joined.thenRun(file::joined));
    }
    Unawaited.logFailureOf(joined.thenRun(this::logJoin));
    // An optional member cannot be stopped later, and the next node may be the one that refuses it.
    boolean triesOthers = options.optional() && address.nodes().size() > 1;
    var unused =
        awaits(
            CompletableFuture.anyOf(joined, triesOthers ? fleet.refused() : fleet.failed()),
            options.optional() ? OPTIONAL_PATIENCE : PATIENCE);
    checkLogin();
  }

  /**
   * Waits a while for further attempts, if the first has failed and the fleet is not optional. This
   * is for an owner that has no readiness check to hold its writes back.
   */
  public void awaitJoin() {
    if (!options.optional()) {
      var unused = awaits(CompletableFuture.anyOf(joined, fleet.refused()), PATIENCE);
      checkLogin();
    }
  }

  public Fleet fleet() {
    return fleet;
  }

  /** Why the member is not ready, if it is not. */
  Optional<String> obstacle() {
    return options.optional() || joined.isDone()
        ? Optional.empty()
        : Optional.of("cannot join the fleet at " + address + ": " + fleet.stats().trouble());
  }

  /**
   * Completes if a server that comes late refuses the login. A member that serves already goes on.
   */
  public CompletableFuture<OptionError> lateRefusal() {
    return options.optional()
        ? new CompletableFuture<>()
        : fleet.refused().thenApply(this::errorFor);
  }

  /** Whether it succeeds in time. {@code orTimeout} would start a thread that never ends. */
  private static boolean awaits(CompletableFuture<?> event, Duration patience) {
    try {
      event.get(patience.toMillis(), MILLISECONDS);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException | TimeoutException e) {
      return false;
    }
  }

  private void checkLogin() {
    if (fleet.refused().isDone()) {
      throw errorFor(fleet.refused().join());
    }
  }

  private OptionError errorFor(Link.Failure failure) {
    return new OptionError("cannot join --fleet " + address + ": " + failure.reason());
  }

  /** A folder that cannot be written only makes a crash dearer, and so does not stop the start. */
  private Set<Long> predecessors(long id, @Nullable StateDir state, Resources resources) {
    if (state == null) {
      return Set.of();
    }
    try {
      file = resources.add(new MemberFile(state, id, options.optional()));
      return file.predecessors();
    } catch (IOException | OptionError e) {
      LOG.log(
          Level.INFO,
          "Fleet: --state-dir {0} cannot be used, so after a crash the others will wait for --fleet-forget.",
          state.folder());
      return Set.of();
    }
  }

  private static @Nullable String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return null;
    }
  }

  private void logJoin() {
    LOG.log(
        Level.INFO,
        "Fleet: joined {0} at {1} as member {2}, of {3}.{4}",
        options.name(),
        address,
        fleet.name(),
        fleet.stats().present(),
        options.secret() != null
            ? ""
            : " Without --fleet-secret each member fills its own cache, and each write makes the others"
                + " read again. With one, the fleet hits as often as a single proxy, at its cost.");
  }

  private void leave() {
    String untold;
    if (!awaits(fleet.leave(), LEAVE_PATIENCE)) {
      untold = "that we leave. They will count this member as silent";
    } else if (!joined.isDone() && fleet.stats().cutOffWrites.sum() > 0) {
      untold = "what we wrote, as we never joined. The next member in this --state-dir will";
    } else {
      return;
    }
    LOG.log(Level.WARNING, "Fleet: could not tell the others {0}.", untold);
    if (file != null) {
      file.keep();
    }
  }
}
