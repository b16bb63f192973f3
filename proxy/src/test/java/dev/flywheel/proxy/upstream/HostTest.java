package dev.flywheel.proxy.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.net.URI;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** How long a connection is used. None of these makes one, or looks up a name. */
class HostTest {
  private static final URI ENDPOINT = URI.create("http://127.0.0.1:1/");

  private final EmbeddedChannel channel = new EmbeddedChannel();

  private Host host(boolean aws) {
    Addresses none = new Addresses(ENDPOINT.getHost(), channel.eventLoop());
    return new Host(ENDPOINT, none, new Connector(() -> channel, ENDPOINT), aws);
  }

  private UpstreamConnection connect(Host host) {
    ConnectionPool pool = new ConnectionPool(host, channel.eventLoop());
    UpstreamConnection connection = new UpstreamConnection(pool, InetAddress.getLoopbackAddress());
    channel.pipeline().addLast(connection);
    return connection;
  }

  @Test
  void onlyOnAwsIsAnAddressUsedThatIsNoLongerNamed() {
    UpstreamConnection connection = connect(host(true));

    assertThat(host(true).canReuse(connection, connection.idleSince())).isTrue();
    assertThat(host(false).canReuse(connection, connection.idleSince())).isFalse();
  }

  @Test
  void connectionsExpireWithinAMinuteButNotAllAtOnce() {
    Host aws = host(true);
    LongSummaryStatistics lives =
        LongStream.generate(() -> aws.expiry() - System.nanoTime()).limit(100).summaryStatistics();
    assertThat(lives.getMax()).isLessThanOrEqualTo(SECONDS.toNanos(60));
    assertThat(lives.getMax() - lives.getMin()).isGreaterThan(SECONDS.toNanos(10));

    for (int i = 0; i < 50; i++) {
      UpstreamConnection connection = connect(aws);
      assertThat(aws.canReuse(connection, connection.expiresAt())).isFalse();
    }
  }
}
