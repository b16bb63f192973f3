/**
 * Keeps several proxies' caches in agreement, through one channel of a Valkey or Redis server.
 *
 * <p>{@code Fleet} is the way in. Its parts, each using only those before it, are {@code wire} (the
 * messages), {@code link} (the connection), {@code state} (what a member has learnt from the
 * others) and {@code member} (what it sends, and when it trusts its cache).
 *
 * <p>The protocol has no leader, and rests on four rules.
 *
 * <ol>
 *   <li><b>A member receives its own messages.</b> The server keeps one order, so a message that
 *       comes back proves that all those sent before it have been offered to this member. Without a
 *       recent proof, everything in its cache is uncertain. After a reconnection it is emptied.
 *   <li><b>Messages are numbered.</b> A member that finds one missing or unreadable empties its
 *       cache, and asks for a snapshot of the switches, uncertain scopes and silent members. A new
 *       member asks for the same before it serves.
 *   <li><b>A member announces a table before it writes there.</b> When its heartbeats stop, the
 *       others keep those tables uncertain, until it is back or they forget it. A member that was
 *       itself disconnected may have missed an announcement, so it keeps all tables uncertain.
 *   <li><b>A member that leaves says so</b>, after its last write's notices. The others then lose
 *       nothing.
 * </ol>
 */
package dev.flywheel.proxy.fleet;
