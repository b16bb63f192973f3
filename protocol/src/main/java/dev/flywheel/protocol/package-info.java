/**
 * What the other modules say to each other. A {@link dev.flywheel.protocol.Backend} answers a
 * {@link dev.flywheel.protocol.Request} with a {@link dev.flywheel.protocol.Reply}. Both hold
 * bytes, and read them at most once: a request as a {@link dev.flywheel.protocol.Call} with a
 * {@link dev.flywheel.protocol.Footprint}, and a reply as a {@link
 * dev.flywheel.protocol.result.Result}.
 */
package dev.flywheel.protocol;
