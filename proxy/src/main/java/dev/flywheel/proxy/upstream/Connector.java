package dev.flywheel.proxy.upstream;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Opens connections to one endpoint. Thread-safe. */
final class Connector {
  /** For connecting, and again for the handshake. Another attempt starts long before this. */
  private static final int STEP_MILLIS = 5000;

  private final ChannelFactory<? extends Channel> channels;
  private final String host;
  private final int port;
  private final @Nullable SslContext tls;

  Connector(ChannelFactory<? extends Channel> channels, URI endpoint) {
    boolean https = endpoint.getScheme().equals("https");
    this.channels = channels;
    this.host = endpoint.getHost().replaceAll("[\\[\\]]", "");
    this.port = endpoint.getPort() >= 0 ? endpoint.getPort() : https ? 443 : 80;
    this.tls = https ? verifyingTls() : null;
  }

  /** Gives the connection once it is ready to send, after its handshake. */
  Future<UpstreamConnection> connect(
      EventLoop loop, InetAddress address, UpstreamConnection connection) {
    Promise<UpstreamConnection> ready = loop.newPromise();
    ChannelFuture connecting =
        new Bootstrap()
            .group(loop)
            .channelFactory(channels)
            .disableResolver()
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, STEP_MILLIS)
            .handler(connection)
            .connect(address, port);
    var unused =
        connecting.addListener(
            connected -> {
              if (connected.isSuccess()) {
                prepare(connecting.channel(), connection, ready);
              } else {
                ready.setFailure(connected.cause());
              }
            });
    return ready;
  }

  private void prepare(
      Channel channel, UpstreamConnection connection, Promise<UpstreamConnection> ready) {
    HttpDecoderConfig limits = new HttpDecoderConfig().setMaxChunkSize(64 * 1024);
    channel.pipeline().addFirst(new HttpResponseDecoder(limits));
    if (tls == null) {
      ready.setSuccess(connection);
      return;
    }
    SslHandler handshake = tls.newHandler(channel.alloc(), host, port);
    handshake.setHandshakeTimeout(STEP_MILLIS, TimeUnit.MILLISECONDS);
    channel.pipeline().addFirst(handshake);
    var unused =
        handshake
            .handshakeFuture()
            .addListener(
                done -> {
                  if (done.isSuccess()) {
                    ready.setSuccess(connection);
                  } else {
                    ready.setFailure(done.cause());
                  }
                });
  }

  /** Trusts what the JVM trusts, and checks the certificate against the host's name. */
  private static SslContext verifyingTls() {
    try {
      return SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS").build();
    } catch (SSLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
