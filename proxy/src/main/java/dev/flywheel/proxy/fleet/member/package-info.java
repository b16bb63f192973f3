/**
 * One member's own part. {@code Membership} connects the classes. {@code LinkHealth} tracks whether
 * the link works, and {@code FreshnessGuard} keeps the cache uncertain while it does not. A notice
 * passes through {@code Outbox}, {@code MessageComposer} and {@code Sender}.
 */
package dev.flywheel.proxy.fleet.member;
