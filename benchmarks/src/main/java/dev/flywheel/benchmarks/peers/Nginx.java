package dev.flywheel.benchmarks.peers;

import dev.flywheel.benchmarks.process.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** nginx in front of an origin: one process, no log, and connections that last. */
final class Nginx {
  private static final String CONFIGURATION =
      """
      daemon off;
      master_process off;
      pid nginx.pid;
      events { worker_connections 4096; }
      http {
        access_log off;
        keepalive_requests 2000000000;
        client_body_buffer_size 16k;
        client_body_temp_path body;
        proxy_temp_path proxy;
        fastcgi_temp_path fastcgi;
        uwsgi_temp_path uwsgi;
        scgi_temp_path scgi;
        proxy_cache_path cache keys_zone=items:16m inactive=1h use_temp_path=off;
        upstream origin {
          server %s;
          keepalive 64;
          keepalive_requests 2000000000;
        }
        server {
          listen 127.0.0.1:%d;
          listen unix:%s;
          location / {
            proxy_pass http://origin;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_set_header Host $http_host;
            %s
          }
        }
      }
      """;

  private static final String CACHING =
      """
      proxy_cache items;
      proxy_cache_methods POST;
      proxy_cache_key $request_body;
      proxy_cache_valid 200 1h;
      proxy_buffer_size 16k;
      proxy_buffers 8 16k;
      open_file_cache max=2000 inactive=1h;
      open_file_cache_valid 1h;
      proxy_hide_header Cache-Status;
      add_header Cache-Status "nginx; $upstream_cache_status";
      """;

  private Nginx() {}

  static Server caching(Rig rig, Server origin, int replyBytes) throws IOException {
    // Measured: corked sendfile wins for 10 KB replies, and for 1 KB it gains nothing over a copy.
    return start(rig, origin, CACHING + (replyBytes > 4096 ? "sendfile on; tcp_nopush on;" : ""));
  }

  static Server plain(Rig rig, Server origin) throws IOException {
    return start(rig, origin, "");
  }

  /** The Unix socket on which it listens too. */
  static Path socketOf(Rig rig, Server nginx) {
    return socket(rig, nginx.uri().getPort());
  }

  private static Path socket(Rig rig, int port) {
    return rig.folder().resolve(port + ".socket");
  }

  private static Server start(Rig rig, Server origin, String directives) throws IOException {
    int port = Server.freePort();
    Path prefix = Files.createTempDirectory(rig.folder(), "nginx");
    Path file = prefix.resolve("nginx.conf");
    Files.writeString(
        file,
        CONFIGURATION.formatted(origin.uri().getAuthority(), port, socket(rig, port), directives));
    return rig.start(port, "nginx", "-p", prefix, "-e", "stderr", "-c", file);
  }
}
