package dev.flywheel.proxy.http;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.transport.Transport;
import java.util.Objects;
import java.util.stream.Stream;

/** Starts Vert.x on the fastest transport that this machine offers. */
public final class EventLoops {
  private EventLoops() {}

  /** io_uring, else epoll, else NIO. Containers often forbid the first. */
  public static Transport transport() {
    return Stream.of(Transport.IO_URING, Transport.EPOLL)
        .filter(Objects::nonNull)
        .filter(Transport::available)
        .findFirst()
        .orElse(Transport.NIO);
  }

  public static Vertx start(int threads) {
    VertxOptions options =
        new VertxOptions()
            .setEventLoopPoolSize(threads)
            .setWorkerPoolSize(Math.max(2, threads))
            .setPreferNativeTransport(true)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false));
    return Vertx.builder().with(options).withTransport(transport()).build();
  }
}
