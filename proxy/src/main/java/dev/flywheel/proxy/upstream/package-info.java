/**
 * The client for a remote upstream.
 *
 * <p>{@link dev.flywheel.proxy.upstream.RemoteBackend} starts an {@code UpstreamExchange} for each
 * request. That takes a connection from its event loop's {@code ConnectionPool}, signs and sends
 * the request, and has a {@code ReplyReader} collect the answer. All of this stays on one event
 * loop.
 *
 * <p>It works on Netty's channels, below Vert.x's HTTP client, because it must be able to discard
 * the unsent part of a write, to stop reading a reply at once, and to choose each address itself.
 */
package dev.flywheel.proxy.upstream;
