/**
 * The front door: DynamoDB's JSON protocol over HTTP/1.1.
 *
 * <p>Vert.x provides the sockets, TLS and event loops. Each socket has a {@code Connection}, the
 * state machine that reads requests and sends replies: start there. Its {@code Exchange} takes each
 * request through the {@link dev.flywheel.proxy.http.Gate} to a backend.
 */
package dev.flywheel.proxy.http;
