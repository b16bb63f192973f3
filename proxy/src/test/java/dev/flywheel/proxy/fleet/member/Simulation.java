package dev.flywheel.proxy.fleet.member;

import dev.flywheel.proxy.fleet.link.Link;
import dev.flywheel.proxy.fleet.wire.Message;
import dev.flywheel.proxy.fleet.wire.MessageCodec;
import dev.flywheel.proxy.follow.SimulatedTimeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** A fleet on a simulated clock and a simulated server, all on the test's thread. */
final class Simulation extends SimulatedTimeline {
  static final Duration FORGET = Duration.ofSeconds(20);

  final Random random;
  final List<Message> published = new ArrayList<>();
  private final List<Socket> sockets = new ArrayList<>();
  private final List<Runnable> backlog = new ArrayList<>();
  private boolean frozen;
  private boolean down;

  Simulation(long seed) {
    random = new Random(seed);
  }

  void pass(long millis) {
    pass(Duration.ofMillis(millis));
  }

  /** A member that has joined. */
  Member join() {
    return join(Set.of());
  }

  Member join(Set<Long> writes) {
    Member member = new Member(this, new FleetSettings(FORGET, writes));
    var joined = member.fleet.join();
    for (int waited = 0; waited < 2000 && !joined.isDone(); waited++) {
      pass(1);
    }
    joined.getNow(null);
    return member;
  }

  /** The server stops answering, without an error. */
  void freeze() {
    frozen = true;
  }

  void kill() {
    down = true;
    backlog.clear();
    List.copyOf(sockets).forEach(Socket::reset);
  }

  /** The server runs again, after either. */
  void revive() {
    frozen = false;
    down = false;
    backlog.forEach(Runnable::run);
    backlog.clear();
  }

  void broadcast(byte[] message) {
    sockets.forEach(socket -> socket.deliver(() -> socket.listener.received(message)));
  }

  Link.Connection connect(Member member, Link.Listener listener) {
    member.onReplica = false;
    Socket socket = new Socket(member, listener);
    socket.request(
        () -> {
          if (down) {
            socket.reset();
          } else if (!socket.closed) {
            sockets.add(socket);
            socket.deliver(listener::opened);
          }
        });
    return socket;
  }

  private final class Socket implements Link.Connection {
    final Member member;
    final Link.Listener listener;
    boolean closed;
    long requestedAt;
    long deliveredAt;

    Socket(Member member, Link.Listener listener) {
      this.member = member;
      this.listener = listener;
    }

    @Override
    public void send(byte[] message) {
      request(
          () -> {
            if (member.onReplica) {
              deliver(() -> listener.received(message));
            } else if (!down) {
              published.add(MessageCodec.decode(message));
              broadcast(message);
            }
          });
    }

    @Override
    public void close() {
      closed = true;
      sockets.remove(this);
    }

    void reset() {
      close();
      deliver(() -> listener.failed("reset"));
    }

    void request(Runnable atServer) {
      if (!member.mute) {
        requestedAt = Math.max(requestedAt, nanos() + member.latency.toNanos());
        later(
            Duration.ofNanos(requestedAt - nanos()),
            () -> {
              if (frozen) {
                backlog.add(atServer);
              } else {
                atServer.run();
              }
            });
      }
    }

    void deliver(Runnable atMember) {
      if (!member.deaf) {
        deliveredAt = Math.max(deliveredAt, nanos() + member.latency.toNanos());
        later(Duration.ofNanos(deliveredAt - nanos()), atMember);
      }
    }
  }
}
