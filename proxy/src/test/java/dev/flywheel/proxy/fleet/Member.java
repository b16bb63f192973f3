package dev.flywheel.proxy.fleet;

import dev.flywheel.cache.FleetMember;
import dev.flywheel.cache.peer.Scope;
import dev.flywheel.cache.scope.Doubts;
import dev.flywheel.cache.scope.Scopes;
import dev.flywheel.cache.scope.Token;
import dev.flywheel.cache.scope.Tokens;
import dev.flywheel.cache.settings.CacheSettings;
import dev.flywheel.cache.table.Tables;
import dev.flywheel.protocol.Backend;
import dev.flywheel.protocol.Operation;
import dev.flywheel.protocol.Reply;
import dev.flywheel.protocol.Request;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.proxy.follow.Leases;
import dev.flywheel.proxy.follow.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A member of a {@link Simulation}, with the real cache's tokens and doubts. */
final class Member implements Timeline, Leases.Listener {
  static final String STREAM = "arn:stream";

  final Fleet fleet;
  final Scopes scopes;
  Duration latency = Duration.ofNanos(200_000);
  boolean mute;
  boolean deaf;

  /** Its messages come back to it alone, until it dials again. */
  boolean onReplica;

  boolean following;
  boolean peerFollows;
  @Nullable String inherited;

  private final Simulation simulation;
  private final Tokens tokens = new Tokens();
  private final Doubts doubts;
  private final List<Runnable> overdue = new ArrayList<>();
  private boolean paused;

  Member(Simulation simulation, FleetSettings settings) {
    this.simulation = simulation;
    doubts = new Doubts(this::nanos, 1 << 20);
    scopes = new Scopes(tokens, doubts);
    Backend unused = request -> new CompletableFuture<>();
    Tables tables = new Tables(unused, CacheSettings.DEFAULTS, scopes, this::nanos);
    fleet =
        new Fleet(
            new FleetMember(scopes, tables),
            listener -> simulation.connect(this, listener),
            settings,
            this,
            () -> Instant.EPOCH.plusNanos(nanos()),
            simulation.random);
  }

  static Scope item(String table, int key) {
    return Scope.table(table, "arn:" + table).child("item", List.of("" + key));
  }

  /** Stands for an entry filled now. */
  Token cache(Scope scope) {
    return tokens.take(scope);
  }

  /** Whether an entry filled now would be short-lived. */
  boolean doubts(Scope scope) {
    Token token = tokens.take(scope);
    boolean covered = doubts.covers(token, nanos());
    tokens.release(token);
    return covered;
  }

  /** Writes as the cache does, and completes when the write is acknowledged. */
  CompletableFuture<?> write(Scope scope) {
    return scopes.writing(scope).thenRun(() -> scopes.kill(scope));
  }

  /** Takes a request, which is under way until the reply comes. */
  void serve(CompletableFuture<Reply> reply) {
    var unused = fleet.guard(request -> reply).handle(Request.of(Operation.SCAN, Json.object()));
  }

  void cut(boolean cut) {
    mute = cut;
    deaf = cut;
  }

  /** As a crash is, if it never resumes. */
  void pause() {
    paused = true;
  }

  void resume() {
    paused = false;
    overdue.forEach(this::execute);
    overdue.clear();
  }

  void watchStream(boolean willing) {
    fleet.leases().watch(STREAM, willing, this);
  }

  @Override
  public void granted(@Nullable String position) {
    following = true;
    peerFollows = false;
    inherited = position;
  }

  @Override
  public void withheld(boolean peerFollows) {
    following = false;
    this.peerFollows = peerFollows;
  }

  @Override
  public long nanos() {
    return simulation.nanos();
  }

  @Override
  public void later(Duration delay, Runnable task) {
    simulation.later(
        delay,
        () -> {
          if (paused) {
            overdue.add(task);
          } else {
            task.run();
          }
        });
  }
}
