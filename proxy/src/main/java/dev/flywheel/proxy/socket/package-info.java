/**
 * What the front doors share: sockets, the life of a connection, and the limits on both.
 *
 * <p>Vert.x provides the sockets, TLS and event loops. Each socket has a {@link
 * dev.flywheel.proxy.socket.Connection}, the state machine that reads requests and sends replies:
 * start there. A {@link dev.flywheel.proxy.socket.Door} gives it a protocol.
 */
package dev.flywheel.proxy.socket;
